CREATE OR REPLACE PROCEDURE reel.upkeep(at timestamptz DEFAULT now())
LANGUAGE plpgsql AS $$
BEGIN
    CALL reel_core.run_task('upkeep', least(at, now()), NULL);
END
$$;
COMMENT ON PROCEDURE reel.upkeep IS
    'Trim the events and impressions that are past their retention at this time, if one is set, '
    'and what nothing needs any more. It commits as it goes, so call it outside a transaction.';

-- One batch of the upkeep. Returns where to go on, or null at the end.
CREATE OR REPLACE FUNCTION reel_core.upkeep_step(at timestamptz, progress reel_core.task_progress)
RETURNS reel_core.task_progress LANGUAGE plpgsql AS $$
DECLARE
    horizon constant timestamptz := at - reel_core.setting('event_retention')::interval;
BEGIN
    CASE coalesce(progress.phase, CASE WHEN horizon IS NULL THEN 'impressions' ELSE 'writers' END)
    WHEN 'writers' THEN  -- waits for open ones, for half an hour
        BEGIN
            PERFORM reel_core.refuse_events_before(horizon) WHERE horizon IS NOT NULL;
            progress.phase := CASE WHEN horizon IS NULL THEN 'impressions' ELSE 'profiles' END;
        EXCEPTION WHEN lock_not_available THEN
            progress := ('writers', NULL, coalesce(progress.tries, 0) + 1);
            IF progress.tries > 60 THEN
                RAISE;
            END IF;
            PERFORM pg_sleep(least(30, 2 ^ (progress.tries - 1)));
        END;
    WHEN 'profiles' THEN  -- old live events must be cut into programmes before they go
        progress.after_user := reel_core.update_profiles(progress.after_user);
        progress.phase := CASE WHEN progress.after_user <> '' THEN 'profiles' ELSE 'events' END;
    WHEN 'events' THEN
        progress.after_user := reel_core.trim_events(progress.after_user);
        progress.phase := CASE WHEN progress.after_user <> '' THEN 'events' ELSE 'impressions' END;
    WHEN 'impressions' THEN
        progress.phase :=
            CASE WHEN reel_core.trim_impressions(at) THEN 'impressions' ELSE 'leftovers' END;
    WHEN 'leftovers' THEN
        PERFORM reel_core.trim_leftovers(at);
        RETURN NULL;
    END CASE;
    RETURN progress;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.trim_leftovers(at timestamptz) RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET jit = off AS $$
DECLARE
    horizon constant timestamptz := (SELECT trimmed_before FROM reel_core.retention);
BEGIN
    DELETE FROM reel_core.lost_impressions WHERE noted_at < at - interval '30 days';
    DELETE FROM reel_core.refusals
    WHERE refused_at < horizon OR (record IS NULL AND refused_at < at - interval '7 days');
    DELETE FROM reel_core.airings WHERE ends_at < horizon - interval '2 days';
    PERFORM reel_core.trim_guide(at - reel_core.setting('guide_retention')::interval);
    DELETE FROM reel_core.checkpoints WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM reel_core.checkpoints WHERE used_at < at - interval '30 days'
        FOR UPDATE SKIP LOCKED));
    PERFORM reel_core.drop_unused_items();
END
$$;

-- Deletes the old airings of programmes that only the guide knows, and nobody has watched. The
-- guide of a past year gets the same time to meet its viewing.
CREATE OR REPLACE FUNCTION reel_core.trim_guide(horizon timestamptz) RETURNS void
LANGUAGE plpgsql STRICT AS $$
DECLARE
    old_programmes constant integer[] := ARRAY(
        SELECT i.item_key
        FROM reel_core.items i JOIN reel_core.items title ON title.item_key = i.title_key
        WHERE i.guide_only AND title.guide_only AND i.created_at < horizon AND EXISTS (
            SELECT FROM reel_core.airings a WHERE a.item_key = i.item_key AND ends_at < horizon));
BEGIN
    DELETE FROM reel_core.airings WHERE ends_at < horizon AND item_key IN (
        SELECT unnest(old_programmes) EXCEPT SELECT reel_core.watched_among(old_programmes));
END
$$;
