-- A run whose backend has died is still marked as running, until the next one takes the lease.
CREATE OR REPLACE VIEW reel_core.run_states AS
SELECT run_id, lane, job_id, CASE WHEN died THEN 'failed' ELSE state END AS state,
    CASE WHEN died THEN 'interrupted' ELSE error END AS error
FROM reel_core.runs, LATERAL (
    SELECT state = 'running'
        AND backend_pid NOT IN (SELECT pid FROM pg_stat_activity) AS died) fate;

CREATE OR REPLACE VIEW reel.runs AS
SELECT run_id, (request).kind, s.state, started_at, stepped_at, steps_done, steps_known,
    CASE WHEN s.state = 'running' THEN step END AS step, s.error
FROM reel_core.runs JOIN reel_core.run_states s USING (run_id), LATERAL (
    SELECT count(*) FILTER (WHERE done) AS steps_done, count(*) AS steps_known,
        (array_agg(coalesce(label, replace(routine, '_', ' ')) ORDER BY position)
            FILTER (WHERE NOT done))[1] AS step
    FROM reel_core.steps WHERE steps.run_id = runs.run_id) progress;

COMMENT ON VIEW reel.runs IS
    'The last hundred refreshes and evaluations, and how far each has come';
COMMENT ON COLUMN reel.runs.run_id IS 'What reel.cancel takes';
COMMENT ON COLUMN reel.runs.kind IS 'refresh, tune or evaluate';
COMMENT ON COLUMN reel.runs.state IS 'running, finished, failed or cancelled';
COMMENT ON COLUMN reel.runs.started_at IS 'When it began';
COMMENT ON COLUMN reel.runs.stepped_at IS 'When it last ended a step, or a batch of one';
COMMENT ON COLUMN reel.runs.steps_done IS 'So far';
COMMENT ON COLUMN reel.runs.steps_known IS 'So far; planning and tuning add more';
COMMENT ON COLUMN reel.runs.step IS 'What it is doing';
COMMENT ON COLUMN reel.runs.error IS 'Why it failed';
