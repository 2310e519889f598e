-- The one writer of profiles. It derives what is pending for the next users after `after_user`
-- (null starts a pass), and returns the last of them, or null at the end of the pass.
CREATE OR REPLACE FUNCTION reel_core.update_profiles(after_user text) RETURNS text
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off
SET enable_bitmapscan = off SET enable_sort = off SET work_mem = '64MB' SET jit = off AS $$
DECLARE
    taken record;
    clock reel_core.slot_clock;
    touched reel_core.user_item[];
    carried reel_core.checkpoints[] := ARRAY[]::reel_core.checkpoints[];
    changes reel_core.rating[];
BEGIN
    PERFORM reel_core.lock('profiles');
    -- First, also since only locking a table shows the routines that were replaced meanwhile.
    PERFORM reel_core.finish_erasures();
    IF after_user IS NULL THEN
        PERFORM reel_core.queue_stale_items();
        PERFORM reel_core.queue_stale_spans();
    END IF;
    taken := reel_core.take_pending(coalesce(after_user, ''));
    IF taken.last_user IS NULL THEN
        RETURN NULL;
    END IF;
    clock := reel_core.slot_clock();
    touched := taken.touched;
    IF taken.spans <> '{}' THEN
        touched := touched || reel_core.write_live_views(reel_core.live_changes(taken.spans));
    END IF;
    touched := reel_core.drop_unconsenting(taken.users, touched);
    IF taken.heartbeats <> '{}' THEN
        SELECT * INTO touched, carried FROM reel_core.carry_on(touched, taken.heartbeats);
    END IF;
    changes := ARRAY(
        SELECT r FROM reel_core.derive_ratings(touched, 'infinity', clock, '{}', carried) r);
    PERFORM reel_core.announce('coming_ratings', changes);
    PERFORM reel_core.write_profiles(changes);
    PERFORM reel_core.announce('ratings', changes);
    PERFORM reel_core.keep_checkpoints(touched, taken.heartbeats, carried, clock);
    RETURN taken.last_user;
END
$$;
