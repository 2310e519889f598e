-- Ratings to derive again: one row per user and batch. Writers only append here.
CREATE TABLE reel_core.pending (
    user_id text COLLATE "C" NOT NULL,
    item_keys integer[] NOT NULL,
    queued_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON reel_core.pending (user_id);

-- Items whose runtime, kind or series changed, with the title that they counted for until then.
CREATE TABLE reel_core.stale_items (
    item_key integer NOT NULL,
    old_title_key integer NOT NULL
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
    liked bytea NOT NULL  -- the keys of the positive ratings again, 4 bytes each, for builds
) WITH (toast_tuple_target = 8160);
ALTER TABLE reel_core.profiles
    ALTER item_keys SET STORAGE EXTERNAL,
    ALTER ratings SET STORAGE EXTERNAL,
    ALTER slots SET STORAGE EXTERNAL,
    ALTER liked SET STORAGE EXTERNAL,
    ALTER rated_at SET STORAGE EXTERNAL;

CREATE TYPE reel_core.rating AS (
    item_key integer, rating real, slots smallint, rated_at timestamptz, last_event_at timestamptz
);
CREATE TYPE reel_core.slot_clock AS (zone text, starts time[], names text[]);
