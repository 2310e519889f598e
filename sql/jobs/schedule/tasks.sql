-- Ticks come several times a second, so a note that is seconds old is left as it is.
CREATE OR REPLACE FUNCTION reel_core.note_task(name text) RETURNS void
LANGUAGE sql AS $$
    INSERT INTO reel_core.tasks (task, began_at)
    SELECT name, clock_timestamp() WHERE NOT EXISTS (
        SELECT FROM reel_core.tasks
        WHERE task = name AND began_at > greatest(now() - interval '10 seconds', failed_at))
    ON CONFLICT (task) DO UPDATE SET began_at = excluded.began_at
$$;

-- A thin loop that commits each batch of a task. A failure is recorded, committed, then raised.
-- A sync is only its `round` of the attached tables. A tick begins with one, and goes round again
-- each quarter of a second.
CREATE OR REPLACE PROCEDURE reel_core.run_task(
    name text, at timestamptz, runner text, round reel_core.source_round DEFAULT NULL
) LANGUAGE plpgsql AS $$
DECLARE
    -- A tick of now that has waited for another is late; it does not ask for the past.
    may_rewind constant boolean := at <> now();
    progress reel_core.task_progress;
    reached reel_core.task_progress;
    is_reading boolean;
    next_round_at timestamptz := '-infinity'::timestamptz;
    timeout_at timestamptz;
    code text;
    message text;
    hint text;
BEGIN
    IF (at BETWEEN '1000-01-01Z' AND '9999-01-01Z') IS NOT TRUE THEN
        PERFORM reel_core.reject('at must be a time in the years 1000 to 9998',
            'Leave it out to mean now.');
    END IF;
    PERFORM reel_core.wait_out_timeout() WHERE name <> 'tick';  -- the next tick is seconds away
    CALL reel_core.check_may_commit();
    LOOP
        COMMIT;
        SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
        -- Work that a crash loses is done again, so it need not wait for the disk. It must
        -- where a crash could lose half of a commit.
        IF reel_core.is_store_atomic() THEN
            SET LOCAL synchronous_commit = off;
        END IF;
        timeout_at := reel_core.coming_timeout();
        BEGIN
            PERFORM reel_core.lift_timeouts();
            PERFORM reel_core.note_task(runner) WHERE runner IS NOT NULL;  -- however long it takes
            IF name = 'tick' AND round.waiting[1] IS NULL AND clock_timestamp() > next_round_at THEN
                round := reel_core.round_of_tick();
            END IF;
            is_reading := round.waiting[1] IS NOT NULL;
            IF is_reading THEN
                round := reel_core.round_step(round);
                next_round_at := clock_timestamp() + interval '0.25 seconds';
            ELSIF name = 'tick' THEN
                PERFORM reel_core.set_clock(at, may_rewind) WHERE progress.after_user IS NULL;
                reached.after_user := reel_core.tick_step(NULL, progress.after_user);
            ELSIF name = 'upkeep' THEN
                reached := reel_core.upkeep_step(at, progress);
                PERFORM reel_core.wait_out_timeout();
            END IF;
        EXCEPTION WHEN OTHERS OR query_canceled THEN
            GET STACKED DIAGNOSTICS code = RETURNED_SQLSTATE, message = MESSAGE_TEXT,
                hint = PG_EXCEPTION_HINT;
        END;
        IF reel_core.is_timeout(code, timeout_at) THEN
            code := NULL;
        ELSE
            progress := reached;
            EXIT WHEN (progress IS NULL AND NOT is_reading) OR code IS NOT NULL;
        END IF;
    END LOOP;
    PERFORM reel_core.note_task(name);
    IF code IS NOT NULL THEN
        UPDATE reel_core.tasks SET failed_at = clock_timestamp(), error = message WHERE task = name;
        COMMIT;
        RAISE EXCEPTION USING ERRCODE = code, MESSAGE = message,
            HINT = coalesce(nullif(hint, ''), 'Nothing is lost; the next call goes on from here.');
    END IF;
END
$$;

-- When a nightly task was last due.
CREATE OR REPLACE FUNCTION reel_core.last_due(schedule reel_core.schedule, name text)
RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT date_bin('24 hours', now(), timestamptz '2000-01-01Z' + schedule.nightly_at
        - CASE name WHEN 'upkeep' THEN interval '1 hour' ELSE interval '0' END)
$$;

-- Whether a nightly task is due, and this runner's to do. Only one caller is told so.
CREATE OR REPLACE FUNCTION reel_core.claim_task(name text, claimant text) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO reel_core.tasks AS t (task, began_at)
    SELECT name, now() FROM reel_core.schedule s
    WHERE runner = claimant AND reel_core.last_due(s, name)
        > greatest(set_at, (SELECT began_at FROM reel_core.tasks WHERE task = name))
    ON CONFLICT (task) DO UPDATE SET began_at = excluded.began_at
    WHERE t.began_at < excluded.began_at - interval '30 seconds';
    RETURN FOUND;
END
$$;

-- Gives one worker the nightly task that is due. A refresh becomes a job, which waits for its lane,
-- and is taken again if its worker is killed.
CREATE OR REPLACE FUNCTION reel_core.claim_due_task() RETURNS text
LANGUAGE plpgsql AS $$
BEGIN
    IF reel_core.claim_task('upkeep', 'worker') THEN
        RETURN 'upkeep';
    ELSIF NOT reel_core.claim_task('refresh', 'worker') THEN
        RETURN NULL;
    END IF;
    PERFORM reel_core.drop_jobs_like(('refresh', '{auto}', NULL, NULL)::reel_core.request);
    INSERT INTO reel_core.jobs (request, needs, queued_by)
    VALUES (('refresh', '{auto}', now(), '{"whole": true}'), 'the nightly refresh', 0);
    RETURN 'refresh';
END
$$;
