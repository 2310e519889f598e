-- In the middle of a reload, a table is empty or far smaller, or a view over it has lost its
-- limits. Its deletes and lifted limits then wait until it has recovered, or the DBA confirms them.

CREATE OR REPLACE FUNCTION reel_core.least_loss_held(source reel_core.sources) RETURNS integer
LANGUAGE sql IMMUTABLE AS $$ SELECT CASE WHEN source.held IS NULL THEN 10 ELSE 1 END $$;

CREATE OR REPLACE FUNCTION reel_core.note_hold(
    source reel_core.sources, cause text, rows_before bigint, limits_before bigint
) RETURNS void LANGUAGE sql AS $$
    UPDATE reel_core.sources
    SET (held, held_rows, held_limits) = (cause, rows_before, limits_before)
    WHERE load_id = source.load_id AND held IS DISTINCT FROM cause
$$;

-- Takes those out of reel_changes, given how many rows and limits have been taken from the source.
CREATE OR REPLACE FUNCTION reel_core.hold_back(
    source reel_core.sources, rows_taken bigint, limits_taken bigint, how text, is_steady boolean
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    rows_before constant bigint := coalesce(source.held_rows, rows_taken);
    limits_before constant bigint := coalesce(source.held_limits, limits_taken);
    share constant numeric := CASE WHEN source.held IS NULL THEN 0.5
        WHEN how = 'tick' AND NOT is_steady THEN 1 ELSE 0.9 END;  -- it may still be filling
    least_loss constant integer := reel_core.least_loss_held(source);
    rows_now bigint;
    limits_now bigint;
    cause text;
BEGIN
    SELECT rows_taken + count(*) FILTER (WHERE sort = 'new')
            - count(*) FILTER (WHERE sort = 'gone'),
        -- A title or channel that goes lifts no limit.
        limits_taken + coalesce(sum(limits - old_limits)
            FILTER (WHERE sort <> 'gone' OR source.records = 'households'), 0)
    INTO rows_now, limits_now FROM pg_temp.reel_changes;
    cause := CASE
        WHEN how = 'confirm' THEN NULL
        WHEN rows_now <= 0 AND rows_before > 0
        THEN format('it is empty, and had %s rows', rows_before)
        WHEN rows_now < share * rows_before AND rows_before - rows_now >= least_loss
        THEN format('it has %s rows, and had %s', rows_now, rows_before)
        WHEN limits_now < share * limits_before AND limits_before - limits_now >= least_loss
        THEN format('it sets %s ages and package lists, and did set %s', limits_now, limits_before)
    END;
    PERFORM reel_core.note_hold(source, cause,
        CASE WHEN cause IS NOT NULL THEN rows_before END,
        CASE WHEN cause IS NOT NULL THEN limits_before END);
    IF cause IS NOT NULL THEN
        DELETE FROM pg_temp.reel_changes WHERE row_key IN (
            SELECT row_key FROM pg_temp.reel_changes WHERE sort = 'gone' OR limits < old_limits);
        IF how <> 'tick' THEN
            RAISE WARNING 'what % has lost is held back: %', source.name, cause
            USING ERRCODE = 'no_data_found', HINT = reel_core.confirm_advice(source);
        END IF;
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.confirm_advice(source reel_core.sources) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT format('Fill it again, or if that is right: CALL reel.sync(%L, confirm => true)',
        source.name)
$$;
