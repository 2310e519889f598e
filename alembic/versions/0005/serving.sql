-- A household's list under auto. The ranker's also has what it takes to score any other title.
CREATE TYPE reel_core.ranked_list AS (
    item_keys integer[], scores real[], sources text[],
    because_keys bytea,  -- see reel_core.because_keys
    taste bytea  -- see reel_core.taste_sum
);

DO $$
DECLARE
    propagation constant text := current_setting('citus.enable_ddl_propagation', true);
BEGIN
    SET LOCAL citus.enable_ddl_propagation = on;
    SET LOCAL citus.multi_shard_modify_mode = sequential;
    -- Lists are made on the spot until the next refresh, which is quicker than rewriting them here.
    TRUNCATE reel_core.top_lists;
    ALTER TABLE reel_core.top_lists DROP item_keys, DROP scores;
    -- Packed, as in base/packing.sql. The last three are auto's; a source is one byte, which gives
    -- its place in auto_states.sources.
    ALTER TABLE reel_core.top_lists ADD item_keys bytea NOT NULL, ADD scores bytea NOT NULL,
        ADD sources bytea, ADD because_keys bytea, ADD taste bytea;
    ALTER TABLE reel_core.top_lists SET (toast_tuple_target = 8160);
    ALTER TABLE reel_core.preferences ADD stated_at timestamptz NOT NULL DEFAULT now();
    PERFORM set_config('citus.enable_ddl_propagation', propagation, true);
END
$$;

-- What a request needs of a version of auto, beside the household's list.
CREATE TABLE reel_core.auto_states (
    version integer PRIMARY KEY,
    made_from jsonb NOT NULL,  -- each model's version; null where it had none
    sources text[],
    newcomer_list reel_core.ranked_list,
    counted_at timestamptz,  -- where the ages in title_trends end; null for a blend
    chart_floor float8,  -- the least title's sum that makes a title one of the rising
    rising integer[] NOT NULL DEFAULT '{}'
) WITH (fillfactor = 50);

-- A title's viewing as ticks keep it. `trend` is the factor by which that has changed its odds
-- since the build, when its sum of features was `built`.
CREATE TABLE reel_core.title_trends (
    version integer NOT NULL,
    item_key integer NOT NULL,
    viewers float8 NOT NULL,
    of_day float8 NOT NULL,
    of_weeks float8 NOT NULL,
    days float8 NOT NULL,
    built float8 NOT NULL,
    trend real NOT NULL,
    PRIMARY KEY (version, item_key)
) WITH (fillfactor = 70);

-- Households whose list under auto may be out of date.
CREATE TABLE reel_core.stale_lists (
    user_id text COLLATE "C" PRIMARY KEY,
    queued_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON reel_core.stale_lists (queued_at);

ALTER TYPE reel_core.fitted_model ADD ATTRIBUTE fallbacks text[];

-- All that a request reads about who asks, besides the gate.
CREATE TYPE reel_core.caller AS (
    profile reel_core.profiles,
    has_pending boolean,
    liked_terms text[],
    dismissed_keys integer[], dismissed_at timestamptz[],
    clock reel_core.slot_clock,
    naming_slot smallint,  -- on a shared box, the only one whose titles a reason may name
    model_names text[], models reel_core.fitted_model[], versions jsonb,
    has_clips boolean,
    list reel_core.ranked_list,  -- auto's stored one, if that is current
    rising integer[]
);

-- False for the neighbours of a title that was only edited.
ALTER TABLE reel_core.new_item_neighbours ADD is_new boolean NOT NULL DEFAULT true;
