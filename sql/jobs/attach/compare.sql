-- The full comparison of a source with what has been taken from it. Sums of fingerprints tell which
-- of 8,192 buckets differ, and only those are looked at row by row. A fingerprint is itself a
-- sum of its values' hashes, so it is hashed again, or two rows could swap values unseen.

CREATE OR REPLACE FUNCTION reel_core.compare_sums(
    source reel_core.sources, retries boolean, OUT buckets bigint[], OUT checksum numeric,
    OUT row_count bigint, OUT refused bigint
) LANGUAGE plpgsql SET lock_timeout = '500ms' SET row_security = off SET jit = off
SET work_mem = '64MB' SET enable_sort = off SET parallel_tuple_cost = 0
SET max_parallel_workers_per_gather = 0 AS $$
BEGIN
    PERFORM reel_core.allow_parallel_workers();
    EXECUTE format($sql$
        SELECT array_agg(bucket) FILTER (WHERE ($2 AND refused > 0)
                OR (theirs.size, theirs.checksum) IS DISTINCT FROM (ours.size, ours.checksum)),
            coalesce(sum(theirs.checksum), 0), coalesce(sum(ours.size), 0),
            coalesce(sum(refused), 0)
        FROM (
            SELECT row_key & 8191 AS bucket, count(*) AS size,
                sum(hashint8extended(fingerprint, 0)) AS checksum
            FROM %s r GROUP BY 1) theirs
        FULL JOIN (
            SELECT row_key & 8191 AS bucket, count(*) AS size,
                sum(hashint8extended(fingerprint, 0)) AS checksum,
                count(*) FILTER (WHERE is_refused) AS refused
            FROM reel_core.source_rows WHERE load_id = $1 GROUP BY 1) ours USING (bucket)$sql$,
        reel_core.rows_sql(source, 'true'))
    INTO buckets, checksum, row_count, refused USING source.load_id, retries;
END
$$;

-- Makes the temporary table reel_changes, with all rows of each key that differs. A batch holds all
-- of its subjects' changes. It has fewer where others' writes may have to wait for it.
CREATE OR REPLACE FUNCTION reel_core.list_changes(
    source reel_core.sources, buckets bigint[], retries boolean
) RETURNS void LANGUAGE plpgsql SET lock_timeout = '500ms' SET jit = off SET work_mem = '64MB'
SET row_security = off SET enable_nestloop = off SET enable_mergejoin = off
SET client_min_messages = warning AS $$
DECLARE
    all_new constant text := $sql$
        SELECT 'new' AS sort, subject, row_key, fingerprint, record FROM %s theirs$sql$;
    differing constant text := $sql$
        WITH stale AS MATERIALIZED (
            SELECT row_key, CASE
                WHEN min(sign) = 1 THEN 'new' WHEN max(sign) = -1 THEN 'gone'
                WHEN sum(sign * hash) = 0 THEN 'retried' ELSE 'changed' END AS sort
            FROM (
                SELECT 1 AS sign, row_key, fingerprint, true AS is_refused FROM %1$s r
                UNION ALL
                SELECT -1, row_key, fingerprint, is_refused FROM reel_core.source_rows
                WHERE load_id = $1) both_sides, LATERAL (
                SELECT hashint8extended(fingerprint, 0) / 2 AS hash) mixed
            WHERE row_key & 8191 = ANY ($2) GROUP BY row_key
            HAVING sum(sign) <> 0 OR sum(sign * hash) <> 0
                OR ($3 AND bool_and(is_refused)))
        SELECT sort, subject, row_key, fingerprint, record
        FROM %1$s theirs JOIN stale USING (row_key)
        WHERE EXISTS (SELECT FROM stale WHERE sort <> 'gone')
        UNION ALL
        SELECT sort, subject, row_key, NULL, NULL
        FROM reel_core.source_rows JOIN stale USING (row_key)
        WHERE load_id = $1 AND sort = 'gone' AND EXISTS (SELECT FROM stale WHERE sort = 'gone')
    $sql$;
BEGIN
    DROP TABLE IF EXISTS pg_temp.reel_changes;
    EXECUTE format($sql$
        CREATE TEMP TABLE reel_changes AS
        SELECT sum(CASE WHEN $4 OR sort IN ('changed', 'gone') THEN 20 ELSE 1 END)
            OVER (ORDER BY subject, CASE subject WHEN '' THEN row_key END) / 20000 AS batch, c.*
        FROM (SELECT row_number() OVER () AS line, * FROM (%s) found) c$sql$,
        format(CASE WHEN EXISTS (SELECT FROM reel_core.source_rows WHERE load_id = source.load_id)
            THEN differing ELSE all_new END, reel_core.rows_sql(source, 'true')))
    USING source.load_id, buckets, retries, source.records = 'items';
    CREATE INDEX ON pg_temp.reel_changes (batch);
END
$$;

-- Events that are read for the first time, or in a new way, may need an option as a whole.
CREATE OR REPLACE FUNCTION reel_core.check_new_events(source reel_core.sources) RETURNS void
LANGUAGE plpgsql SET jit = off AS $$
BEGIN
    PERFORM reel_core.open_stage('events');
    INSERT INTO pg_temp.reel_staged (line, at, ended_at, rating)
    SELECT line, record ->> 'at', record ->> 'ended_at', record ->> 'rating'
    FROM pg_temp.reel_changes
    WHERE line <= 10000 OR (source.columns ? 'rating' AND record ->> 'rating' IS NOT NULL);
    PERFORM reel_core.check_staged_events(reel_core.zone_of(source), source.rating_max);
    DROP TABLE pg_temp.reel_staged;
