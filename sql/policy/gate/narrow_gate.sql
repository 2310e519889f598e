CREATE OR REPLACE FUNCTION reel_core.context_keys() RETURNS text[]
LANGUAGE sql IMMUTABLE AS $$
    SELECT ARRAY['max_age', 'genres', 'kinds', 'packages', 'catalog', 'exclude']
$$;

-- Returns the context.
CREATE OR REPLACE FUNCTION reel_core.check_request(
    n integer, at timestamptz, context jsonb, known_keys text[]
) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF (n BETWEEN 1 AND 1000) IS NOT TRUE THEN
        PERFORM reel_core.reject(
            format('n must be from 1 to 1000, not %s', coalesce(n::text, 'null')),
            'For more, ask again with the items so far in the context''s exclude.');
    ELSIF isfinite(at) IS NOT TRUE THEN
        PERFORM reel_core.check_time(at);
    END IF;
    RETURN reel_core.check_keys(context, known_keys, 'context key');
END
$$;

-- What stays hidden in the rows where watched titles are welcome.
CREATE OR REPLACE FUNCTION reel_core.disliked(profile reel_core.profiles) RETURNS integer[]
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT key
        FROM (SELECT unnest(profile.item_keys) AS key, unnest(profile.ratings) AS rating) r
        WHERE reel_core.is_disliked(rating));
END
$$;

-- What the catalogue and the rules add to every gate at this time.
CREATE OR REPLACE FUNCTION reel_core.common_limits(at timestamptz)
RETURNS TABLE (blocked text[], has_rules boolean, catalogued_only boolean)
LANGUAGE sql STABLE AS $$
    SELECT array_agg(tag) FILTER (WHERE action = 'block'), bool_or(action <> 'block') IS TRUE,
        EXISTS (SELECT FROM reel_core.items WHERE catalogued)
    FROM reel_core.active_rules(at)
$$;

-- A household's gate under a request's context, which can narrow its limits, never widen them.
CREATE OR REPLACE FUNCTION reel_core.narrow_gate(INOUT gate reel_core.gate, context jsonb)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    packages constant text[] := reel_core.list_in(context, 'packages');
    genres constant text[] := reel_core.list_in(context, 'genres');
    excluded constant text[] := reel_core.list_in(context, 'exclude');
BEGIN
    gate.max_age := least(gate.max_age, reel_core.age_in(context));
    IF packages IS NOT NULL AND gate.packages IS NOT NULL THEN
        gate.packages := ARRAY(SELECT unnest(packages) INTERSECT SELECT unnest(gate.packages));
    ELSE
        gate.packages := coalesce(packages, gate.packages);
    END IF;
    gate.catalog := reel_core.text_in(context, 'catalog');
    IF genres <> '{}' THEN
        gate.genres := ARRAY(SELECT reel_core.lower_case(unnest(genres)));
    END IF;
    gate.kinds := nullif(reel_core.list_in(context, 'kinds'), '{}');
    IF NOT gate.kinds <@ reel_core.item_kinds() THEN
        PERFORM reel_core.reject(
            format('unknown kind in %s; known: %s',
                reel_core.quoted(array_to_string(gate.kinds, ', ')),
                array_to_string(reel_core.item_kinds(), ', ')),
            'Check the spelling.');
    END IF;
    IF excluded <> '{}' THEN
        gate.hidden := gate.hidden
            || ARRAY(SELECT title_key FROM reel_core.items WHERE item_id = ANY (excluded));
    END IF;
END
$$;
