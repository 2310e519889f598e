DROP FUNCTION IF EXISTS reel_core.derive_ratings, reel_core.derive_again, reel_core.take_pending,
    reel_core.progress;

-- What ratings need of a user's sittings of one item. Two of them add up to a third.
CREATE TYPE reel_core.viewing AS (
    user_id text COLLATE "C", title_key integer, item_key integer, kind text,
    runtime_minutes float8,
    opinion text[],  -- sorts by time, then by key; the last element is the rating
    is_purchase boolean, is_whole boolean, seconds float8, length real,
    -- Of the sittings that are more than zaps, and then of all.
    begun_at timestamptz, counted_at timestamptz, counted_slots smallint, counts boolean,
    at timestamptz, slots smallint, last_event_at timestamptz,
    is_placed boolean, left_at timestamptz, zapped_at timestamptz
);

-- A user's history of one title: summed up before open_from, and as reports from then on.
CREATE TABLE reel_core.checkpoints (
    open_from timestamptz NOT NULL,
    used_at timestamptz NOT NULL,
    title_key integer NOT NULL,
    user_id text COLLATE "C" NOT NULL,
    reports reel_core.evidence[] NOT NULL,
    closed_playbacks text[] NOT NULL,
    viewings reel_core.viewing[] NOT NULL,
    progress reel_core.progress[] NOT NULL,
    PRIMARY KEY (user_id, title_key)
) WITH (fillfactor = 70, vacuum_truncate = off);
-- Compressing the reports at each heartbeat would take longer than the rest of it.
ALTER TABLE reel_core.checkpoints ALTER reports SET STORAGE EXTERNAL;

CREATE TYPE reel_core.event_key AS (user_id text COLLATE "C", item_key integer, digest bytea);

DROP INDEX reel_core.items_title_key_idx;
CREATE INDEX items_by_title ON reel_core.items (title_key, episode_order);

DO $$
DECLARE
    propagation constant text := current_setting('citus.enable_ddl_propagation', true);
BEGIN
    SET LOCAL citus.enable_ddl_propagation = on;
    SET LOCAL citus.multi_shard_modify_mode = sequential;
    -- One for each of item_keys, where all are a few plays with a playback_id.
    ALTER TABLE reel_core.pending ADD digests bytea[];
    PERFORM set_config('citus.enable_ddl_propagation', propagation, true);
END
$$;
