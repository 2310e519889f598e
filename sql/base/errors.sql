CREATE OR REPLACE FUNCTION reel_core.reject(message text, hint text) RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RAISE EXCEPTION USING ERRCODE = 'invalid_parameter_value', MESSAGE = message, HINT = hint;
END
$$;

-- A user's value, short enough for a message.
CREATE OR REPLACE FUNCTION reel_core.quoted(value text) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT coalesce(
        to_jsonb(CASE WHEN length(value) > 60 THEN left(value, 57) || '...' ELSE value END)::text,
        'null')
$$;

-- Raises unless `given` is a JSON object whose keys are all known.
CREATE OR REPLACE FUNCTION reel_core.check_keys(given jsonb, known text[], what text)
RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF jsonb_typeof(given) IS DISTINCT FROM 'object' THEN
        PERFORM reel_core.reject(
            format('expected a JSON object with %ss, not %s', what, reel_core.quoted(given::text)),
            format('Known %ss: %s.', what, array_to_string(known, ', ')));
    ELSIF given - known <> '{}' THEN
        PERFORM reel_core.reject(
            format('unknown %s %s; known: %s', what,
                reel_core.quoted((SELECT min(key) FROM jsonb_object_keys(given - known) AS key)),
                coalesce(nullif(array_to_string(known, ', '), ''), 'none')),
            'Check the spelling.');
    END IF;
    RETURN given;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.check_choice(what text, given text, known text[], hint text)
RETURNS void LANGUAGE sql STABLE AS $$
    SELECT reel_core.reject(format('unknown %s %s; known: %s',
        what, reel_core.quoted(given), array_to_string(known, ', ')), hint)
    WHERE (given = ANY (known)) IS NOT TRUE
$$;
