CREATE OR REPLACE FUNCTION reel_core.add_arm(name text, given jsonb, taken numeric)
RETURNS numeric LANGUAGE plpgsql AS $$
DECLARE
    is_holdout constant boolean := (given -> 'holdout' = 'true') IS TRUE;
    model constant text :=
        coalesce(given ->> 'model', CASE WHEN is_holdout THEN 'trending' ELSE 'auto' END);
    params constant jsonb := coalesce(given -> 'params', '{}');
    share constant numeric := reel_core.to_number(given ->> 'share');
    registered constant reel_core.models := reel_core.model(model);
    fault text;
BEGIN
    PERFORM reel_core.check_keys(given, '{name, share, model, params, holdout}', 'field');
    PERFORM reel_core.check_id('name', reel_core.text_in(given, 'name'));
    PERFORM reel_core.check_models(ARRAY[model]);
    PERFORM reel_core.check_params(model, params);
    fault := CASE
        WHEN (share > 0) IS NOT TRUE OR taken + share > 1
        THEN 'each arm needs a share above 0, and together they may have 1'
        WHEN jsonb_typeof(given -> 'holdout') <> 'boolean' THEN 'holdout must be true or false'
        WHEN is_holdout AND given ?| '{model, params}' THEN 'a holdout has no model or params'
        WHEN registered.learns_from = 'ticks' AND params - registered.request_params <> '{}'
        THEN format('%s has one state, so arms can differ only in %s',
            model, array_to_string(registered.request_params, ' and '))
        WHEN EXISTS (SELECT FROM reel_core.arms WHERE (experiment, arm) = (name, given ->> 'name'))
        THEN format('two arms are named %s', reel_core.quoted(given ->> 'name')) END;
    IF fault IS NOT NULL THEN
        PERFORM reel_core.reject(fault,
            'For example: {"name": "b", "share": 0.45, "model": "ease"}');
    END IF;
    INSERT INTO reel_core.arms (experiment, arm, hash_range, is_holdout, model, params)
    VALUES (name, given ->> 'name', numrange(taken, taken + share), is_holdout, model,
        jsonb_strip_nulls(params));
    RETURN taken + share;
END
$$;

CREATE OR REPLACE FUNCTION reel.start_experiment(name text, arms jsonb) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    arm jsonb;
    taken numeric := 0;
BEGIN
    PERFORM reel_core.check_id('name', name);
    PERFORM reel_core.lock('catalogue');
    IF jsonb_typeof(arms) IS DISTINCT FROM 'array'
        OR jsonb_array_length(arms) NOT BETWEEN 2 AND 10
    THEN
        PERFORM reel_core.reject('arms must be a JSON array of 2 to 10 arms',
            'For example: [{"name": "a", "share": 0.9}, '
            '{"name": "b", "share": 0.1, "holdout": true}]');
    END IF;
    INSERT INTO reel_core.experiments (experiment) VALUES (name) ON CONFLICT DO NOTHING;
    IF NOT FOUND THEN
        PERFORM reel_core.reject('that name has been used, or another experiment is open',
            'reel.experiments lists them, and reel.stop_experiment() ends the open one.');
    END IF;
    FOR arm IN SELECT jsonb_array_elements(arms) LOOP
        taken := reel_core.add_arm(name, arm, taken);
    END LOOP;
    PERFORM reel_core.begin_experiment_if_ready();
    RETURN (SELECT min(state) FROM reel.experiments WHERE experiment = name);
END
$$;
COMMENT ON FUNCTION reel.start_experiment IS
    'Divide the households among arms, each with a name and a share, and a model and params or '
    '"holdout": true. Returns "running", or "waiting" until a refresh has built what the arms '
    'need.';

-- An experiment begins once every arm can serve, or its first days would test the fallbacks.
CREATE OR REPLACE FUNCTION reel_core.begin_experiment_if_ready() RETURNS void
LANGUAGE sql AS $$
    UPDATE reel_core.experiments SET started_at = now()
    WHERE started_at IS NULL AND ended_at IS NULL
        AND NOT EXISTS (SELECT FROM reel_core.open_arms() a
            WHERE reel_core.needs_own_build(a) AND version IS NULL)
        AND NOT EXISTS (SELECT FROM reel_core.models
            WHERE model = ANY (reel_core.models_of_arms()) AND learns_from <> 'ticks'
                AND serving_version IS NULL)
$$;

CREATE OR REPLACE FUNCTION reel.stop_experiment() RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    name text;
BEGIN
    PERFORM reel_core.lock('catalogue');
    UPDATE reel_core.experiments SET ended_at = now() WHERE ended_at IS NULL
    RETURNING experiment INTO name;
    IF NOT FOUND THEN
        PERFORM reel_core.reject('no experiment is open', 'reel.experiments lists them.');
    END IF;
    RETURN name;
END
$$;
COMMENT ON FUNCTION reel.stop_experiment IS 'End the open experiment, and return its name.';
