CREATE OR REPLACE PROCEDURE reel.tick(at timestamptz DEFAULT now())
LANGUAGE plpgsql AS $$
BEGIN
    CALL reel_core.run_task('tick', at, NULL);
END
$$;
COMMENT ON PROCEDURE reel.tick IS
    'Turn the events that have arrived into ratings, and take out of the realtime model what has '
    'expired by `at`. For up to two seconds it then stores changed households'' lists again. It '
    'commits after each batch, so call it outside a transaction. Several may run at once.';

-- One batch of a tick, or of a run's first step. It resumes after a user while profiles are being
-- updated, and at '' afterwards.
CREATE OR REPLACE FUNCTION reel_core.tick_step(this_run integer, resume_after text) RETURNS text
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM reel_core.lock('profiles');
    IF resume_after IS NULL AND this_run IS NOT NULL THEN
        PERFORM reel_core.set_clock(least((request).as_of, now()), false)
        FROM reel_core.runs WHERE run_id = this_run AND lane = 'refresh';
    END IF;
    IF resume_after IS DISTINCT FROM '' THEN
        resume_after := reel_core.update_profiles(resume_after);
    END IF;
    IF resume_after <> '' THEN
        RETURN resume_after;
    ELSIF reel_core.refill_feedback() OR reel_core.expire_feedback() THEN
        RETURN '';
    ELSIF reel_core.any_ends((reel_core.realtime_state()).item_lifetimes)
        AND EXISTS (SELECT FROM reel_core.stale_items)
    THEN
        RETURN coalesce(reel_core.update_profiles(NULL), '');  -- an item's birth has changed
    ELSIF this_run IS NULL AND reel_core.store_stale_lists()
        AND clock_timestamp() < statement_timestamp() + interval '2 seconds'
        AND NOT reel_core.is_anything_pending()
    THEN
        RETURN '';
    END IF;
    RETURN NULL;
END
$$;
