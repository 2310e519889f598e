-- A refresh holds the refresh lock during each step, and its row in reel_core.refreshes bridges the
-- commits between them. So neither an error nor a crash can leave the lease taken.
CREATE OR REPLACE FUNCTION reel_core.take_refresh_lease() RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    IF NOT reel_core.try_lock('refresh') THEN
        RETURN false;
    END IF;
    PERFORM pg_stat_clear_snapshot();
    IF EXISTS (
        SELECT FROM reel_core.refreshes r JOIN pg_stat_activity a ON a.pid = r.backend_pid
        WHERE r.state = 'running' AND a.pid <> pg_backend_pid()
            AND r.stepped_at > clock_timestamp() - interval '30 seconds')
    THEN
        RETURN false;
    END IF;
    UPDATE reel_core.refreshes SET state = 'failed', error = 'interrupted' WHERE state = 'running';
    RETURN true;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.fail_refresh(this_refresh integer, message text) RETURNS void
LANGUAGE sql AS $$
    UPDATE reel_core.refreshes SET state = 'failed', error = message WHERE refresh_id = this_refresh
$$;
