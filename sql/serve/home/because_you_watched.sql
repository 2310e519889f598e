-- Titles like the newest favourite that may be named, has no row yet, and has any like it.
CREATE OR REPLACE FUNCTION reel_core.because_you_watched_row(
    asked reel_core.row_request, profile reel_core.profiles, gate reel_core.gate
) RETURNS reel_core.filled_row LANGUAGE plpgsql STABLE AS $$
DECLARE
    nameable constant reel_core.profiles := reel_core.nameable_ratings(profile, gate.at);
    seed integer;
    seed_name text;
    filled reel_core.filled_row;
BEGIN
    FOR seed, seed_name IN
        SELECT key, name
        FROM (
            SELECT key, at, i.*
            FROM (SELECT unnest(nameable.item_keys) AS key, unnest(nameable.rated_at) AS at
                  ORDER BY at DESC NULLS LAST) newest_first,
                LATERAL (SELECT item_id, name FROM reel_core.nameable_items(gate)
                         WHERE item_key = key OFFSET 0) i
            WHERE key <> ALL (asked.seeds)
            ORDER BY at DESC NULLS LAST FETCH FIRST 5 ROWS WITH TIES) newest
        ORDER BY at DESC NULLS LAST, item_id LIMIT 5
    LOOP
        filled := reel_core.row_from(ARRAY(
            SELECT fitted FROM unnest(reel_core.similar_sources(asked.model, seed, gate)) fitted
            WHERE is_personal), profile, seed, gate, asked.n);
        EXIT WHEN filled.tiles <> '{}';
    END LOOP;
    RETURN (filled.tiles, replace(replace(asked.title, 'you watched {title}',
        reel_core.what_you_did(nameable, seed, '{title}')), '{title}', seed_name), seed);
END
$$;
