CREATE SCHEMA reel;
COMMENT ON SCHEMA reel IS 'pgreel: public routines and views';
COMMENT ON SCHEMA reel_core IS 'pgreel: private tables and helpers, which change between releases';

-- What can be configured. sql/ registers the rows; reel.configure sets only `value`.
CREATE TABLE reel_core.parameters (
    scope text NOT NULL,
    name text NOT NULL,
    kind text NOT NULL,
    lowest numeric,
    highest numeric,
    default_value jsonb NOT NULL,
    value jsonb,
    meaning text NOT NULL,
    PRIMARY KEY (scope, name)
);

CREATE TABLE reel_core.api_keys (
    name text PRIMARY KEY,
    scope text NOT NULL CHECK (scope IN ('read', 'write', 'admin')),
    sha256 bytea NOT NULL UNIQUE,
    created_at timestamptz NOT NULL DEFAULT now()
);

-- A file that was loaded, or a table that is attached. Elsewhere, load_id 0 stands for SQL and
-- HTTP calls, which cannot be undone.
CREATE TABLE reel_core.loads (
    load_id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind text NOT NULL CHECK (kind IN ('events', 'items', 'attached')),
    source text NOT NULL,
    options jsonb NOT NULL DEFAULT '{}',
    started_at timestamptz NOT NULL DEFAULT now(),
    finished_at timestamptz,
    undone_at timestamptz,
    stored bigint NOT NULL DEFAULT 0,
    unchanged bigint NOT NULL DEFAULT 0,
    refused bigint NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX loads_attached_once ON reel_core.loads (source)
WHERE kind = 'attached' AND undone_at IS NULL;

CREATE TABLE reel_core.refusals (
    load_id integer NOT NULL,
    kind text NOT NULL,
    line bigint NOT NULL,
    cause text NOT NULL,
    record jsonb,
    refused_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON reel_core.refusals (load_id, line);

CREATE TYPE reel_core.refusal AS (line bigint, cause text, record jsonb);

CREATE TYPE reel.receipt AS (stored bigint, unchanged bigint, refused bigint, refusals jsonb);
COMMENT ON TYPE reel.receipt IS
    'What became of a batch: how many records were new, known already, or refused, and why';
