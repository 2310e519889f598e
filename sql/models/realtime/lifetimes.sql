-- A lifetime parameter as seconds for each of the kinds. None is infinite.
CREATE OR REPLACE FUNCTION reel_core.lifetimes(params jsonb, wanted text, kinds text[])
RETURNS float8[] LANGUAGE sql STABLE AS $$
    SELECT ARRAY(
        SELECT coalesce(date_part('epoch', (CASE jsonb_typeof(params -> wanted) WHEN 'object'
            THEN coalesce(params -> wanted -> listed.kind, default_value)
            ELSE params -> wanted END #>> '{}')::interval), 'Infinity')
        FROM unnest(kinds) WITH ORDINALITY AS listed (kind, place), reel_core.parameters
        WHERE reel_core.is_realtime(scope) AND name = wanted ORDER BY place)
$$;

CREATE OR REPLACE FUNCTION reel_core.any_ends(lifetimes float8[]) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$ SELECT 'Infinity' > ANY (lifetimes) $$;

CREATE OR REPLACE FUNCTION reel_core.life_end(start timestamptz, seconds float8) RETURNS timestamptz
LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN seconds < 'Infinity' THEN start + make_interval(secs => seconds)
        ELSE 'infinity' END
$$;

-- When a view stops counting: at the end of its own life, its item's, or its user's. There is no
-- row if that has passed, or the item is not covered.
CREATE OR REPLACE FUNCTION reel_core.expiry(
    state reel_core.realtime_state, viewed integer, viewed_at timestamptz, user_seen_at timestamptz
) RETURNS TABLE (expires_at timestamptz, item_id text) LANGUAGE sql STABLE AS $$
    SELECT *
    FROM (
        SELECT least(
            reel_core.life_end(viewed_at, state.feedback_lifetimes[kind]),
            reel_core.life_end(user_seen_at, state.user_lifetimes[kind]),
            CASE WHEN state.item_lifetimes[kind] < 'Infinity' THEN reel_core.life_end(
                (SELECT born_at FROM reel_core.births WHERE item_key = viewed),
                state.item_lifetimes[kind]) END) AS expires_at, item_id
        FROM (SELECT array_position(state.kinds, kind) AS kind, item_id FROM reel_core.items
              WHERE item_key = viewed OFFSET 0) item
        WHERE kind IS NOT NULL OFFSET 0) ends
    WHERE expires_at > state.clock
$$;

-- No view as old as this is living.
CREATE OR REPLACE FUNCTION reel_core.horizon(state reel_core.realtime_state) RETURNS timestamptz
LANGUAGE plpgsql STABLE AS $$
DECLARE
    longest float8 := 0;
    seconds float8;
BEGIN
    FOREACH seconds IN ARRAY coalesce(state.feedback_lifetimes, '{}') LOOP
        longest := greatest(longest, seconds);
    END LOOP;
    RETURN CASE WHEN longest < 'Infinity' THEN state.clock - make_interval(secs => longest)
        ELSE '-infinity' END;
END
$$;

-- A profile's newest living views.
CREATE OR REPLACE FUNCTION reel_core.living_views(
    state reel_core.realtime_state, profile reel_core.profiles, most integer
) RETURNS TABLE (item_key integer, viewed_at timestamptz, expires_at timestamptz)
LANGUAGE plpgsql STABLE ROWS 10 SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    horizon constant timestamptz := reel_core.horizon(state);
    seen_at constant timestamptz := CASE WHEN reel_core.any_ends(state.user_lifetimes)
        THEN (SELECT max(at) FROM unnest(profile.rated_at) at) END;
BEGIN
    RETURN QUERY
    SELECT key, at, ends
    FROM (
        SELECT key, at, e.expires_at AS ends, e.item_id
        FROM (SELECT * FROM (SELECT unnest(profile.item_keys) AS key,
                  unnest(profile.ratings) AS rating, unnest(profile.rated_at) AS at) rated
              WHERE reel_core.is_liked(rating) AND at > horizon ORDER BY at DESC) newest_first,
            reel_core.expiry(state, key, at, seen_at) e
        ORDER BY at DESC FETCH FIRST (most) ROWS WITH TIES) newest
    ORDER BY at DESC, item_id LIMIT most;
END
$$;

-- An item's life starts when it becomes available, else at its first event. Where that has moved,
-- its viewers' feedback is queued to be worked out again.
CREATE OR REPLACE FUNCTION reel_core.follow_births(
    state reel_core.realtime_state, titles integer[]
) RETURNS void LANGUAGE plpgsql SET enable_hashjoin = off SET enable_mergejoin = off AS $$
BEGIN
    IF NOT reel_core.any_ends(state.item_lifetimes) THEN
        RETURN;
    END IF;
    WITH found AS MATERIALIZED (
        SELECT i.item_key, coalesce(i.available_from, (
                SELECT min(reel_core.first_event_at(member.item_key))
                FROM reel_core.items member WHERE member.title_key = i.item_key)) AS born_at,
            (SELECT ARRAY[born_at] FROM reel_core.births b WHERE b.item_key = i.item_key) AS known
        FROM reel_core.items i
        WHERE i.item_key = ANY (titles)
            AND state.item_lifetimes[array_position(state.kinds, i.kind)] < 'Infinity'
    ), written AS (
        INSERT INTO reel_core.births
        SELECT item_key, born_at FROM found WHERE known IS DISTINCT FROM ARRAY[born_at]
        ON CONFLICT (item_key) DO UPDATE SET born_at = excluded.born_at
    )
    INSERT INTO reel_core.stale_items (item_key, old_title_key)
    SELECT member.item_key, member.title_key
    FROM found JOIN reel_core.items member ON member.title_key = found.item_key
    WHERE known <> ARRAY[born_at];
END
$$;
