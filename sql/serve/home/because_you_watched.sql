-- Titles like the newest favourite that may be named, has no row yet, and has any like it.
CREATE OR REPLACE FUNCTION reel_core.because_you_watched_row(
    asked reel_core.row_request, caller reel_core.caller, gate reel_core.gate
) RETURNS reel_core.filled_row LANGUAGE plpgsql STABLE AS $$
DECLARE
    profile constant reel_core.profiles := caller.profile;
    seed integer;
    seed_name text;
    fitted reel_core.fitted_model;
    personal reel_core.fitted_model[];
    filled reel_core.filled_row;
BEGIN
    FOR seed, seed_name IN
        SELECT key, name
        FROM (
            SELECT key, at, i.*
            FROM (SELECT generate_subscripts(profile.item_keys, 1) AS place,
                      unnest(profile.item_keys) AS key, unnest(profile.rated_at) AS at
                  ORDER BY at DESC NULLS LAST) newest_first,
                LATERAL (SELECT item_id, name FROM reel_core.nameable_items(gate)
                         WHERE item_key = key OFFSET 0) i
            WHERE key <> ALL (asked.seeds) AND reel_core.may_name(caller, profile, place)
            ORDER BY at DESC NULLS LAST FETCH FIRST 5 ROWS WITH TIES) newest
        ORDER BY at DESC NULLS LAST, item_id LIMIT 5
    LOOP
        personal := ARRAY[]::reel_core.fitted_model[];
        FOREACH fitted IN ARRAY reel_core.similar_sources(asked.model, seed, caller, gate) LOOP
            personal := personal || CASE WHEN fitted.is_personal THEN ARRAY[fitted] END;
        END LOOP;
        filled := reel_core.row_from(personal, caller, seed, gate, asked.n);
        EXIT WHEN filled.tiles <> '{}';
    END LOOP;
    RETURN (filled.tiles, replace(replace(asked.title, 'you watched {title}',
        reel_core.what_you_did(profile, seed, '{title}')), '{title}', seed_name), seed);
END
$$;
