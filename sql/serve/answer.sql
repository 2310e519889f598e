-- A list for the API in one call, whose plans are kept: the key's scope, and if that may read, the
-- list as JSON and the note to log beside it.
CREATE OR REPLACE FUNCTION reel_core.answer(
    key_digest bytea, reading_scopes text[], route text, viewer text, item text, n integer,
    model text, at timestamptz, context jsonb
) RETURNS text[]
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    scope constant text := reel_core.key_scope(key_digest);
    made record;
    body json;
BEGIN
    IF (scope = ANY (reading_scopes)) IS NOT TRUE THEN
        RETURN ARRAY[scope, NULL, NULL];
    END IF;
    at := coalesce(at, now());
    CASE route
    WHEN 'recommendations' THEN
        made := reel_core.recommendations(viewer COLLATE "C", n, model, at, context);
        RETURN ARRAY[scope, array_to_json(made.listed)::text,
            reel_core.note_of(model, made.arm, made.versions)::text];
    WHEN 'similar' THEN
        body := array_to_json(ARRAY(SELECT r FROM reel.similar_items(
            item, n, model, at, context || jsonb_build_object('user_id', viewer)) r));
    WHEN 'whats_on' THEN
        body := array_to_json(ARRAY(SELECT r FROM reel.whats_on(viewer, n, at, context) r));
    WHEN 'continue_watching' THEN
        body := array_to_json(ARRAY(SELECT r
            FROM reel.continue_watching(viewer, n, at, context) r));
    ELSE
        SELECT coalesce(json_agg(json_build_object(
            'row_name', row_name, 'title', row_title, 'items', items) ORDER BY row_rank), '[]')
        INTO body
        FROM (
            SELECT row_name, row_title, row_rank, jsonb_agg(
                to_jsonb(r) - '{row_name, row_title, row_rank}'::text[] ORDER BY rank) AS items
            FROM reel.home(viewer, n, at, context) r GROUP BY 1, 2, 3) screen_rows;
    END CASE;
    RETURN ARRAY[scope, body::text, reel_core.serving_note(viewer, model)::text];
END
$$;
