-- Ends a run, and clears its lane: of all versions but the serving and the previous ones, and of
-- what studies and failed runs have left. Results stay, but for tunings that no recipe cites.
CREATE OR REPLACE FUNCTION reel_core.finish_run(this_run integer) RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    run constant reel_core.runs := reel_core.run(this_run);
    ended constant integer[] := ARRAY(
        SELECT study_id FROM reel_core.studies s
        WHERE NOT EXISTS (SELECT FROM reel_core.runs r
            WHERE r.run_id = s.run_id AND r.lane <> run.lane));
BEGIN
    UPDATE reel_core.runs SET state = 'finished' WHERE run_id = this_run;
    DELETE FROM reel_core.jobs WHERE job_id = run.job_id;
    IF run.with_worker AND run.job_id IS NULL THEN
        PERFORM reel_core.drop_jobs_like(run.request);
    END IF;

    PERFORM reel_core.drop_rows_of('version', ARRAY(
        SELECT version FROM reel_core.versions v
        WHERE study_id = ANY (ended) OR (study_id IS NULL AND run.lane = 'refresh' AND NOT EXISTS (
            SELECT FROM reel_core.models WHERE v.version IN (serving_version, previous_version))
            AND NOT EXISTS (SELECT FROM reel_core.open_arms() a WHERE a.version = v.version))));
    PERFORM reel_core.drop_rows_of('study_id', ended);
    PERFORM reel_core.drop_rows_of('trial_id',
        ARRAY(SELECT trial_id FROM reel_core.trials WHERE study_id = ANY (ended)));
    DELETE FROM reel_core.trials WHERE study_id = ANY (ended) AND NOT done;
    IF run.lane = 'refresh' THEN
        DELETE FROM reel_core.recipes r
        WHERE NOT EXISTS (SELECT FROM reel_core.versions v WHERE v.recipe_id = r.recipe_id)
            AND NOT EXISTS (SELECT FROM reel_core.runs u
                WHERE u.recipe_id = r.recipe_id AND state = 'running');
    END IF;
    DELETE FROM reel_core.studies s
    WHERE study_id = ANY (ended) AND protocol = 'tuning' AND (run_id <> this_run OR stage = 0)
        AND NOT EXISTS (SELECT FROM reel_core.recipes r WHERE r.study_id = s.study_id);
    DELETE FROM reel_core.runs WHERE lane = run.lane AND run_id <= this_run - 100;
END
$$;
