CREATE OR REPLACE FUNCTION reel.export_user(user_id text) RETURNS jsonb
LANGUAGE plpgsql STABLE SET jit = off AS $$
DECLARE
    viewer constant text COLLATE "C" := user_id;
    exported jsonb;
    name text;
    part jsonb;
BEGIN
    PERFORM reel_core.check_id('user_id', viewer);
    exported := jsonb_build_object('user_id', viewer, 'arm', reel.arm(viewer),
        'consent', (SELECT given FROM reel_core.consents
            WHERE user_hash = reel_core.user_hash(viewer)),
        'household',
        (SELECT to_jsonb(h) - 'user_id' FROM reel_core.households h WHERE h.user_id = viewer),
        'ratings', ARRAY(SELECT jsonb_strip_nulls(to_jsonb(r)) FROM reel_core.ratings_of(viewer) r),
        'refusals', ARRAY(
            SELECT record FROM reel_core.refusals
            WHERE kind = 'event' AND EXISTS (
                SELECT FROM jsonb_each_text(CASE WHEN jsonb_typeof(record) = 'object'
                    THEN record END)
                WHERE key ~* '^user.?id$' AND value = viewer)));
    FOREACH name IN ARRAY '{events, preferences, impressions}'::text[] LOOP
        EXECUTE format('SELECT jsonb_agg(jsonb_strip_nulls(to_jsonb(r) - ''user_id'')) '
            'FROM (SELECT * FROM reel.%I WHERE user_id = $1) r', name) INTO part USING viewer;
        exported := exported || jsonb_build_object(name, coalesce(part, '[]'));
    END LOOP;
    -- These know items only by key.
    FOREACH name IN ARRAY '{live_views, summaries, places, dismissals}'::text[] LOOP
        EXECUTE format('SELECT jsonb_agg(jsonb_strip_nulls(to_jsonb(r) || jsonb_build_object('
            '''item_id'', item_id)) - ''{user_id, item_key, title_key, strand, digest}''::text[]) '
            'FROM reel_core.%I r JOIN reel_core.items i ON i.item_key = r.%I WHERE user_id = $1',
            name, CASE name WHEN 'dismissals' THEN 'title_key' ELSE 'item_key' END)
        INTO part USING viewer;
        exported := exported || jsonb_build_object(name, coalesce(part, '[]'));
    END LOOP;
    RETURN exported;
END
$$;
COMMENT ON FUNCTION reel.export_user IS 'All that is stored of a user, as one JSON object.';
