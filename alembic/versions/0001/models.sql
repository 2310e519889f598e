-- sql/models/*/register.sql fills in all but the versions.
CREATE TABLE reel_core.models (
    model text PRIMARY KEY,
    personal boolean NOT NULL,
    falls_back_to text,
    reason text NOT NULL,
    serving_version integer,
    previous_version integer
);

CREATE TABLE reel_core.refreshes (
    refresh_id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    as_of timestamptz NOT NULL,
    state text NOT NULL DEFAULT 'running' CHECK (state IN ('running', 'finished', 'failed')),
    error text,
    started_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    -- The lease: who runs it, and when its last step ended.
    backend_pid integer NOT NULL DEFAULT pg_backend_pid(),
    stepped_at timestamptz NOT NULL DEFAULT clock_timestamp()
);

-- A step is reel_core.<routine>(subject, resume_after). It returns where to resume, or null.
CREATE TABLE reel_core.refresh_steps (
    refresh_id integer NOT NULL REFERENCES reel_core.refreshes ON DELETE CASCADE,
    position integer NOT NULL,
    label text NOT NULL,
    routine text NOT NULL,
    subject integer,
    resume_after text,
    done boolean NOT NULL DEFAULT false,
    took interval NOT NULL DEFAULT '0',
    PRIMARY KEY (refresh_id, position)
);

CREATE TABLE reel_core.versions (
    version integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    model text NOT NULL,
    params jsonb NOT NULL,
    refresh_id integer NOT NULL,
    as_of timestamptz NOT NULL,
    newest_event_at timestamptz,
    engine text NOT NULL DEFAULT 'sql',
    list_length integer,
    published_at timestamptz
);

-- One order for everyone: popular and trending.
CREATE TABLE reel_core.charts (
    version integer NOT NULL,
    rank integer NOT NULL,
    item_key integer NOT NULL,
    score real NOT NULL,
    PRIMARY KEY (version, rank)
);

-- Per candidate, the watched items that count for it.
CREATE TABLE reel_core.neighbours (
    version integer NOT NULL,
    item_key integer NOT NULL,
    item_keys integer[] NOT NULL,
    scores real[] NOT NULL,
    PRIMARY KEY (version, item_key)
) WITH (toast_tuple_target = 8160);
-- Compression would cost more time than it saves space.
ALTER TABLE reel_core.neighbours
    ALTER item_keys SET STORAGE EXTERNAL,
    ALTER scores SET STORAGE EXTERNAL;

-- The same weights per watched item: the candidates that it votes for.
CREATE TABLE reel_core.votes (LIKE reel_core.neighbours INCLUDING ALL)
WITH (toast_tuple_target = 8160);

-- Per item, its best candidates, best first.
CREATE TABLE reel_core.similar_lists (LIKE reel_core.neighbours INCLUDING ALL)
WITH (toast_tuple_target = 8160);

-- Per user, the best candidates, best first. Valid while the profile keeps this revision.
CREATE TABLE reel_core.top_lists (
    revision bigint NOT NULL,
    version integer NOT NULL,
    user_id text COLLATE "C" NOT NULL,
    item_keys integer[] NOT NULL,
    scores real[] NOT NULL,
    PRIMARY KEY (version, user_id)
);

CREATE TYPE reel_core.candidates AS (item_keys integer[], scores real[]);
