-- All null for a household outside the running experiment, or when none runs.
CREATE OR REPLACE FUNCTION reel_core.arm_of(viewer text) RETURNS reel_core.arms
LANGUAGE plpgsql STABLE AS $$
DECLARE
    running constant text := (
        SELECT experiment FROM reel_core.experiments
        WHERE ended_at IS NULL AND started_at IS NOT NULL);
    lot numeric;
BEGIN
    IF running IS NULL OR viewer IS NULL THEN
        RETURN NULL;
    END IF;
    lot := reel_core.lot(running || E'\t' || viewer)::numeric;
    RETURN (SELECT a FROM reel_core.arms a WHERE experiment = running AND lots @> lot);
END
$$;

CREATE OR REPLACE FUNCTION reel.arm(user_id text) RETURNS text
LANGUAGE sql STABLE AS $$ SELECT (reel_core.arm_of(user_id)).arm $$;
COMMENT ON FUNCTION reel.arm IS
    'A household''s arm in the running experiment; null if it has none.';

CREATE OR REPLACE FUNCTION reel_core.open_arms() RETURNS SETOF reel_core.arms
LANGUAGE sql STABLE AS $$
    SELECT a.* FROM reel_core.arms a JOIN reel_core.experiments USING (experiment)
    WHERE ended_at IS NULL
$$;

-- auto's and realtime's parameters act at request time. Any other model is built again with them.
CREATE OR REPLACE FUNCTION reel_core.needs_own_build(arm reel_core.arms) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$ SELECT arm.params <> '{}' AND arm.model NOT IN ('auto', 'realtime') $$;

-- The shared models that the open experiment's arms draw on.
CREATE OR REPLACE FUNCTION reel_core.models_of_arms() RETURNS text[]
LANGUAGE sql STABLE AS $$
    SELECT ARRAY(
        SELECT model FROM reel_core.open_arms() a WHERE NOT reel_core.needs_own_build(a)
        UNION
        SELECT key FROM reel_core.open_arms(), jsonb_each(params -> 'weights') WHERE value > '0')
$$;

-- An experiment begins once every arm can serve, or its first days would test the fallbacks.
CREATE OR REPLACE FUNCTION reel_core.begin_experiment_if_ready() RETURNS void
LANGUAGE sql AS $$
    UPDATE reel_core.experiments SET started_at = now()
    WHERE started_at IS NULL AND ended_at IS NULL
        AND NOT EXISTS (SELECT FROM reel_core.open_arms() a
            WHERE reel_core.needs_own_build(a) AND version IS NULL)
        AND NOT EXISTS (SELECT FROM reel_core.models
            WHERE model = ANY (reel_core.models_of_arms()) AND model <> 'realtime'
                AND serving_version IS NULL)
$$;

CREATE OR REPLACE FUNCTION reel_core.add_arm(name text, given jsonb, first_lot numeric)
RETURNS numeric
LANGUAGE plpgsql AS $$
DECLARE
    is_holdout constant boolean := (given -> 'holdout' = 'true') IS TRUE;
    model constant text :=
        coalesce(given ->> 'model', CASE WHEN is_holdout THEN 'trending' ELSE 'auto' END);
    params constant jsonb := coalesce(given -> 'params', '{}');
    share constant numeric := reel_core.to_number(given ->> 'share');
    fault text;
BEGIN
    PERFORM reel_core.check_keys(given, '{name, share, model, params, holdout}', 'field');
    PERFORM reel_core.check_id('name', reel_core.text_in(given, 'name'));
    PERFORM reel_core.check_models(ARRAY[model]);
    PERFORM reel_core.check_params(model, params);
    fault := CASE
        WHEN (share > 0) IS NOT TRUE OR first_lot + share > 1
        THEN 'each arm needs a share above 0, and together they may have 1'
        WHEN jsonb_typeof(given -> 'holdout') <> 'boolean' THEN 'holdout must be true or false'
        WHEN is_holdout AND given ?| '{model, params}' THEN 'a holdout has no model or params'
        WHEN model = 'realtime' AND params - '{recent_views, trend_weight}'::text[] <> '{}'
        THEN 'realtime has one state, so arms can differ only in recent_views and trend_weight'
        WHEN EXISTS (SELECT FROM reel_core.arms WHERE (experiment, arm) = (name, given ->> 'name'))
        THEN format('two arms are named %s', reel_core.quoted(given ->> 'name')) END;
    IF fault IS NOT NULL THEN
        PERFORM reel_core.reject(fault,
            'For example: {"name": "b", "share": 0.45, "model": "ease"}');
    END IF;
    INSERT INTO reel_core.arms (experiment, arm, lots, is_holdout, model, params)
    VALUES (name, given ->> 'name', numrange(first_lot, first_lot + share), is_holdout, model,
        jsonb_strip_nulls(params));
    RETURN first_lot + share;
END
$$;

CREATE OR REPLACE FUNCTION reel.start_experiment(name text, arms jsonb) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    arm jsonb;
    lots numeric := 0;
BEGIN
    PERFORM reel_core.check_id('name', name);
    PERFORM reel_core.lock('catalogue');
    IF jsonb_typeof(arms) IS DISTINCT FROM 'array'
        OR jsonb_array_length(arms) NOT BETWEEN 2 AND 10
    THEN
        PERFORM reel_core.reject('arms must be a JSON array of 2 to 10 arms',
            'For example: [{"name": "a", "share": 0.9}, {"name": "b", "share": 0.1, "holdout": '
            'true}]');
    END IF;
    INSERT INTO reel_core.experiments (experiment) VALUES (name) ON CONFLICT DO NOTHING;
    IF NOT FOUND THEN
        PERFORM reel_core.reject('that name has been used, or another experiment is open',
            'reel.experiments lists them, and reel.stop_experiment() ends the open one.');
    END IF;
    FOR arm IN SELECT jsonb_array_elements(arms) LOOP
        lots := reel_core.add_arm(name, arm, lots);
    END LOOP;
    PERFORM reel_core.begin_experiment_if_ready();
    RETURN (SELECT min(state) FROM reel.experiments WHERE experiment = name);
END
$$;
COMMENT ON FUNCTION reel.start_experiment IS
    'Divide the households among arms, each with a name and a share, and a model and params or '
    '"holdout": true. Returns "running", or "waiting" until a refresh has built what the arms '
    'need.';

CREATE OR REPLACE FUNCTION reel.stop_experiment() RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    name text;
BEGIN
    PERFORM reel_core.lock('catalogue');
    UPDATE reel_core.experiments SET ended_at = now() WHERE ended_at IS NULL RETURNING experiment
    INTO name;
    IF NOT FOUND THEN
        PERFORM reel_core.reject('no experiment is open', 'reel.experiments lists them.');
    END IF;
    RETURN name;
END
$$;
COMMENT ON FUNCTION reel.stop_experiment IS 'End the open experiment, and return its name.';

-- A chain with the arm's own build, or its parameters for realtime, in place of the shared ones.
CREATE OR REPLACE FUNCTION reel_core.chain_for_arm(chain reel_core.link[], arm reel_core.arms)
RETURNS reel_core.link[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    own reel_core.link;
BEGIN
    IF arm.version IS NOT NULL THEN
        own := (reel_core.links(ARRAY[arm.version]))[1];
        own.live := true;
        RETURN own || ARRAY(SELECT link FROM unnest(chain) link WHERE link.model <> arm.model);
    ELSIF arm.model = 'realtime' THEN
        own := chain[1];
        own.params := own.params || arm.params;
        chain[1] := own;
    END IF;
    RETURN chain;
END
$$;
