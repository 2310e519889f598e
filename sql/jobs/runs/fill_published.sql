-- In plain SQL, storing many households' lists takes far longer than building the models. So those
-- are published first, and a household's list is made on the spot until it is stored.
CREATE OR REPLACE FUNCTION reel_core.publishes_first() RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT reel_core.store_engine() IS NULL
        AND reel_core.last_of_next_users(NULL, reel_core.last_of_next_users(NULL, NULL, 5000), 1)
            IS NOT NULL
        AND reel_core.fast_path_obstacle() IS NOT NULL
$$;

-- A step that stores all models' lists for the next households. It passes through them three times:
-- for those of the last two days, of the last two weeks, and the rest. It resumes at the digit of
-- the pass and a user.
CREATE OR REPLACE FUNCTION reel_core.fill_published(this_run integer, resume_after text)
RETURNS text LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    run constant reel_core.runs := reel_core.run(this_run);
    pass constant integer := coalesce(left(resume_after, 1)::integer, 1);
    first_user constant text COLLATE "C" := coalesce(substr(resume_after, 2), '');
    builds constant reel_core.versions[] := ARRAY(
        SELECT v FROM reel_core.versions v
        WHERE run_id = this_run AND published_at IS NOT NULL
            AND (list_length IS NOT NULL OR model = 'auto')
        ORDER BY model = 'auto', version);
    built constant integer[] := ARRAY(SELECT version FROM unnest(builds));
    since constant timestamptz := builds[1].newest_event_at
        - ('{2 days, 14 days}'::interval[])[pass];
    build reel_core.versions;
    users text[];
BEGIN
    users := ARRAY(
        SELECT user_id FROM reel_core.profiles p
        WHERE user_id > first_user AND built <> '{}' AND (pass = 3 OR last_event_at >= since)
            AND (SELECT true FROM reel_core.top_list_of(p.user_id, built[1])) IS NULL
        ORDER BY user_id LIMIT 5000);
    IF users = '{}' THEN
        PERFORM reel_core.queue_stale_lists(version) FROM reel_core.auto_states
        WHERE version = ANY (built) AND pass = 3;
        RETURN CASE WHEN pass < 3 THEN (pass + 1)::text END;
    END IF;
    FOREACH build IN ARRAY builds LOOP
        PERFORM CASE build.model WHEN 'auto' THEN reel_core.write_auto_lists(build, users)
            ELSE reel_core.write_lists(build, users) END;
    END LOOP;
    PERFORM reel_core.drop_lists_of_forgotten(built, run.started_at);
    RETURN pass || users[cardinality(users)];
END
$$;
