CREATE OR REPLACE PROCEDURE reel.sync(source regclass DEFAULT NULL, confirm boolean DEFAULT false)
LANGUAGE plpgsql AS $$
DECLARE
    round reel_core.source_round;
BEGIN
    round.how := CASE WHEN confirm THEN 'confirm' ELSE 'sync' END;
    IF source IS NOT NULL THEN
        round.waiting := reel_core.loads_of(source);
    ELSIF confirm THEN
        PERFORM reel_core.reject('name the table whose loss you confirm',
            'The column held of reel.sources says what each has lost.');
    ELSE
        round.waiting := ARRAY(SELECT load_id FROM reel_core.sources_in_order());
    END IF;
    CALL reel_core.run_task('sync', now(), NULL, round);
END
$$;
COMMENT ON PROCEDURE reel.sync IS
    'Compare one attached table in full, by default all, and follow its deletes too. With confirm, '
    'follow a loss that is held back. One that cannot be read gives a warning, and shows in '
    'reel.health. It commits as it goes, so call it outside a transaction.';

-- Limits come before what they limit, and items before their viewing.
CREATE OR REPLACE FUNCTION reel_core.sources_in_order() RETURNS SETOF reel_core.sources
LANGUAGE sql STABLE AS $$
    SELECT * FROM reel_core.sources
    ORDER BY array_position('{households, channels, items, guide, events}', records), load_id
$$;

CREATE OR REPLACE FUNCTION reel_core.is_comparison_due(source reel_core.sources) RETURNS boolean
LANGUAGE sql AS $$
    SELECT source.writing IS NOT NULL OR (source.compare_after <= clock_timestamp()) IS TRUE
$$;

CREATE OR REPLACE FUNCTION reel_core.round_of_tick() RETURNS reel_core.source_round
LANGUAGE plpgsql AS $$
BEGIN
    RETURN ('tick'::text, ARRAY(
        SELECT load_id FROM reel_core.sources_in_order() s
        WHERE (rest_until > clock_timestamp()) IS NOT TRUE
            AND (changed IS NOT NULL OR reel_core.is_comparison_due(s))), NULL::text);
END
$$;

CREATE OR REPLACE FUNCTION reel_core.round_step(INOUT round reel_core.source_round)
LANGUAGE plpgsql AS $$
BEGIN
    round.resume_after := reel_core.source_step(round.waiting[1], round.resume_after, round.how);
    IF round.resume_after IS NULL THEN
        round.waiting := round.waiting[2:];
    END IF;
END
$$;

-- A refresh step.
CREATE OR REPLACE FUNCTION reel_core.sync_attached(this_load integer, resume_after text)
RETURNS text LANGUAGE sql AS $$ SELECT reel_core.source_step(this_load, resume_after, 'sync') $$;

-- One step of following or comparing a source. A failure is noted, and stops nothing else.
CREATE OR REPLACE FUNCTION reel_core.source_step(this_load integer, resume_after text, how text)
RETURNS text LANGUAGE plpgsql SET lock_timeout = 0 AS $$
DECLARE
    began constant timestamptz := clock_timestamp();
    source reel_core.sources := reel_core.source(this_load);
    is_comparing boolean := true;
BEGIN
    IF source.load_id IS NULL THEN
        RETURN NULL;
    ELSIF how = 'tick' THEN
        PERFORM set_config('lock_timeout', '500ms', true);
    END IF;
    IF how = 'tick' AND resume_after IS NULL THEN
        IF NOT reel_core.lock_source(this_load, false) THEN
            RETURN NULL;
        END IF;
        source := reel_core.source(this_load);
        is_comparing := reel_core.is_comparison_due(source);
        IF source.rest_until > clock_timestamp() OR (source.changed IS NULL AND NOT is_comparing)
        THEN
            RETURN NULL;
        ELSIF NOT is_comparing THEN
            IF reel_core.follow_changed(source) OR source.failed_comparing THEN
                RETURN NULL;
            END IF;
            is_comparing := true;
        END IF;
    END IF;
    RETURN reel_core.compare_step(this_load, resume_after, how);
EXCEPTION WHEN OTHERS THEN
    PERFORM reel_core.note_failure(this_load, SQLSTATE, SQLERRM, is_comparing,
        (resume_after::jsonb ->> 0)::timestamptz, clock_timestamp() - began);
    IF how <> 'tick' THEN
        RAISE WARNING '% is left as it was: %', source.name, SQLERRM
        USING ERRCODE = SQLSTATE, HINT = 'Ticks will try again. See reel.health.';
    END IF;
    RETURN NULL;
END
$$;

-- The longer a failure takes, the longer ticks stay away, so that it never has much of their time.
CREATE OR REPLACE FUNCTION reel_core.note_failure(
    this_load integer, code text, message text, is_comparing boolean, own_writing timestamptz,
    took interval
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    busy constant boolean := code IN ('55P03', '40P01');
    next_try constant timestamptz := clock_timestamp() + CASE WHEN busy THEN 2 ELSE 30 END * took;
BEGIN
    IF reel_core.lock_source(this_load, false) THEN
        UPDATE reel_core.sources
        SET is_busy = busy, failed_comparing = failed_comparing OR is_comparing,
            error = CASE WHEN busy THEN 'another transaction holds a lock that it needs'
                ELSE message END,
            compare_after = CASE WHEN is_comparing THEN next_try ELSE compare_after END,
            rest_until = CASE WHEN NOT is_comparing THEN next_try END, writing = NULL
        WHERE load_id = this_load AND (writing = own_writing OR (rest_until > now()) IS NOT TRUE
            OR writing IS NULL);
    END IF;
END
$$;
