-- Terms and tags that were put in lower case in another way. Any such has a letter beyond ASCII.
CREATE OR REPLACE PROCEDURE reel_core.rebuild_names()
LANGUAGE plpgsql AS $$
DECLARE
    stated reel_core.preferences[];
BEGIN
    PERFORM reel_core.index_content(array_agg(item_key)) FROM reel_core.item_terms
    WHERE terms::text ~ '[^ -~]' GROUP BY item_key / 2000;
    UPDATE reel_core.rules SET tag = 'genre:' || reel_core.lower_case(given ->> 'genre')
    WHERE given ? 'genre';
    WITH taken AS (DELETE FROM reel_core.preferences WHERE term ~ '[^ -~]' RETURNING *)
    SELECT ARRAY(
        SELECT (user_id, field, value, reel_core.name_term(left(field, -1), value), stated_at)
            ::reel_core.preferences
        FROM taken)
    INTO stated;
    INSERT INTO reel_core.preferences SELECT * FROM unnest(stated) ON CONFLICT DO NOTHING;
END
$$;

-- Works out again what migrations have marked as outdated. They cannot do that themselves, since
-- they run before the routines are in place, and stay as they are while those change.
CREATE OR REPLACE PROCEDURE reel_core.rebuild_outdated()
LANGUAGE plpgsql AS $$
DECLARE
    outdated text;
BEGIN
    FOR outdated IN DELETE FROM reel_core.rebuilds RETURNING name LOOP
        CASE outdated
        WHEN 'limits' THEN
            PERFORM reel_core.settle_many(ARRAY(SELECT item_key FROM reel_core.items));
        WHEN 'names' THEN
            CALL reel_core.rebuild_names();
        WHEN 'ratings' THEN
            PERFORM reel_core.queue_all_ratings();
        WHEN 'refusals' THEN
            UPDATE reel_core.refusals SET user_ids = reel_core.user_ids_in(record)
            WHERE kind = 'event';
        WHEN 'views of shards' THEN  -- in use until the views were replaced
            DROP VIEW IF EXISTS reel_core.current_profiles_on_shards;
            DROP FUNCTION IF EXISTS reel_pseudonymous.events, reel_pseudonymous.ratings,
                reel_pseudonymous.impressions, reel_pseudonymous.long_tail,
                reel_pseudonymous.profile_lengths;
        END CASE;
    END LOOP;
END
$$;
