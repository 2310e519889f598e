CREATE OR REPLACE FUNCTION reel_core.check_params(model text, params jsonb) RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
    PERFORM reel_core.check_keys(
        params, ARRAY(SELECT name FROM reel_core.parameters WHERE scope = model ORDER BY name),
        'parameter');
    PERFORM reel_core.reject(
        format('%s must be %s, not %s', name, demand, reel_core.quoted(params ->> name)),
        format('%s, as the whole value, restores the default.', reel_core.restorer(p)))
    FROM (SELECT p, name FROM reel_core.parameters p
          WHERE scope = model AND params -> name <> reel_core.restorer(p) ORDER BY name) given,
        reel_core.parameter_demand(p, params -> name) demand
    WHERE demand IS NOT NULL;
END
$$;

-- Where null means "none", a word has to restore the default.
CREATE OR REPLACE FUNCTION reel_core.restorer(parameter reel_core.parameters) RETURNS jsonb
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN parameter.kind IN ('lifetime', 'optional interval') THEN '"default"'
        ELSE 'null' END::jsonb
$$;

-- What a value of this parameter must be; null where the given one will do.
CREATE OR REPLACE FUNCTION reel_core.parameter_demand(parameter reel_core.parameters, given jsonb)
RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    shape constant text := jsonb_typeof(given);
    plain constant text := given #>> '{}';
    in_range constant boolean := CASE WHEN shape = 'number'
        THEN given::numeric BETWEEN parameter.lowest AND parameter.highest ELSE false END;
    range constant text := format('from %s to %s', parameter.lowest, parameter.highest);
BEGIN
    CASE parameter.kind
    WHEN 'integer' THEN
        RETURN CASE WHEN NOT in_range OR plain !~ '^[0-9]+$' THEN 'a whole number ' || range END;
    WHEN 'number' THEN
        RETURN CASE WHEN NOT in_range THEN 'a number ' || range END;
    WHEN 'boolean' THEN
        RETURN CASE WHEN shape <> 'boolean' THEN 'true or false' END;
    WHEN 'zone' THEN
        RETURN CASE WHEN NOT reel_core.is_zone(plain) THEN 'a zone such as Europe/Rome, or UTC' END;
    WHEN 'interval', 'optional interval' THEN
        RETURN CASE WHEN NOT reel_core.is_duration(plain)
            THEN 'an interval from 1 second to 1000 years, such as "3 days"' END;
    WHEN 'retention' THEN
        -- A sitting may last a week.
        RETURN CASE WHEN CASE WHEN reel_core.is_duration(plain) THEN plain::interval < '7 days'
            ELSE true END THEN 'an interval of 7 days or more, such as "2 years"' END;
    WHEN 'lifetime' THEN
        RETURN CASE WHEN CASE shape WHEN 'object'
            THEN EXISTS (SELECT FROM jsonb_each_text(given)
                WHERE key <> ALL (reel_core.title_kinds()) OR NOT reel_core.is_duration(value))
            ELSE NOT reel_core.is_duration(plain) END
        THEN 'an interval from 1 second to 1000 years, or one by kind, '
            'such as {"clip": "3 days"}' END;
    WHEN 'kinds' THEN
        RETURN CASE WHEN shape <> 'array' OR NOT given <@ to_jsonb(reel_core.title_kinds())
            THEN 'a list of ' || array_to_string(reel_core.title_kinds(), ', ') END;
    WHEN 'weights' THEN
        IF shape = 'object' AND (
            SELECT bool_or(value > '0') AND bool_and(
                jsonb_typeof(value) = 'number' AND value BETWEEN '-1000' AND '1000' AND key IN (
                    SELECT model FROM reel_core.models
                    WHERE steps <> '{}' AND scorer IS NOT NULL AND value >= '0'
                    UNION ALL
                    SELECT feature FROM reel_core.features
                    WHERE value >= '0' OR or_else IS NOT NULL))
            FROM jsonb_each(CASE WHEN shape = 'object' THEN given END))
        THEN
            RETURN NULL;
        END IF;
        RETURN 'models with weights from 0 to 1000, such as {"item_knn": 1, "trending": 0.5}, '
            'or the ranker''s features, as in reel.auto, from -1000';
    WHEN 'language' THEN
        RETURN CASE WHEN shape <> 'string' OR plain = '' THEN 'a language, such as en or it' END;
    WHEN 'slots' THEN
        IF shape = 'object' AND (
            SELECT count(*) BETWEEN 1 AND 12 AND count(*) = count(DISTINCT value)
                FILTER (WHERE value ~ '^([01][0-9]|2[0-3]):[0-5][0-9]$')
            FROM jsonb_each_text(CASE WHEN shape = 'object' THEN given END))
        THEN
            RETURN NULL;
        END IF;
        RETURN '1 to 12 names with distinct starts, such as {"day": "06:00", "night": "21:00"}';
    END CASE;
END
$$;
