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
