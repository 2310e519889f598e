-- Takes users out of the profiles and the models. `seen` has their items, whose lives in a model
-- may now start later. The caller holds the profiles lock.
CREATE OR REPLACE FUNCTION reel_core.drop_users(users text[], seen reel_core.user_item[])
RETURNS void LANGUAGE sql AS $$
    SELECT reel_core.announce_leaving(users);
    SELECT reel_core.drop_profiles(users);
    SELECT reel_core.announce(
        'lost_users', seen || ARRAY(SELECT (unnest(users), NULL)::reel_core.user_item));
$$;

-- A user without consent has no profile, and so shapes no model. Returns what is left to rate.
CREATE OR REPLACE FUNCTION reel_core.drop_unconsenting(users text[], touched reel_core.user_item[])
RETURNS reel_core.user_item[] LANGUAGE plpgsql SET enable_sort = on AS $$
DECLARE
    by_default constant boolean := NOT reel_core.requires_opt_in();
    refusing text[];
BEGIN
    SELECT array_agg(DISTINCT id) INTO refusing FROM unnest(users) id
    WHERE (NOT by_default OR EXISTS (SELECT FROM reel_core.consents)) AND NOT coalesce(
        (SELECT given FROM reel_core.consents WHERE user_hash = reel_core.user_hash(id)),
        by_default);
    IF refusing IS NULL THEN
        RETURN touched;
    END IF;
    PERFORM reel_core.drop_users(refusing, ARRAY(
        SELECT t FROM unnest(touched) t WHERE user_id IN (SELECT unnest(refusing)) IS TRUE));
    RETURN ARRAY(SELECT t FROM unnest(touched) t WHERE user_id NOT IN (SELECT unnest(refusing)));
END
$$;

-- Deletes what a user did up to a time, and all that is derived. Only under the profiles lock does
-- that reach the models.
CREATE OR REPLACE FUNCTION reel_core.erase_history(
    viewer text, until timestamptz, holds_profiles boolean, OUT events bigint,
    OUT newest timestamptz
) LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = on AS $$
DECLARE
    keys integer[];
BEGIN
    SELECT * INTO events, newest, keys FROM reel_core.count_events(viewer, until);
    PERFORM reel_core.announce_leaving(ARRAY[viewer]) WHERE holds_profiles;
    PERFORM reel_core.erase_rows(viewer, '{dated, derived}', until);
    DELETE FROM reel_core.refusals WHERE user_ids @> ARRAY[viewer COLLATE "C"];
    DELETE FROM reel_core.source_rows
    WHERE subject = viewer COLLATE "C" AND (at > until) IS NOT TRUE AND load_id = ANY (ARRAY(
        SELECT load_id FROM reel_core.sources WHERE records IN ('events', 'households')));
    PERFORM reel_core.announce('lost_users',
        ARRAY(SELECT (viewer, unnest(array_append(keys, NULL)))::reel_core.user_item))
    WHERE holds_profiles;
END
$$;

-- An erasure misses what a running tick writes, unless it has the profiles lock, and what was
-- committed just before it, unless its snapshot is renewed for each statement. The next tick calls
-- this, and goes on to rate what those users have done since.
CREATE OR REPLACE FUNCTION reel_core.finish_erasures() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    erasure reel_core.unfinished_erasures;
BEGIN
    FOR erasure IN DELETE FROM reel_core.unfinished_erasures RETURNING * LOOP
        PERFORM reel_core.erase_history(erasure.user_id, erasure.forgotten_at, true);
        PERFORM reel_core.queue_history(erasure.user_id);
    END LOOP;
END
$$;

-- Tells the models that these users' stored ratings are about to go. The caller holds the profiles
-- lock.
CREATE OR REPLACE FUNCTION reel_core.announce_leaving(users text[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM reel_core.announce('coming_ratings', ARRAY(
        SELECT jsonb_populate_record(NULL::reel_core.rating,
            jsonb_build_object('user_id', user_id, 'item_key', unnest(item_keys)))
        FROM reel_core.profiles_of(users)));
END
$$;
