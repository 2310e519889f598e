-- In the middle of a reload, a table is empty or far smaller, or a view that joins it has lost its
-- ids or its limits. What it has lost then waits until it has recovered, or the DBA confirms it.

-- Takes that out of reel_changes, given how many usable rows have been taken from the source.
CREATE OR REPLACE FUNCTION reel_core.hold_back(
    source reel_core.sources, rows_taken bigint, how text, is_steady boolean
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    rows_before constant bigint := coalesce(source.held_rows, rows_taken);
    share constant numeric := CASE WHEN source.held IS NULL THEN 0.5
        WHEN how = 'tick' AND NOT is_steady THEN 0 ELSE 0.1 END;  -- it may still be filling
    cause text;
BEGIN
    IF how <> 'confirm' AND rows_before > 0 THEN
        cause := coalesce(reel_core.loss_of_rows(source, rows_before, rows_taken, share),
            reel_core.loss_of_limits(source, share));
    END IF;
    PERFORM reel_core.note_hold(source, cause, rows_before);
    IF cause IS NULL THEN
        RETURN;
    END IF;
    DELETE FROM pg_temp.reel_changes WHERE sort = 'gone';
    DELETE FROM pg_temp.reel_changes WHERE row_key IN (
        SELECT row_key FROM pg_temp.reel_changes c,
            reel_core.limits_lifted_by(source, c.subject, c.row_key, c.record)
        WHERE sort = 'changed' AND source.records <> 'events');
    IF how <> 'tick' THEN
        RAISE WARNING 'what % has lost is held back: %', source.name, cause
        USING ERRCODE = 'no_data_found', HINT = reel_core.confirm_advice(source);
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.note_hold(
    source reel_core.sources, cause text, rows_before bigint
) RETURNS void LANGUAGE sql AS $$
    UPDATE reel_core.sources
    SET held = cause, held_rows = CASE WHEN cause IS NOT NULL THEN rows_before END
    WHERE load_id = source.load_id AND held IS DISTINCT FROM cause
$$;

CREATE OR REPLACE FUNCTION reel_core.confirm_advice(source reel_core.sources) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT format('Fill it again, or if that is right: CALL reel.sync(%L, confirm => true)',
        source.name)
$$;

-- Says so if more than this share of the rows has gone, or can no longer be read.
CREATE OR REPLACE FUNCTION reel_core.loss_of_rows(
    source reel_core.sources, rows_before bigint, rows_taken bigint, share numeric
) RETURNS text LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    coming constant bigint := (SELECT count(*) FROM pg_temp.reel_changes
        WHERE sort IN ('new', 'changed'));
    staying constant bigint := rows_taken - (
        SELECT count(*) FROM reel_core.source_rows
        WHERE load_id = source.load_id AND NOT is_refused AND (subject, row_key) IN (
            SELECT subject, row_key FROM pg_temp.reel_changes WHERE sort IN ('changed', 'gone')));
    sample reel_core.source_change[];
    rows_now bigint := staying + coming;
BEGIN
    IF rows_now <= 0 THEN
        RETURN format(CASE WHEN (SELECT count(*) FROM pg_temp.reel_changes WHERE sort = 'gone')
                < (SELECT count(*) FROM reel_core.source_rows WHERE load_id = source.load_id)
            THEN 'it has 0 usable rows, and had %s' ELSE 'it is empty, and had %s rows' END,
            rows_before);
    ELSIF staying < (1 - share) * rows_before AND coming > 0 THEN
        sample := ARRAY(
            SELECT (line, sort, subject, row_key, fingerprint, record)::reel_core.source_change
            FROM pg_temp.reel_changes WHERE sort IN ('new', 'changed') ORDER BY row_key LIMIT 5000);
        rows_now := rows_now
            - coming * cardinality(reel_core.unreadable_keys(source, sample)) / cardinality(sample);
    END IF;
    RETURN CASE WHEN rows_before - rows_now
            > greatest(share * rows_before, CASE WHEN source.held IS NULL THEN 9 END)
        THEN format('it has %s usable rows, and had %s', rows_now, rows_before) END;
END
$$;

-- One for each row whose refusal would take an event or an item away.
CREATE OR REPLACE FUNCTION reel_core.unreadable_keys(
    source reel_core.sources, changes reel_core.source_change[]
) RETURNS bigint[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    lines bigint[];
BEGIN
    IF source.records = 'events' THEN
        SELECT array_agg(line) INTO lines FROM unnest(reel_core.events_in(source, changes))
        WHERE cause IS NOT NULL;
    ELSIF source.records = 'items' THEN
        SELECT array_agg(line) INTO lines
        FROM reel_core.parse_items(reel_core.records_in(changes), reel_core.zone_of(source))
        WHERE cause IS NOT NULL;
    END IF;
    RETURN ARRAY(SELECT row_key FROM unnest(changes) WHERE line IN (SELECT unnest(lines)));
END
$$;

-- Says so if more than this share of some limit has been lifted: from ten on, or if it is all of
-- them, from five. A title or a channel that goes lifts none.
CREATE OR REPLACE FUNCTION reel_core.loss_of_limits(source reel_core.sources, share numeric)
RETURNS text LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    loss record;
    rows_with_it bigint;
BEGIN
    FOR loss IN
        SELECT field, count(DISTINCT row_key) AS rows
        FROM pg_temp.reel_changes c,
            reel_core.limits_lifted_by(source, c.subject, c.row_key, c.record) field
        WHERE source.records <> 'events'
            AND (sort = 'changed' OR (sort = 'gone' AND source.records = 'households'))
        GROUP BY field ORDER BY field
    LOOP
        CONTINUE WHEN loss.rows < 5 AND source.held IS NULL;
        SELECT count(*) INTO rows_with_it FROM reel_core.source_rows
        WHERE load_id = source.load_id AND NOT is_refused
            AND reel_core.is_lifted(loss.field, record -> loss.field, NULL);
        IF loss.rows > share * rows_with_it
            AND (loss.rows >= least(10, rows_with_it) OR source.held IS NOT NULL)
        THEN
            RETURN format('%s is lifted in %s of the %s rows that had it',
                loss.field, loss.rows, rows_with_it);
        END IF;
    END LOOP;
    RETURN NULL;
END
$$;

-- Whether a tick's few changes lift so many limits that only a comparison can judge them.
CREATE OR REPLACE FUNCTION reel_core.may_be_held(
    source reel_core.sources, changes reel_core.source_change[]
) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT count(*) >= CASE WHEN source.held IS NULL THEN 5 ELSE 1 END
    FROM unnest(changes) c, reel_core.limits_lifted_by(source, c.subject, c.row_key, c.record)
    WHERE source.records <> 'events'
$$;

-- The fields in which a record limits less than the one that was taken from its row.
CREATE OR REPLACE FUNCTION reel_core.limits_lifted_by(
    source reel_core.sources, id text, key bigint, new jsonb
) RETURNS SETOF text LANGUAGE plpgsql STABLE ROWS 1 SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off AS $$
BEGIN
    RETURN QUERY
    SELECT field
    FROM reel_core.source_rows,
        unnest('{max_age, min_age, packages, available_from, available_until, series_id}'::text[])
            field
    WHERE (load_id, subject, row_key) = (source.load_id, id COLLATE "C", key) AND NOT is_refused
        AND record -> field IS DISTINCT FROM new -> field
        AND reel_core.is_lifted(field, record -> field, new -> field);
END
$$;

CREATE OR REPLACE FUNCTION reel_core.is_lifted(field text, old jsonb, new jsonb) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
DECLARE
    nothing constant jsonb[] := '{"null", "[]"}'::jsonb[];
BEGIN
    IF coalesce(old, 'null') = ANY (nothing) THEN
        RETURN false;
    ELSIF field = 'min_age' THEN
        RETURN coalesce(reel_core.age_given(new), 0) < reel_core.age_given(old) IS TRUE;
    END IF;
    RETURN coalesce(new, 'null') = ANY (nothing)
        OR (field = 'max_age' AND reel_core.age_given(new) > reel_core.age_given(old) IS TRUE);
END
$$;

CREATE OR REPLACE FUNCTION reel_core.age_given(given jsonb) RETURNS integer
LANGUAGE sql STABLE STRICT AS $$
    SELECT CASE WHEN fault IS NULL THEN CASE jsonb_typeof(value) WHEN 'number' THEN value::integer
        WHEN 'array' THEN reel_core.age_of_labels(ARRAY(SELECT jsonb_array_elements_text(value)))
    END END
    FROM reel_core.parse_field('min_age', 'age', given, NULL)
$$;
