-- What was asked for. `options` holds force, and an evaluation's protocol, cut, n and max_tests.
CREATE TYPE reel_core.request AS (kind text, models text[], as_of timestamptz, options jsonb);

-- Requests that wait for `pgreel worker`. A job stays until a run of it has finished.
CREATE TABLE reel_core.jobs (
    job_id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    request reel_core.request NOT NULL,
    needs text NOT NULL,
    queued_by integer NOT NULL,  -- a run
    queued_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    attempts integer NOT NULL DEFAULT 0
);

-- A refresh, a tuning or an evaluation. Each lane has one run at a time.
CREATE TABLE reel_core.runs (
    run_id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    lane text NOT NULL CHECK (lane IN ('refresh', 'evaluation')),
    request reel_core.request NOT NULL,
    with_worker boolean NOT NULL,
    job_id integer,
    recipe_id integer,  -- set once it has tuned
    state text NOT NULL DEFAULT 'running' CHECK (state IN ('running', 'finished', 'failed')),
    error text,
    started_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    -- The lease: who runs it, and when its last step ended.
    backend_pid integer NOT NULL DEFAULT pg_backend_pid(),
    stepped_at timestamptz NOT NULL DEFAULT clock_timestamp()
);

-- A step is reel_core.<routine>(subject, resume_after). It returns where to resume, or null, and
-- may add further steps. The routine "factorise" is the worker's.
CREATE TABLE reel_core.steps (
    run_id integer NOT NULL REFERENCES reel_core.runs ON DELETE CASCADE,
    position bigint GENERATED ALWAYS AS IDENTITY,
    label text,  -- a step with one is reported
    routine text NOT NULL,
    subject integer,
    resume_after text,
    done boolean NOT NULL DEFAULT false,
    took interval NOT NULL DEFAULT '0',
    PRIMARY KEY (run_id, position)
);
