-- Following a source by its `changed` column. `reached` is the highest value that has been read,
-- with times as Unix time. A transaction that is open then may yet commit a lower one. So each is
-- `awaited` with what had been reached before it began, and once it has ended, the next reading
-- goes back to there.

CREATE OR REPLACE FUNCTION reel_core.sort_of_changed(source reel_core.sources) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    sort constant text := replace(reel_core.sort_of_column(source, source.changed), 'long ', '');
BEGIN
    IF sort NOT IN ('timestamptz', 'timestamp', 'number') THEN
        PERFORM reel_core.reject(
            format('changed must be a column of times or rising numbers, and %s is of the sort %s',
                reel_core.quoted(source.changed), sort),
            'For example a timestamptz that each insert and update sets to now().');
    END IF;
    RETURN sort;
END
$$;

-- The condition for the rows above a mark. A null one is below all.
CREATE OR REPLACE FUNCTION reel_core.above_sql(source reel_core.sources, mark numeric) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT quote_ident(source.changed) || CASE
        WHEN mark IS NULL THEN ' IS NOT NULL'
        WHEN reel_core.sort_of_changed(source) = 'number' THEN ' > ' || mark
        ELSE format(' > %L', (to_jsonb(timestamp 'epoch'
            + (mark * 1000000)::bigint * interval '1 microsecond') #>> '{}') || 'Z') END
$$;

-- The highest value above a mark, and whether there is any. A time in the future is not reached, or
-- it would hide all rows until then.
CREATE OR REPLACE FUNCTION reel_core.look_above(
    source reel_core.sources, mark numeric, OUT highest numeric, OUT has_any boolean
) LANGUAGE plpgsql SET lock_timeout = '500ms' SET row_security = off SET enable_seqscan = off
SET jit = off AS $$
DECLARE
    sort constant text := reel_core.sort_of_changed(source);
BEGIN
    EXECUTE format(
        'SELECT (SELECT %s FROM %s WHERE %s AND %s), EXISTS (SELECT FROM %2$s WHERE %3$s)',
        format(CASE sort WHEN 'number' THEN 'max(%I)' ELSE 'extract(epoch FROM max(%I))' END,
            source.changed),
        source.name, reel_core.above_sql(source, mark),
        format(CASE sort WHEN 'number' THEN 'true'
            WHEN 'timestamptz' THEN $e$%I BETWEEN '1000-01-01' AND $1$e$
            ELSE $e$%I BETWEEN '1000-01-01' AND $1 AT TIME ZONE 'UTC' + '14 hours'$e$ END,
            source.changed))
    INTO highest, has_any USING clock_timestamp() + interval '0.1 seconds';
END
$$;

-- Call it between finding the `highest` and reading the rows, which are those above `lowest`.
-- Another server's transactions and clock cannot be seen, so the last one or two seconds, tens of
-- seconds and minutes are awaited too.
CREATE OR REPLACE FUNCTION reel_core.await_writers(
    source reel_core.sources, highest numeric, OUT awaited jsonb, OUT lowest numeric
) LANGUAGE plpgsql AS $$
DECLARE
    open constant text[] := ARRAY(
        SELECT coalesce(virtualxid, transactionid::text) FROM pg_locks
        WHERE locktype IN ('virtualxid', 'transactionid') AND mode = 'ExclusiveLock'
            AND pid IS DISTINCT FROM pg_backend_pid()
        UNION
        SELECT format('%s s %s', period,
            floor(extract(epoch FROM clock_timestamp()) / period) - ago)
        FROM unnest('{1, 10, 60}'::integer[]) period, generate_series(0, 1) ago
        WHERE source.reached IS NOT NULL);
BEGIN
    SELECT coalesce(jsonb_object_agg(id, mark), '{}') INTO awaited
    FROM unnest(open) id, coalesce(source.awaited -> id, to_jsonb(source.reached), 'null') mark
    WHERE mark = 'null' OR mark < to_jsonb(highest);  -- else nothing has been passed over
    SELECT CASE WHEN bool_and(mark IS NOT NULL) THEN min(mark) END INTO lowest
    FROM (SELECT value::numeric FROM jsonb_each_text(source.awaited - open)
          UNION ALL SELECT source.reached) AS marks (mark);
END
$$;

-- The rows above a mark that are new or updated. Null where a full comparison is the better way.
CREATE OR REPLACE FUNCTION reel_core.changes_above(
    source reel_core.sources, mark numeric, OUT changes reel_core.source_change[]
) LANGUAGE plpgsql SET lock_timeout = '500ms' SET enable_seqscan = off SET jit = off
SET row_security = off SET work_mem = '64MB' AS $$
DECLARE
    most constant integer := CASE source.records WHEN 'events' THEN 50000 ELSE 10000 END;
    most_read constant bigint := greatest(most, source.row_count / 20);
    rows_read bigint;
BEGIN
    EXECUTE format($sql$
        WITH recent AS MATERIALIZED (SELECT * FROM %s theirs LIMIT $2 + 1), stale AS (
            SELECT row_key, bool_or(fingerprints IS NOT NULL) AS is_known
            FROM recent r, LATERAL (
                SELECT array_agg(fingerprint) AS fingerprints
                FROM reel_core.taken_rows($1, r.subject, r.row_key)) ours
            WHERE (SELECT count(*) FROM recent) <= $2
                AND (fingerprint = ANY (fingerprints)) IS NOT TRUE
            GROUP BY row_key)
        SELECT (SELECT count(*) FROM recent), ARRAY(
            SELECT (row_number() OVER (), CASE WHEN is_known THEN 'changed' ELSE 'new' END, subject,
                row_key, fingerprint, record)::reel_core.source_change
            FROM recent JOIN stale USING (row_key) LIMIT $3 + 1)$sql$,
        reel_core.rows_sql(source, reel_core.above_sql(source, mark)))
    INTO rows_read, changes USING source.load_id, most_read, most;
    IF rows_read > most_read OR cardinality(changes) > most THEN
        changes := NULL;
    ELSIF reel_core.may_be_held(source, changes) THEN
        changes := NULL;
    END IF;
END
$$;

-- Writes the new and updated rows. Returns false if that takes a full comparison.
CREATE OR REPLACE FUNCTION reel_core.follow_changed(source reel_core.sources) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    began constant timestamptz := clock_timestamp();
    above record;
    highest numeric;
    still_awaited jsonb := source.awaited;
    lowest numeric := source.reached;
    changes reel_core.source_change[] := ARRAY[]::reel_core.source_change[];
    probing interval;
BEGIN
    BEGIN
        above := reel_core.look_above(source, source.reached);
        probing := clock_timestamp() - began;
        highest := coalesce(above.highest, source.reached);
        IF above.has_any OR source.awaited <> '{}' THEN
            SELECT * INTO still_awaited, lowest FROM reel_core.await_writers(source, highest);
        END IF;
        IF above.has_any OR lowest IS DISTINCT FROM source.reached THEN
            changes :=
                CASE WHEN lowest IS NOT NULL THEN reel_core.changes_above(source, lowest) END;
        END IF;
        RAISE no_data_found;  -- only rolling back lets go of the table before the writing
    EXCEPTION WHEN no_data_found THEN
    END;
    IF changes IS NULL THEN
        RETURN false;
    ELSIF changes <> '{}' THEN
        PERFORM reel_core.apply_changes(source, changes, 'tick');
    END IF;
    -- An idle tick seldom writes. One that has to read all of the table takes a tenth of the time.
    IF (highest, still_awaited) IS DISTINCT FROM (source.reached, source.awaited)
        OR source.read_at < began - interval '10 seconds' OR probing > interval '0.1 seconds'
        OR (source.error IS NOT NULL AND NOT source.failed_comparing)
    THEN
        UPDATE reel_core.sources
        SET reached = highest, awaited = still_awaited, read_at = began,
            error = CASE WHEN failed_comparing THEN error END,
            lacks_index = CASE WHEN lacks_index THEN reel_core.lacks_index(source) ELSE false END,
            rest_until = CASE WHEN probing > interval '0.1 seconds' AND lacks_index
                THEN began + 10 * probing END
        WHERE load_id = source.load_id;
    END IF;
    RETURN true;
END
$$;

-- Asks the planner, so that it holds for views too.
CREATE OR REPLACE FUNCTION reel_core.lacks_index(source reel_core.sources) RETURNS boolean
LANGUAGE plpgsql STRICT SET lock_timeout = '500ms' SET enable_seqscan = off AS $$
DECLARE
    plan jsonb;
BEGIN
    IF source.changed IS NULL THEN
        RETURN false;
    END IF;
    EXECUTE format('EXPLAIN (FORMAT JSON) SELECT FROM %s WHERE %I > %L', source.name,
        source.changed,
        CASE reel_core.sort_of_changed(source) WHEN 'number' THEN '2718' ELSE '2718-06-01' END)
    INTO plan;
    RETURN plan @? 'strict $.**.Filter ? (@ like_regex "2718")';
END
$$;

CREATE OR REPLACE FUNCTION reel_core.index_advice(source reel_core.sources) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN relkind IN ('r', 'p', 'm')
        THEN format('CREATE INDEX %sON %s (%I)', CASE WHEN relkind <> 'p' THEN 'CONCURRENTLY ' END,
            source.name, source.changed)
        ELSE format('Index the column that %I comes from.', source.changed) END
    FROM pg_class WHERE oid = reel_core.relation_named(source.name)
$$;
