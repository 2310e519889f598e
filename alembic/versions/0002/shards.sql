-- What a build counts from on Citus's workers. The rows last only for one transaction.
CREATE TABLE reel_core.shard_profiles (LIKE reel_core.profiles INCLUDING STORAGE)
WITH (toast_tuple_target = 8160);

CREATE TABLE reel_core.shard_baskets (
    user_id text COLLATE "C" NOT NULL,
    item_keys integer[] NOT NULL
);
CREATE INDEX ON reel_core.shard_baskets USING gin (item_keys) WITH (fastupdate = off);

-- Citus moves a shard without stopping writers only if its rows have an identity.
ALTER TABLE reel_core.shard_profiles REPLICA IDENTITY FULL;
ALTER TABLE reel_core.shard_baskets REPLICA IDENTITY FULL;
ALTER TABLE reel_core.pending REPLICA IDENTITY FULL;

-- Each worker's copy of the model that is being scored. A place is an item's rank by item_id, which
-- breaks ties.
CREATE TABLE reel_core.shard_votes (
    item_key integer PRIMARY KEY,
    item_keys integer[] NOT NULL,
    scores real[] NOT NULL,
    places integer[] NOT NULL
) WITH (toast_tuple_target = 8160);

CREATE TABLE reel_core.shard_vectors (
    item_key integer PRIMARY KEY,
    place integer,  -- null for an item that no list may hold
    norm double precision NOT NULL,
    factors real[] NOT NULL,
    similar_keys integer[],
    similarities real[]
) WITH (toast_tuple_target = 8160);
