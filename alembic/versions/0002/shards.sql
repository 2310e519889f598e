-- What a build sends to Citus's workers. The users' rows last only for one transaction.
CREATE TABLE reel_core.shard_baskets (user_id text COLLATE "C" NOT NULL,
    item_keys integer[] NOT NULL);
CREATE INDEX ON reel_core.shard_baskets USING gin (item_keys) WITH (fastupdate = off);

CREATE TABLE reel_core.shard_profiles (
    user_id text COLLATE "C" NOT NULL,
    revision bigint NOT NULL,
    item_keys integer[] NOT NULL,
    ratings real[] NOT NULL
);

CREATE TABLE reel_core.shard_votes (
    item_key integer PRIMARY KEY,
    item_keys integer[] NOT NULL,
    scores real[] NOT NULL,
    places integer[] NOT NULL  -- of each candidate in order of item_id, which breaks ties
);
