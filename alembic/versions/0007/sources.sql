DROP FUNCTION IF EXISTS reel.attach, reel_core.stage_attached, reel_core.compare_attached,
    reel_core.apply_attached, reel_core.release_events, reel_core.store_guide,
    reel_core.swap_airings, reel_core.rank_by_likes;
DROP PROCEDURE IF EXISTS reel_core.run_task;

ALTER TABLE reel_core.loads DROP CONSTRAINT loads_kind_check,
    ADD CHECK (kind IN ('events', 'items', 'households', 'guide', 'attached'));
ALTER TABLE reel_core.items ADD removed boolean NOT NULL DEFAULT false;  -- from an attached table
ALTER TABLE reel_core.channels ADD removed_at timestamptz;
ALTER TABLE reel_core.refusals ADD row_key bigint;  -- that of source_rows
CREATE INDEX refusals_by_row ON reel_core.refusals (load_id, row_key);

-- An attached table. It is kept by name, so a nightly job may drop it and create it again.
CREATE TABLE reel_core.sources (
    load_id integer PRIMARY KEY,
    name text NOT NULL,
    records text NOT NULL,
    columns jsonb NOT NULL,
    key_columns text[],  -- its primary key
    changed text,
    timezone text,
    rating_max numeric,
    row_count bigint NOT NULL DEFAULT 0,
    read_at timestamptz,
    compared_at timestamptz,
    compare_after timestamptz,  -- null leaves it to syncs and refreshes
    rest_until timestamptz,  -- ticks leave it alone until then
    writing timestamptz,  -- the start of the comparison whose difference is being written
    -- See follow_changed.sql.
    reached numeric,
    awaited jsonb NOT NULL DEFAULT '{}',
    lacks_index boolean NOT NULL DEFAULT false,
    -- See hold_back.sql.
    held text,
    held_rows bigint,
    checksum numeric,
    is_steady boolean NOT NULL DEFAULT false,  -- the checksum was the same the time before
    error text,
    is_busy boolean,  -- the error is only that of a lock
    failed_comparing boolean NOT NULL DEFAULT false,
    UNIQUE (name, records)
) WITH (fillfactor = 20, vacuum_truncate = off);

-- What has been taken from each of its rows. The subject is the row's user, item or channel; it is
-- empty where the row has none, or nothing may be kept of its user. Rows may share a key.
CREATE TABLE reel_core.source_rows (
    row_key bigint NOT NULL,
    fingerprint bigint NOT NULL,
    at timestamptz,
    load_id integer NOT NULL,
    item_key integer,
    is_refused boolean NOT NULL,
    subject text COLLATE "C" NOT NULL,
    digest bytea,
    record jsonb  -- but not of events, which are many
) WITH (vacuum_truncate = off);
ALTER TABLE reel_core.source_rows REPLICA IDENTITY FULL;

-- A row that differs from what has been taken. Its sort is new, changed, gone or retried.
CREATE TYPE reel_core.source_change AS (
    line bigint, sort text, subject text COLLATE "C", row_key bigint, fingerprint bigint,
    record jsonb
);
CREATE TYPE reel_core.channel_span AS (channel_id text COLLATE "C", span tstzrange);
-- The sources that a tick or sync has yet to read, and where the first goes on.
CREATE TYPE reel_core.source_round AS (how text, waiting integer[], resume_after text);

-- Tables that were attached before. Their next comparison finds each event's row.
INSERT INTO reel_core.sources
    (load_id, name, records, columns, timezone, rating_max, row_count, read_at, compared_at)
SELECT load_id, source, 'events', options -> 'columns', options ->> 'timezone',
    (options ->> 'rating_max')::numeric, stored + unchanged + refused, finished_at, finished_at
FROM reel_core.loads WHERE kind = 'attached' AND undone_at IS NULL;
DROP INDEX reel_core.loads_attached_once;
DO $$
DECLARE
    attached constant integer[] := ARRAY(SELECT load_id FROM reel_core.sources);
BEGIN
    IF attached <> '{}' THEN
        DELETE FROM reel_core.refusals WHERE load_id = ANY (attached);
        INSERT INTO reel_core.source_rows
        SELECT 0, 0, at, load_id, item_key, false, user_id, digest
        FROM reel_core.events WHERE load_id = ANY (attached);
        INSERT INTO reel_core.source_rows
        SELECT 0, 0, NULL, load_id, item_key, false, user_id, digest
        FROM reel_core.event_claims WHERE load_id = ANY (attached);
    END IF;
END
$$;
CREATE INDEX ON reel_core.source_rows (load_id, subject, row_key);
