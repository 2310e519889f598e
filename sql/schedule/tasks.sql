-- Ticks come several times a second, so a note that is seconds old is left as it is.
CREATE OR REPLACE FUNCTION reel_core.note_task(name text) RETURNS void
LANGUAGE sql AS $$
    INSERT INTO reel_core.tasks (task, began_at)
    SELECT name, clock_timestamp() WHERE NOT EXISTS (
        SELECT FROM reel_core.tasks
        WHERE task = name AND began_at > greatest(now() - interval '10 seconds', failed_at))
    ON CONFLICT (task) DO UPDATE SET began_at = excluded.began_at
$$;

-- A thin loop that commits each part of a task. A failure is recorded, committed, then raised.
CREATE OR REPLACE PROCEDURE reel_core.run_task(name text, at timestamptz)
LANGUAGE plpgsql AS $$
DECLARE
    -- A tick of now that has waited for another is late; it does not ask for the past.
    may_rewind constant boolean := at <> now();
    resume_after text;
    code text;
    message text;
    hint text;
BEGIN
    IF (at BETWEEN '1000-01-01Z' AND '9999-01-01Z') IS NOT TRUE THEN
        PERFORM reel_core.reject('at must be a time in the years 1000 to 9998',
            'Leave it out to mean now.');
    END IF;
    CALL reel_core.check_may_commit();
    LOOP
        COMMIT;
        SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
        -- Work that a crash loses is done again, so it need not wait for the disk. With
        -- shards it must, or a crash could lose the coordinator's half alone.
        IF NOT reel_core.is_distributed() THEN
            SET LOCAL synchronous_commit = off;
        END IF;
        BEGIN
            IF name = 'tick' AND resume_after IS NULL THEN
                PERFORM reel_core.set_clock(at, may_rewind);
            END IF;
            resume_after := CASE name WHEN 'tick' THEN reel_core.tick_step(NULL, resume_after)
                ELSE reel_core.upkeep_step(at, resume_after) END;
        EXCEPTION WHEN OTHERS OR query_canceled THEN
            GET STACKED DIAGNOSTICS code = RETURNED_SQLSTATE, message = MESSAGE_TEXT,
                hint = PG_EXCEPTION_HINT;
        END;
        EXIT WHEN resume_after IS NULL OR code IS NOT NULL;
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
RETURNS timestamptz
LANGUAGE sql STABLE AS $$
    SELECT date_bin('24 hours', now(), timestamptz '2000-01-01Z' + schedule.nightly_at
        - CASE name WHEN 'upkeep' THEN interval '1 hour' ELSE interval '0' END)
$$;

-- Gives one worker the nightly task that is due, if the schedule is the worker's to keep. A refresh
-- becomes a job, which waits for its lane, and is taken again if its worker is killed.
CREATE OR REPLACE FUNCTION reel_core.claim_due_task() RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    claimed text;
BEGIN
    INSERT INTO reel_core.tasks AS t (task, began_at)
    SELECT name, now() FROM reel_core.schedule s, unnest('{upkeep, refresh}'::text[]) name
    WHERE runner = 'worker' AND reel_core.last_due(s, name)
        > greatest(set_at, (SELECT began_at FROM reel_core.tasks WHERE task = name))
    ORDER BY name DESC LIMIT 1
    ON CONFLICT (task) DO UPDATE SET began_at = excluded.began_at
    WHERE t.began_at < excluded.began_at - interval '1 minute'
    RETURNING task INTO claimed;
    IF claimed = 'refresh' THEN
        PERFORM reel_core.drop_jobs_like(('refresh', '{auto}', NULL, NULL)::reel_core.request);
        INSERT INTO reel_core.jobs (request, needs, queued_by)
        VALUES (('refresh', '{auto}', now(), '{"whole": true}'), 'the nightly refresh', 0);
    END IF;
    RETURN claimed;
END
$$;
