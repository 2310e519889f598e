-- Which feedback counts: of each user, the newest max_history views that are living.

-- The listener for ratings. An operator with no items of the covered kinds pays one probe an item.
CREATE OR REPLACE FUNCTION reel_core.follow_ratings(changes reel_core.rating[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    state constant reel_core.realtime_state := reel_core.realtime_state();
    concerned integer[];
    views reel_core.view[];
BEGIN
    IF state.clock IS NULL THEN
        RETURN;  -- the first tick reads all the profiles
    END IF;
    concerned := ARRAY(
        SELECT key FROM (SELECT DISTINCT item_key AS key FROM unnest(changes)) titles
        WHERE (SELECT kind FROM reel_core.items WHERE item_key = key) = ANY (state.kinds)
            OR (SELECT true FROM reel_core.live_items WHERE item_key = key)
            OR reel_core.any_ends(state.user_lifetimes));
    IF concerned <> '{}' THEN
        PERFORM reel_core.follow_births(state, concerned);
        views := ARRAY(
            SELECT (user_id, item_key, CASE WHEN reel_core.is_liked(rating) THEN rated_at END)
                ::reel_core.view
            FROM unnest(changes) WHERE item_key IN (SELECT unnest(concerned)) IS TRUE);
        -- A user who returns brings back feedback that only the profile still has.
        PERFORM reel_core.revise_feedback(state, views, reel_core.any_ends(state.user_lifetimes));
    END IF;
END
$$;

-- Brings the feedback of these views' users up to date. A view with no item only names a user.
CREATE OR REPLACE FUNCTION reel_core.revise_feedback(
    state reel_core.realtime_state, views reel_core.view[], from_profiles boolean
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    deltas constant reel_core.feedback_delta[] :=
        reel_core.feedback_deltas(state, views, from_profiles);
BEGIN
    PERFORM reel_core.write_feedback(deltas);
    PERFORM reel_core.count_deltas(deltas);
    UPDATE reel_core.realtime_state s
    SET (newest_view_at, rescan_credit) = (
        SELECT greatest(s.newest_view_at, max(viewed_at)), s.rescan_credit + count(*)
        FROM unnest(deltas) WHERE sign <> 0)
    WHERE only_row;
    PERFORM reel_core.freshen_shortlists();
END
$$;

CREATE OR REPLACE FUNCTION reel_core.feedback_deltas(
    state reel_core.realtime_state, views reel_core.view[], from_profiles boolean
) RETURNS reel_core.feedback_delta[]
LANGUAGE plpgsql STABLE SET enable_sort = on SET enable_mergejoin = off
SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    RETURN ARRAY(
        WITH users AS MATERIALIZED (
            SELECT DISTINCT user_id FROM unnest(views)
        ), held AS MATERIALIZED (
            SELECT f.*, f.expires_at > state.clock
                AND ((f.user_id, f.item_key) IN (SELECT user_id, item_key FROM unnest(views)
                    WHERE item_key IS NOT NULL)) IS NOT TRUE AS stands
            FROM users u,
                LATERAL (SELECT * FROM reel_core.feedback WHERE user_id = u.user_id OFFSET 0) f
        ), reread AS MATERIALIZED (
            SELECT user_id FROM users WHERE from_profiles
            UNION
            -- A place has come free under the cap, and an older view may take it.
            SELECT user_id FROM held GROUP BY user_id
            HAVING count(*) >= state.max_history AND NOT bool_and(stands)
        ), offered AS MATERIALIZED (
            SELECT user_id, item_key, viewed_at, expires_at FROM held
            WHERE stands AND user_id NOT IN (TABLE reread)
            UNION ALL
            SELECT v.user_id, v.item_key, v.viewed_at, e.expires_at
            FROM unnest(views) v, reel_core.expiry(state, v.item_key, v.viewed_at, v.viewed_at) e
            WHERE v.viewed_at IS NOT NULL AND v.user_id NOT IN (TABLE reread)
            UNION ALL
            SELECT r.user_id, f.* FROM reread r, reel_core.living_views(state,
                (SELECT p FROM reel_core.profiles_of(ARRAY[r.user_id]) p),
                state.max_history) f
        ), over_cap AS (
            SELECT user_id, item_key
            FROM (
                SELECT user_id, item_key, row_number() OVER (
                    PARTITION BY user_id ORDER BY viewed_at DESC,
                        (SELECT item_id FROM reel_core.items WHERE item_key = o.item_key)) AS place
                FROM offered o WHERE user_id IN (
                    SELECT user_id FROM offered GROUP BY user_id
                    HAVING count(*) > state.max_history) IS TRUE) ranked
            WHERE place > state.max_history
        ), wanted AS (
            SELECT * FROM offered o
            WHERE ((user_id, item_key) IN (TABLE over_cap)) IS NOT TRUE
        )
        SELECT (user_id, item_key, viewed_at, expires_at,
            coalesce(h.bucket, reel_core.bucket_of(viewed_at, state.half_life)),
            coalesce(h.weight, reel_core.weight_of(viewed_at, state.half_life)),
            (w.user_id IS NOT NULL)::integer - (h.user_id IS NOT NULL)::integer
        )::reel_core.feedback_delta
        FROM held h FULL JOIN wanted w USING (user_id, item_key, viewed_at, expires_at));
END
$$;

CREATE OR REPLACE FUNCTION reel_core.write_feedback(deltas reel_core.feedback_delta[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM reel_core.feedback WHERE ctid = ANY (ARRAY(
        SELECT (SELECT ctid FROM reel_core.feedback
            WHERE user_id = m.user_id AND item_key = m.item_key)
        FROM unnest(deltas) m WHERE sign < 0));
    INSERT INTO reel_core.feedback (user_id, item_key, viewed_at, expires_at, bucket, weight)
    SELECT user_id, item_key, viewed_at, expires_at, bucket, weight
    FROM unnest(deltas) WHERE sign > 0;
END
$$;

-- Takes out the users whose profiles are gone. The lives of the items they saw may now start later.
CREATE OR REPLACE FUNCTION reel_core.drop_feedback(lost reel_core.user_item[]) RETURNS void
LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    PERFORM reel_core.follow_ratings(ARRAY(
        SELECT (user_id, key, NULL, NULL, NULL, NULL, NULL, NULL, NULL)::reel_core.rating
        FROM (SELECT user_id, item_key AS key FROM reel_core.feedback
              WHERE user_id = ANY (ARRAY(SELECT DISTINCT user_id FROM unnest(lost)))
              UNION SELECT * FROM reel_core.titles_of(lost)) unrated
        WHERE key IS NOT NULL));
END
$$;

-- Takes back the next batch of expired feedback. Returns whether more may be left.
CREATE OR REPLACE FUNCTION reel_core.expire_feedback() RETURNS boolean
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off
SET enable_bitmapscan = off SET enable_sort = off SET work_mem = '64MB' SET jit = off AS $$
DECLARE
    state constant reel_core.realtime_state := reel_core.realtime_state();
    users reel_core.view[];
    reached timestamptz;
BEGIN
    -- The lower bound skips the index's dead entries, which pile up between vacuums.
    SELECT array_agg((user_id, NULL, NULL)::reel_core.view), max(expires_at) INTO users, reached
    FROM (SELECT user_id, expires_at FROM reel_core.feedback
          WHERE expires_at BETWEEN state.expired_until AND state.clock
          ORDER BY expires_at LIMIT 5000) due;
    IF users IS NULL THEN
        RETURN false;
    END IF;
    PERFORM reel_core.revise_feedback(state, users, false);
    UPDATE reel_core.realtime_state
    SET expired_until = CASE WHEN cardinality(users) = 5000 THEN reached ELSE clock END
    WHERE only_row;
    RETURN cardinality(users) = 5000;
END
$$;
