-- One transaction turns every model of the run, so readers see all of them or none.
CREATE OR REPLACE FUNCTION reel_core.publish(this_run integer, resume_after text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    built constant integer[] :=
        ARRAY(SELECT version FROM reel_core.versions WHERE run_id = this_run AND study_id IS NULL);
    newest constant timestamptz :=
        reel_core.newest_event_at(((reel_core.run(this_run)).request).as_of, NULL);
BEGIN
    PERFORM reel_core.check_integrity(version) FROM unnest(built) version;
    PERFORM reel_core.lock('catalogue');
    WITH published AS (
        UPDATE reel_core.versions SET published_at = now(), newest_event_at = newest
        WHERE version = ANY (built) RETURNING model, version
    )
    UPDATE reel_core.models m SET previous_version = m.serving_version, serving_version = p.version
    FROM published p WHERE p.model = m.model;
    PERFORM reel_core.fold_in_changes(NULL);
    RETURN NULL;
END
$$;

-- NaN sorts above every number, so one of them would lead every list.
CREATE OR REPLACE FUNCTION reel_core.check_integrity(this_version integer) RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    broken constant real[] := '{NaN, Infinity, -Infinity}'::real[];
BEGIN
    IF EXISTS (SELECT FROM reel_core.votes WHERE version = this_version AND scores && broken)
        OR EXISTS (SELECT FROM reel_core.similar_lists
            WHERE version = this_version AND scores && broken)
        OR EXISTS (SELECT FROM reel_core.item_vectors
            WHERE version = this_version AND norm >= 'Infinity')
        OR EXISTS (SELECT FROM reel_core.charts
            WHERE version = this_version AND score = ANY (broken))
    THEN
        RAISE EXCEPTION 'the new % has numbers that are not finite, so nothing was published',
            (reel_core.version(this_version)).model
        USING ERRCODE = 'data_exception', HINT = 'Check its parameters in reel.settings.';
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION reel.rollback(model text DEFAULT NULL) RETURNS text[]
LANGUAGE plpgsql AS $$
DECLARE
    turned text[];
BEGIN
    PERFORM reel_core.check_models(ARRAY[coalesce(model, 'auto')]);
    PERFORM reel_core.lock('catalogue');
    -- A refresh and the worker's share of it have one as_of.
    WITH serving AS (
        SELECT v.* FROM reel_core.models m JOIN reel_core.versions v ON v.version
            = m.serving_version
    ), swapped AS (
        UPDATE reel_core.models m SET serving_version = previous_version, previous_version = NULL
        FROM serving s
        WHERE s.model = m.model AND m.previous_version IS NOT NULL AND coalesce(
            m.model = rollback.model,
            s.as_of = (SELECT as_of FROM serving ORDER BY published_at DESC LIMIT 1))
        RETURNING m.model
    )
    SELECT array_agg(swapped.model ORDER BY swapped.model) INTO turned FROM swapped;
    IF turned IS NULL THEN
        RAISE EXCEPTION 'there is no earlier version to go back to'
        USING ERRCODE = 'object_not_in_prerequisite_state', HINT = 'One is kept for each model.';
    END IF;
    PERFORM reel_core.fold_in_changes(NULL);
    RETURN turned;
END
$$;
COMMENT ON FUNCTION reel.rollback IS
    'Serve the previous version again: of one model, or of all that the last refresh published. '
    'Returns their names.';
