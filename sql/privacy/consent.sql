CREATE OR REPLACE FUNCTION reel_core.requires_opt_in() RETURNS boolean
LANGUAGE sql STABLE AS $$ SELECT reel_core.setting('require_opt_in')::boolean $$;

CREATE OR REPLACE FUNCTION reel_core.has_consented(viewer text) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN coalesce(
        (SELECT given FROM reel_core.consents WHERE user_hash = reel_core.user_hash(viewer)),
        NOT reel_core.requires_opt_in());
END
$$;

-- What lists may know of a user. Without consent that is nothing, not even the id.
CREATE OR REPLACE FUNCTION reel_core.serving_profile(viewer text) RETURNS reel_core.profiles
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN CASE WHEN reel_core.has_consented(viewer) THEN reel_core.current_profile(viewer) END;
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
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM reel_core.check_id('user_id', user_id);
    IF given IS NULL THEN
        PERFORM reel_core.reject('given must be true or false', 'False opts the user out.');
    END IF;
    INSERT INTO reel_core.consents (user_hash, given) VALUES (reel_core.user_hash(user_id), given)
    ON CONFLICT (user_hash) DO UPDATE SET given = excluded.given, changed_at = excluded.changed_at;
END
$$;
COMMENT ON FUNCTION reel.set_consent IS
    'Opt a user in or out. Without consent, their events and impressions are not stored, and '
    'their lists are those of a newcomer, within their household''s limits.';
