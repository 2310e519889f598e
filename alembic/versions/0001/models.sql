-- sql/models/*/register.sql fills in all but the versions.
CREATE TABLE reel_core.models (
    model text PRIMARY KEY,
    scorer text,  -- chart, votes or vectors; null for auto
    steps text[] NOT NULL,
    fallbacks text[] NOT NULL,
    reason text NOT NULL,
    -- Parameters to try, the defaults first. Quick tuning takes only the first few.
    variants jsonb[] NOT NULL,
    quick_variants integer NOT NULL,
    serving_version integer,
    previous_version integer
);

-- What tuning chose: parameters by model, with the blend's weights under "auto".
CREATE TABLE reel_core.recipes (
    recipe_id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tuned jsonb NOT NULL,
    why text NOT NULL,
    study_id integer,  -- null where there was too little data to tune
    with_worker boolean NOT NULL,
    ratings bigint NOT NULL,
    rejected text  -- why the search's own result was not taken
);

CREATE TABLE reel_core.versions (
    version integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    model text NOT NULL,
    params jsonb NOT NULL,
    run_id integer NOT NULL,
    first_run integer,  -- once published: that run, or the one that queued its job
    as_of timestamptz NOT NULL,
    -- A study's version learns from the study's profiles, less one fold, and is never published.
    study_id integer,
    fold integer,
    weights_of integer,  -- another version, where only the weighting of profiles differs from it
    recipe_id integer,
    newest_event_at timestamptz,
    engine text NOT NULL DEFAULT 'sql',
    list_length integer,
    published_at timestamptz
);

-- A version, as scoring needs it. Only a live one knows of stated preferences and new items.
CREATE TYPE reel_core.link AS (
    model text, scorer text, reason text, version integer, weights_of integer, params jsonb,
    list_length integer, live boolean
);

-- One order for everyone: popular, trending, and the longest vectors of svd.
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

CREATE TABLE reel_core.item_vectors (
    version integer NOT NULL,
    item_key integer NOT NULL,
    norm double precision NOT NULL,
    folded_in boolean NOT NULL DEFAULT false,  -- after the build
    factors real[] NOT NULL,
    PRIMARY KEY (version, item_key)
) WITH (toast_tuple_target = 8160);
CREATE INDEX ON reel_core.item_vectors (version, item_key) WHERE folded_in;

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

-- One share of a blend. An item adds weight * score to its total.
CREATE TYPE reel_core.part AS (source text, weight float8, item_keys integer[], scores real[]);
