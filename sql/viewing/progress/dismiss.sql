CREATE OR REPLACE FUNCTION reel.dismiss(user_id text, item_id text, at timestamptz DEFAULT now())
RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM reel_core.lock_users(ARRAY[user_id]);
    PERFORM reel_core.check_consent(user_id), reel_core.check_time(at);
    PERFORM reel_core.write_dismissal(user_id, (reel_core.known_item(item_id)).title_key, at);
END
$$;
COMMENT ON FUNCTION reel.dismiss IS
    'Take a film, or an episode''s series, out of continue watching until it is played after `at`.';
