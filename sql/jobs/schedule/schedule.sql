CREATE OR REPLACE PROCEDURE reel.schedule(
    nightly_at time DEFAULT '04:30', cron_connection text DEFAULT NULL,
    by_hand boolean DEFAULT false
) LANGUAGE plpgsql AS $$
DECLARE
    in_cron boolean := true;
BEGIN
    IF nightly_at IS NULL THEN
        PERFORM reel_core.reject('nightly_at must be a time of day in UTC',
            'For example: ''04:30''');
    ELSIF by_hand THEN
        RAISE NOTICE E'As a superuser, run this in pg_cron''s database:\n%',
            reel_core.cron_script_by_hand(nightly_at);
    ELSE
        in_cron := reel_core.tell_cron(nightly_at, cron_connection);
    END IF;
    UPDATE reel_core.schedule
    SET runner = CASE WHEN in_cron THEN 'pg_cron' ELSE 'worker' END,
        nightly_at = date_trunc('minute', $1::interval), set_at = now(), set_by = current_user;
    DELETE FROM reel_core.tasks WHERE task = 'pg_cron';
    IF NOT in_cron THEN
        RAISE NOTICE 'there is no pg_cron to use, so pgreel worker keeps the schedule';
    END IF;
END
$$;
COMMENT ON PROCEDURE reel.schedule IS
    'Have pg_cron tick, refresh each night at this time in UTC, and do the upkeep an hour before. '
    'Without pg_cron, pgreel worker does. It can be called again to change the time.';

CREATE OR REPLACE PROCEDURE reel.unschedule(
    cron_connection text DEFAULT NULL, by_hand boolean DEFAULT false
) LANGUAGE plpgsql AS $$
BEGIN
    IF by_hand THEN
        RAISE NOTICE E'As a superuser, run this in pg_cron''s database:\n%',
            reel_core.cron_script_by_hand(NULL);
    ELSIF (SELECT runner FROM reel_core.schedule) = 'pg_cron' THEN
        PERFORM reel_core.tell_cron(NULL, cron_connection);
    END IF;
    UPDATE reel_core.schedule SET runner = NULL, set_at = now();
END
$$;
COMMENT ON PROCEDURE reel.unschedule IS
    'Remove the jobs of reel.schedule. pgreel worker then only ticks and takes queued jobs.';

CREATE OR REPLACE PROCEDURE reel.run_scheduled(task text)
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM reel_core.check_choice(
        'task', task, '{tick, refresh, upkeep}', 'reel.schedule sets up the calls.');
    CALL reel_core.check_may_commit();
    COMMIT;
    SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
    PERFORM reel_core.note_task('pg_cron');
    IF task = 'tick' THEN
        CALL reel_core.run_task('tick', now(), 'pg_cron');
    ELSIF NOT reel_core.claim_task(task, 'pg_cron') THEN
        RETURN;
    ELSIF task = 'refresh' THEN
        CALL reel.refresh();
    ELSE
        CALL reel.upkeep();
    END IF;
END
$$;
COMMENT ON PROCEDURE reel.run_scheduled IS
    'What the jobs of reel.schedule call: a tick, or the refresh or upkeep if that is due.';
