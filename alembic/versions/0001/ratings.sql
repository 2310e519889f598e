-- Ratings to derive again: one row per user and batch. Writers only append here.
CREATE TABLE reel_core.pending (
    user_id text COLLATE "C" NOT NULL,
    item_keys integer[] NOT NULL,
    live_span tstzrange,  -- in which live viewing has to be cut into programmes again
    queued_at timestamptz NOT NULL DEFAULT now()
) WITH (vacuum_truncate = off);  -- truncating would lock out readers, on replicas too
CREATE INDEX ON reel_core.pending (user_id);

-- Items whose runtime, kind or series changed, with the title that they counted for until then.
CREATE TABLE reel_core.stale_items (
    item_key integer NOT NULL,
    old_title_key integer NOT NULL,
    queued_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON reel_core.stale_items (item_key);

CREATE SEQUENCE reel_core.profile_revisions;

-- A user's ratings as parallel arrays in order of item_key, so serving reads one row.
-- Only reel_core.fold writes here.
CREATE TABLE reel_core.profiles (
    user_id text COLLATE "C" PRIMARY KEY,
    revision bigint,
    last_event_at timestamptz,  -- no event of this user is later
    item_keys integer[] NOT NULL,
    ratings real[] NOT NULL,
    slots smallint[] NOT NULL,  -- a bit for each time slot, the day's first slot lowest
    rated_at timestamptz[] NOT NULL,
    liked bytea NOT NULL  -- for builds: the keys of the positive ratings, 4 bytes each, in any order
) WITH (toast_tuple_target = 8160);
ALTER TABLE reel_core.profiles
    ALTER item_keys SET STORAGE EXTERNAL,
    ALTER ratings SET STORAGE EXTERNAL,
    ALTER slots SET STORAGE EXTERNAL,
    ALTER liked SET STORAGE EXTERNAL,
    ALTER rated_at SET STORAGE EXTERNAL;

CREATE TYPE reel_core.user_item AS (user_id text COLLATE "C", item_key integer);
CREATE TYPE reel_core.rating AS (
    user_id text COLLATE "C", item_key integer, rating real, slots smallint, rated_at timestamptz,
    last_event_at timestamptz
);
CREATE TYPE reel_core.slot_clock AS (zone text, starts time[], names text[]);