END
$$;

-- Reads a source, and returns whether reel_changes holds a difference to write. `how` is tick, sync
-- or confirm. The last two try refused users' rows again, since a consent may have come.
CREATE OR REPLACE FUNCTION reel_core.begin_comparison(
    this_load integer, how text, began timestamptz
) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    earlier constant reel_core.sources := reel_core.source(this_load);
    retries constant boolean := how <> 'tick' AND earlier.records IN ('events', 'households');
    source reel_core.sources;
    highest numeric;
    still_awaited jsonb := '{}'::jsonb;
    sums record;
    took interval;
    differs boolean;
BEGIN
    IF earlier.changed IS NOT NULL THEN
        highest := (reel_core.look_above(earlier, NULL)).highest;
        still_awaited := (reel_core.await_writers(earlier, highest)).awaited;
    END IF;
    sums := reel_core.compare_sums(earlier, retries);
    took := clock_timestamp() - began;

    PERFORM reel_core.lock_source(this_load, true);  -- up to here, ticks may go on following it
    source := reel_core.source(this_load);
    IF (source.columns, source.changed) IS DISTINCT FROM (earlier.columns, earlier.changed) THEN
        RETURN false;  -- it has been detached, or attached again
    END IF;
    differs := sums.buckets IS NOT NULL;
    IF NOT differs THEN
        PERFORM reel_core.note_hold(source, NULL, NULL);
    ELSIF how = 'tick' AND source.held IS NOT NULL AND source.checksum = sums.checksum
        AND source.is_steady AND source.writing IS NULL AND NOT source.failed_comparing
    THEN
        differs := false;
    ELSE
        PERFORM reel_core.list_changes(source, sums.buckets, retries);
        IF source.records = 'events' AND sums.row_count <= (
            SELECT count(*) FROM pg_temp.reel_changes WHERE sort IN ('new', 'changed'))
        THEN
            PERFORM reel_core.check_new_events(source);
        END IF;
        PERFORM reel_core.hold_back(
            source, sums.row_count - sums.refused, how, source.checksum = sums.checksum);
    END IF;

    UPDATE reel_core.sources
    SET row_count = sums.row_count, checksum = sums.checksum,
        is_steady = (checksum = sums.checksum) IS TRUE, reached = highest,
        awaited = still_awaited, lacks_index = reel_core.lacks_index(source), writing = began,
        compare_after = began + greatest(interval '4 seconds', 100 * took)
    WHERE load_id = this_load;
    UPDATE reel_core.loads
    SET (stored, unchanged, refused) = (0, sums.row_count - sums.refused, sums.refused)
    WHERE load_id = this_load
        AND (stored, unchanged, refused) <> (0, sums.row_count - sums.refused, sums.refused);
    IF NOT differs THEN
        PERFORM reel_core.end_comparison(this_load);
    END IF;
    RETURN differs;
END
$$;

-- Ticks compare a source again after a hundred times as long as reading it took, but for a large
-- one of events.
CREATE OR REPLACE FUNCTION reel_core.end_comparison(this_load integer) RETURNS void
LANGUAGE sql AS $$
    UPDATE reel_core.loads SET finished_at = now()
    WHERE load_id = this_load AND finished_at IS NULL;
    UPDATE reel_core.sources
    SET compared_at = writing, read_at = writing, writing = NULL, rest_until = NULL, error = NULL,
        failed_comparing = false, compare_after = CASE
            WHEN records <> 'events' OR row_count <= 100000 OR held IS NOT NULL
            THEN compare_after END
    WHERE load_id = this_load;
$$;

-- Reads a source, or writes one batch of its difference. It resumes with the start of its reading
-- and the batch that is done. Ticks keep away meanwhile, unless it stalls.
CREATE OR REPLACE FUNCTION reel_core.compare_step(this_load integer, resume_after text, how text)
RETURNS text LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    began constant timestamptz :=
        coalesce((resume_after::jsonb ->> 0)::timestamptz, clock_timestamp());
    this_batch bigint := -1;
    source reel_core.sources;
BEGIN
    IF resume_after IS NULL THEN
        IF NOT reel_core.begin_comparison(this_load, how, began) THEN
            RETURN NULL;
        END IF;
    ELSE
        PERFORM reel_core.lock_source(this_load, true);
        source := reel_core.source(this_load);
        SELECT min(batch) INTO this_batch FROM pg_temp.reel_changes
        WHERE batch > (resume_after::jsonb ->> 1)::bigint;
        IF source.writing IS DISTINCT FROM began THEN  -- a later comparison has taken over
            this_batch := NULL;
        ELSIF this_batch IS NULL THEN
            PERFORM reel_core.drop_unused_items() WHERE source.records = 'events' AND EXISTS (
                SELECT FROM pg_temp.reel_changes WHERE sort = 'gone');
            PERFORM reel_core.end_comparison(this_load);
        ELSE
            PERFORM reel_core.apply_changes(source, ARRAY(
                SELECT (line, sort, subject, row_key, fingerprint, record)
                    ::reel_core.source_change
                FROM pg_temp.reel_changes WHERE batch = this_batch), how);
        END IF;
    END IF;
    IF this_batch IS NULL THEN
        DROP TABLE pg_temp.reel_changes;
        RETURN NULL;
    END IF;
    UPDATE reel_core.sources SET rest_until = clock_timestamp() + interval '30 seconds'
    WHERE load_id = this_load;
    RETURN jsonb_build_array(began, this_batch)::text;
END
$$;
