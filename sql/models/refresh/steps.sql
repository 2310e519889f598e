-- Takes the next step, or the next part of it. Returns false once none is left.
CREATE OR REPLACE FUNCTION reel_core.take_refresh_step(this_refresh integer) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    step reel_core.refresh_steps;
    began timestamptz;
BEGIN
    PERFORM reel_core.lock('refresh');
    began := clock_timestamp();
    IF NOT EXISTS (SELECT FROM reel_core.refreshes WHERE refresh_id = this_refresh AND state = 'running')
    THEN
        RAISE EXCEPTION 'refresh % stalled, and another took over', this_refresh
        USING ERRCODE = 'object_in_use';
    END IF;
    SELECT * INTO step FROM reel_core.refresh_steps
    WHERE refresh_id = this_refresh AND NOT done ORDER BY position LIMIT 1;
    IF NOT FOUND THEN
        UPDATE reel_core.refreshes SET state = 'finished' WHERE refresh_id = this_refresh;
        RETURN false;
    END IF;

    EXECUTE format('SELECT reel_core.%I($1, $2)', step.routine)
    INTO step.resume_after USING step.subject, step.resume_after;
    step.took := step.took + (clock_timestamp() - began);
    UPDATE reel_core.refresh_steps
    SET resume_after = step.resume_after, done = step.resume_after IS NULL, took = step.took
    WHERE (refresh_id, position) = (this_refresh, step.position);
    UPDATE reel_core.refreshes SET stepped_at = clock_timestamp() WHERE refresh_id = this_refresh;
    IF step.resume_after IS NULL THEN
        RAISE NOTICE '%: % s', step.label, round(extract(epoch FROM step.took), 1);
    END IF;
    RETURN true;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.fold_step(unused integer, after_user text) RETURNS text
LANGUAGE sql AS $$ SELECT reel_core.fold(after_user) $$;

-- One transaction turns every model of the refresh, so readers see all of them or none.
CREATE OR REPLACE FUNCTION reel_core.publish(this_refresh integer, resume_after text) RETURNS text
LANGUAGE sql AS $$
    WITH published AS (
        UPDATE reel_core.versions
        SET published_at = now(), newest_event_at = reel_core.newest_event_at(as_of)
        WHERE refresh_id = this_refresh
        RETURNING model, version
    )
    UPDATE reel_core.models m SET previous_version = m.serving_version, serving_version = p.version
    FROM published p WHERE p.model = m.model;
    SELECT NULL::text;
$$;

-- Keeps each model's serving and previous version; what failed refreshes left goes too.
CREATE OR REPLACE FUNCTION reel_core.drop_old_versions(this_refresh integer, resume_after text)
RETURNS text
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    old integer[];
BEGIN
    WITH dropped AS (
        DELETE FROM reel_core.versions v
        WHERE NOT EXISTS (
            SELECT FROM reel_core.models WHERE v.version IN (serving_version, previous_version))
        RETURNING version)
    SELECT ARRAY(SELECT version FROM dropped) INTO old;
    DELETE FROM reel_core.top_lists WHERE version = ANY (old);
    DELETE FROM reel_core.neighbours WHERE version = ANY (old);
    DELETE FROM reel_core.votes WHERE version = ANY (old);
    DELETE FROM reel_core.similar_lists WHERE version = ANY (old);
    DELETE FROM reel_core.charts WHERE version = ANY (old);
    DELETE FROM reel_core.refreshes WHERE refresh_id <= this_refresh - 100;
    RETURN NULL;
END
$$;
