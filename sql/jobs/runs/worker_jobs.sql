-- A job that keeps killing its worker must not do so for ever. The next refresh queues it anew.
CREATE OR REPLACE FUNCTION reel_core.most_attempts() RETURNS integer
LANGUAGE sql IMMUTABLE AS $$ SELECT 3 $$;

-- A newer refresh makes the waiting one of the same models pointless. Evaluations are each wanted,
-- so a newer one only clears those that were given up.
CREATE OR REPLACE FUNCTION reel_core.drop_jobs_like(done reel_core.request) RETURNS void
LANGUAGE sql AS $$
    DELETE FROM reel_core.jobs
    WHERE CASE done.kind
        WHEN 'evaluate' THEN (request).kind = 'evaluate' AND attempts >= reel_core.most_attempts()
        ELSE (request).kind IN (done.kind, 'refresh') AND (request).models <@ done.models END
$$;

CREATE OR REPLACE FUNCTION reel_core.queue_job(run reel_core.runs, what text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM reel_core.drop_jobs_like(run.request);
    INSERT INTO reel_core.jobs (request, needs, queued_by) VALUES (run.request, what, run.run_id);
    RAISE NOTICE 'queued for pgreel worker: %', what;
END
$$;

-- Starts a run of the oldest job whose lane is free, and returns its id; null if there is none.
CREATE OR REPLACE FUNCTION reel_core.take_job() RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
    job reel_core.jobs;
BEGIN
    FOR job IN
        SELECT * FROM reel_core.jobs WHERE attempts < reel_core.most_attempts() ORDER BY job_id
    LOOP
        CONTINUE WHEN NOT reel_core.take_lease(reel_core.lane_of(job.request));
        UPDATE reel_core.jobs SET attempts = attempts + 1 WHERE job_id = job.job_id;
        CONTINUE WHEN NOT FOUND;  -- another worker has just finished it
        RETURN reel_core.start_run(job.request, true, job.job_id);
    END LOOP;
    RETURN NULL;
END
$$;
