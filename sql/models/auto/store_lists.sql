-- The models that a version of auto weighs, as its stored lists have them.
CREATE OR REPLACE FUNCTION reel_core.sources_of_lists(build reel_core.versions)
RETURNS reel_core.fitted_model[] LANGUAGE sql STABLE AS $$
    SELECT reel_core.fitted_models(ARRAY(
        SELECT (made_from ->> unnest(reel_core.weighed_models(build.params -> 'weights')))::integer
        FROM reel_core.auto_states WHERE version = build.version))
$$;

-- A household's row of the top-N table: its list, with the keys of its reasons. It is empty for
-- one without ratings, which takes the newcomers' list.
CREATE OR REPLACE FUNCTION reel_core.list_to_store(
    build reel_core.versions, sources reel_core.fitted_model[], stored reel_core.profiles
) RETURNS reel_core.top_lists LANGUAGE plpgsql STABLE PARALLEL SAFE COST 100000
SET plan_cache_mode = force_generic_plan SET max_parallel_workers_per_gather = 0 AS $$
DECLARE
    profile constant reel_core.profiles := reel_core.unpacked(stored);
    list reel_core.ranked_list;
BEGIN
    IF profile.item_keys <> '{}' THEN
        list := reel_core.recipe_list(build.version, sources, build.params -> 'weights', profile);
    END IF;
    RETURN (
        SELECT (profile.revision, build.version, profile.user_id, item_keys, scores,
            (SELECT string_agg(set_byte(' ', 0, array_position(names, source)), '')
             FROM unnest(list.sources) source),
            CASE WHEN list.item_keys <> '{}'
                THEN reel_core.because_keys(list, sources, profile, reel_core.slot_clock()) END,
            list.taste)::reel_core.top_lists
        FROM reel_core.pack_list((list.item_keys, list.scores)),
            (SELECT s.sources AS names FROM reel_core.auto_states s
             WHERE version = build.version) state);
END
$$;

-- A step that notes which models the lists are made from: this run's, and else the serving ones.
CREATE OR REPLACE FUNCTION reel_core.begin_auto_lists(this_version integer, resume_after text)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    build constant reel_core.versions := reel_core.version(this_version);
    weights constant jsonb := build.params -> 'weights';
BEGIN
    UPDATE reel_core.auto_states
    SET sources = '{trending, popular, genre}' || reel_core.weighed_models(weights), made_from = (
        SELECT coalesce(jsonb_object_agg(model, coalesce((
            SELECT version FROM reel_core.versions v
            WHERE v.model = m.model AND run_id = build.run_id AND study_id IS NULL
                AND arm_id IS NULL), serving_version)), '{}')
        FROM reel_core.models m WHERE model = ANY (reel_core.weighed_models(weights)))
    WHERE version = this_version;
    UPDATE reel_core.auto_states SET newcomer_list = reel_core.recipe_list(
        this_version, reel_core.sources_of_lists(build), weights, NULL)
    WHERE version = this_version;
    RETURN NULL;
END
$$;

-- A step that writes the lists of the next users. PL/Python has a ranker, or one model alone.
CREATE OR REPLACE FUNCTION reel_core.fill_auto_lists(this_version integer, after_user text)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    build constant reel_core.versions := reel_core.version(this_version);
    sources constant reel_core.fitted_model[] := reel_core.sources_of_lists(build);
    first_user constant text := coalesce(after_user, '');
    last_user text := reel_core.last_of_next_users(NULL, after_user, 100000);
    users text[];
BEGIN
    IF last_user IS NOT NULL AND NOT (
        (SELECT bool_and(reel_core.has_kernels(version, 'plpython')) IS NOT FALSE
            AND (count(*) = 1 OR reel_core.is_ranker(build.params -> 'weights'))
         FROM unnest(sources))
        AND reel_core.try_fast_path('python_auto_lists', this_version, VARIADIC
            ARRAY[first_user, last_user] || ARRAY(SELECT version::text FROM unnest(sources))))
    THEN
        users := reel_core.next_users(NULL, first_user, 5000);
        last_user := users[cardinality(users)];
        PERFORM reel_core.write_auto_lists(build, users);
    END IF;
    RETURN last_user;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.write_auto_lists(build reel_core.versions, users text[])
RETURNS void LANGUAGE sql AS $$
    SELECT reel_core.write_in_parallel(
        'reel_core.list_to_store($1, $2, p)', build, reel_core.sources_of_lists(build), users)
$$;

-- A listener.
CREATE OR REPLACE FUNCTION reel_core.note_stale_lists(changes reel_core.rating[]) RETURNS void
LANGUAGE plpgsql SET enable_sort = on AS $$
BEGIN
    INSERT INTO reel_core.stale_lists
    SELECT DISTINCT user_id FROM unnest(changes) WHERE EXISTS (SELECT FROM reel_core.auto_states)
    ORDER BY 1 ON CONFLICT DO NOTHING;
END
$$;

-- Stores changed households' lists again for a tenth of a second, the latest first, and returns
-- whether it took any. The caller holds the profiles lock.
CREATE OR REPLACE FUNCTION reel_core.store_stale_lists() RETURNS boolean
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off
SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    users constant text[] :=
        ARRAY(SELECT user_id FROM reel_core.stale_lists ORDER BY queued_at DESC LIMIT 200);
    deadline constant timestamptz := clock_timestamp() + interval '100 milliseconds';
    build reel_core.versions;
    sources reel_core.fitted_model[];
    done integer := 0;
    lists reel_core.top_lists[];
BEGIN
    IF users = '{}' THEN
        RETURN false;
    END IF;
    -- While the version serves, it cannot be dropped, which would leave these lists behind.
    PERFORM FROM reel_core.models WHERE model = 'auto' FOR SHARE SKIP LOCKED;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    SELECT v.* INTO build
    FROM reel_core.all_models() m, reel_core.auto_states JOIN reel_core.versions v USING (version)
    WHERE version = (m.versions ->> 'auto')::integer AND m.versions @> made_from;
    IF NOT FOUND THEN
        DELETE FROM reel_core.stale_lists;  -- no stored list counts until the next refresh
        RETURN false;
    END IF;
    sources := reel_core.sources_of_lists(build);
    WHILE done < cardinality(users) AND (done = 0 OR clock_timestamp() < deadline) LOOP
        done := done + 1;
        lists := lists || ARRAY(
            SELECT reel_core.list_to_store(build, sources, p)
            FROM reel_core.profile_of(users[done]) p WHERE NOT EXISTS (
                SELECT FROM reel_core.top_list_of(users[done], build.version) l
                WHERE l.revision = p.revision));
    END LOOP;
    PERFORM reel_core.write_top_lists(lists);
    DELETE FROM reel_core.stale_lists WHERE user_id = ANY (users[:done]);
    RETURN true;
END
$$;
