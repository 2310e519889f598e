CREATE OR REPLACE FUNCTION reel.export_user(user_id text) RETURNS jsonb
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    viewer constant text COLLATE "C" := user_id;
    exported jsonb;
    household reel_core.households;
    name text;
    query text;
    stored record;
    records jsonb[];
BEGIN
    PERFORM reel_core.check_id('user_id', viewer);
    household := reel_core.household_of(viewer);
    exported := jsonb_build_object('user_id', viewer, 'arm', reel.arm(viewer),
        'consent', (SELECT given FROM reel_core.consents
            WHERE user_hash = reel_core.user_hash(viewer)),
        'household', CASE WHEN NOT household IS NULL THEN to_jsonb(household) - 'user_id' END,
        'refusals', ARRAY(
            SELECT record FROM reel_core.refusals
            WHERE user_ids @> ARRAY[viewer] AND EXISTS (
                SELECT FROM jsonb_each_text(CASE WHEN jsonb_typeof(record) = 'object'
                    THEN record END)
                WHERE key ~* '^user.?id$' AND value = viewer)));
    FOR name, query IN
        VALUES ('ratings', 'SELECT * FROM reel_core.ratings_of($1)')
        UNION ALL
        SELECT shown, format('SELECT * FROM reel.%I WHERE user_id = $1', shown)
        FROM unnest('{events, preferences, impressions}'::text[]) shown
        UNION ALL
        -- These know items only by key.
        SELECT own, format('SELECT r.*, item_id FROM reel_core.%I r '
            'JOIN reel_core.items i ON i.item_key = r.%I WHERE user_id = $1',
            own, CASE own WHEN 'dismissals' THEN 'title_key' ELSE 'item_key' END)
        FROM unnest('{live_views, summaries, places, dismissals}'::text[]) own
    LOOP
        records := ARRAY[]::jsonb[];
        -- Row by row, since a store may lose the names of a whole row's columns.
        FOR stored IN EXECUTE query USING viewer LOOP
            records := records || (jsonb_strip_nulls(to_jsonb(stored))
                - '{user_id, item_key, title_key, show_hash, digest}'::text[]);
        END LOOP;
        exported := exported || jsonb_build_object(name, records);
    END LOOP;
    RETURN exported;
END
$$;
COMMENT ON FUNCTION reel.export_user IS 'All that is stored of a user, as one JSON object.';
