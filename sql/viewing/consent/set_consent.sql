CREATE OR REPLACE FUNCTION reel_core.requires_opt_in() RETURNS boolean
LANGUAGE sql STABLE AS $$ SELECT reel_core.setting('require_opt_in')::boolean $$;

CREATE OR REPLACE FUNCTION reel_core.consent_of(viewer text) RETURNS TABLE (given boolean)
LANGUAGE sql STABLE AS $$
    SELECT coalesce(
        (SELECT given FROM reel_core.consents WHERE user_hash = reel_core.user_hash(viewer)),
        NOT (SELECT setting::boolean FROM reel_core.setting_of('require_opt_in')))
$$;

CREATE OR REPLACE FUNCTION reel_core.has_consented(viewer text) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT given FROM reel_core.consent_of(viewer));
END
$$;

CREATE OR REPLACE FUNCTION reel_core.check_consent(viewer text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM reel_core.check_id('user_id', viewer);
    IF NOT reel_core.has_consented(viewer) THEN
        PERFORM reel_core.reject(
            'the user has not consented to personalisation, so nothing is stored',
            'See reel.set_consent.');
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION reel.set_consent(user_id text, given boolean) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM reel_core.check_id('user_id', user_id);
    IF given IS NULL THEN
        PERFORM reel_core.reject('given must be true or false', 'False opts the user out.');
    END IF;
    INSERT INTO reel_core.consents AS c (user_hash, given)
    VALUES (reel_core.user_hash(user_id), given)
    ON CONFLICT (user_hash) DO UPDATE SET given = excluded.given, changed_at = excluded.changed_at
    WHERE c.given <> excluded.given;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    PERFORM reel_core.queue_history(user_id);
    -- At once, unless a tick is running. Then the next one sees to it.
    IF NOT given AND reel_core.sees_new_commits() AND reel_core.try_lock('profiles') THEN
        PERFORM reel_core.drop_users(ARRAY[user_id], '{}');
    END IF;
END
$$;
COMMENT ON FUNCTION reel.set_consent IS
    'Opt a user in or out. Without consent, their events and impressions are not stored, their '
    'history shapes no model, and their lists are a newcomer''s, within their household''s limits.';
