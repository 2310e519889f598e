CREATE OR REPLACE FUNCTION reel_core.is_realtime(model text) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$ SELECT model = 'realtime' $$;

CREATE OR REPLACE FUNCTION reel_core.realtime_params() RETURNS jsonb
LANGUAGE sql STABLE AS $$ SELECT reel_core.params('realtime') $$;

-- All null before the first tick.
CREATE OR REPLACE FUNCTION reel_core.realtime_state() RETURNS reel_core.realtime_state
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT s FROM reel_core.realtime_state s WHERE only_row);
END
$$;

-- Moves the model's clock on. Where the parameters have changed, or the clock has to go back, the
-- model is emptied, to be filled again from the profiles.
CREATE OR REPLACE FUNCTION reel_core.set_clock(at timestamptz, may_rewind boolean) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    skew constant interval := interval '1 minute';
    params jsonb;
    state reel_core.realtime_state;
    kinds text[];
BEGIN
    PERFORM reel_core.lock('profiles');
    params := (SELECT reel_core.params(model) - request_params FROM reel_core.models
        WHERE reel_core.is_realtime(model));
    state := reel_core.realtime_state();
    -- A clock in the future is a mistake, which the next tick mends.
    IF at >= state.clock - skew OR NOT (may_rewind OR state.clock > clock_timestamp() + skew) THEN
        at := greatest(at, state.clock);
        UPDATE reel_core.realtime_state s SET clock = at, ticked_at = clock_timestamp()
        WHERE only_row AND s.built_with = params;
        IF FOUND THEN
            RETURN;
        END IF;
    END IF;

    DELETE FROM reel_core.realtime_state;
    DELETE FROM reel_core.feedback;
    DELETE FROM reel_core.pairs;
    DELETE FROM reel_core.live_items;
    DELETE FROM reel_core.shortlists;
    DELETE FROM reel_core.births;
    kinds := reel_core.list_in(params, 'kinds');
    INSERT INTO reel_core.realtime_state (clock, ticked_at, expired_until, refill_after, built_with,
        kinds, feedback_lifetimes, item_lifetimes, user_lifetimes, half_life, max_history)
    VALUES (at, clock_timestamp(), at,
        CASE WHEN EXISTS (SELECT FROM reel_core.items WHERE kind = ANY (kinds)) THEN '' END,
        params, kinds,
        reel_core.lifetimes(params, 'feedback_lifetime', kinds),
        reel_core.lifetimes(params, 'item_lifetime', kinds),
        reel_core.lifetimes(params, 'user_lifetime', kinds),
        date_part('epoch', (params ->> 'half_life')::interval),
        (params ->> 'max_history')::integer);
END
$$;

-- Reads the next profiles into an emptied model. Returns whether more may be left.
CREATE OR REPLACE FUNCTION reel_core.refill_feedback() RETURNS boolean
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off
SET enable_bitmapscan = off SET enable_sort = off SET work_mem = '64MB' SET jit = off AS $$
DECLARE
    state constant reel_core.realtime_state := reel_core.realtime_state();
    horizon timestamptz;
    last_user text COLLATE "C";
    recent text[];
BEGIN
    IF state.refill_after IS NULL THEN
        RETURN false;
    END IF;
    last_user := reel_core.last_of_next_users(NULL, state.refill_after, 2000);
    IF reel_core.any_ends(state.item_lifetimes) THEN
        PERFORM reel_core.follow_births(state, ARRAY(
            SELECT DISTINCT unnest(item_keys)
            FROM reel_core.profiles_between(state.refill_after, last_user)));
    END IF;
    horizon := reel_core.horizon(state);
    recent := ARRAY(
        SELECT user_id FROM reel_core.profiles_between(state.refill_after, last_user)
        WHERE last_event_at > horizon);
    PERFORM reel_core.revise_feedback(state, ARRAY(
        SELECT (unnest(recent), NULL, NULL)::reel_core.view), true);
    UPDATE reel_core.realtime_state SET refill_after = last_user WHERE only_row;
    RETURN true;
END
$$;
