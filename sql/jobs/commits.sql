-- PostgreSQL's own message names no cause, and many clients open a transaction unasked. This COMMIT
-- always fails, but with another message where one outside the block would have been allowed.
CREATE OR REPLACE PROCEDURE reel_core.check_may_commit()
LANGUAGE plpgsql AS $$
BEGIN
    COMMIT;
EXCEPTION WHEN invalid_transaction_termination THEN
    IF SQLERRM = 'invalid transaction termination' THEN
        RAISE invalid_transaction_termination USING
            MESSAGE = 'this procedure commits as it goes, so it cannot run inside a transaction',
            HINT = 'Turn autocommit on, and send the CALL as a statement of its own.';
    END IF;
END
$$;

-- statement_timeout covers a whole CALL, commits and all, and cannot be lifted from inside. But it
-- strikes only once. So procedures that commit as they go catch it, and repeat the broken step.

-- Null where no timeout is set, or it has struck.
CREATE OR REPLACE FUNCTION reel_core.coming_timeout() RETURNS timestamptz
LANGUAGE sql AS $$
    SELECT at FROM CAST(statement_timestamp() + current_setting('statement_timeout')::interval
        AS timestamptz) at
    WHERE at > clock_timestamp()
$$;

-- Whether a cancellation is that timeout, and not a user's. Its clock may start a bit sooner.
CREATE OR REPLACE FUNCTION reel_core.is_timeout(code text, due_at timestamptz) RETURNS boolean
LANGUAGE sql AS $$
    SELECT (code = '57014' AND clock_timestamp() > due_at - interval '0.1 seconds') IS TRUE
$$;

-- A timeout cannot be caught during a commit. So one that is near is waited for here.
CREATE OR REPLACE FUNCTION reel_core.wait_out_timeout() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    due_at constant timestamptz := reel_core.coming_timeout();
BEGIN
    IF due_at < clock_timestamp() + interval '2 seconds' THEN
        PERFORM pg_sleep_until(due_at + interval '0.1 seconds');
    END IF;
EXCEPTION WHEN query_canceled THEN
    IF NOT reel_core.is_timeout(SQLSTATE, due_at) THEN
        RAISE;
    END IF;
END
$$;

-- For one step. Whoever could wait behind it sets a limit of their own.
CREATE OR REPLACE FUNCTION reel_core.lift_timeouts() RETURNS void
LANGUAGE sql AS $$
    SELECT set_config(name, '0', true)
    FROM unnest('{lock_timeout, transaction_timeout}'::text[]) name
    WHERE current_setting(name, true) <> '0'
$$;
