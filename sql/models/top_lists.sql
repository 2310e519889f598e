-- A user's precomputed list, and the revision of the profile that it was made from.
CREATE OR REPLACE FUNCTION reel_core.list_of(viewer text, this_version integer)
RETURNS TABLE (revision bigint, list reel_core.candidates) LANGUAGE sql STABLE AS $$
    SELECT revision, (
        SELECT (coalesce(array_agg(key), '{}'), coalesce(array_agg(score), '{}'))
            ::reel_core.candidates
        FROM reel_core.unpack_list(item_keys, scores))
    FROM reel_core.top_list_of(viewer, this_version)
$$;

-- That list, even if it is out of date.
CREATE OR REPLACE FUNCTION reel_core.last_list(this_version integer, viewer text)
RETURNS reel_core.candidates LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT list FROM reel_core.list_of(viewer, this_version));
END
$$;

-- A hit votes for most of the catalogue, and sorting all that takes a third of a request. A user's
-- last list tells about where the best end. It is a guess: whoever is left short scores without it.
CREATE OR REPLACE FUNCTION reel_core.likely_floor(fitted reel_core.fitted_model, viewer text)
RETURNS real LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN fitted.takes_floor
        THEN (reel_core.last_list(fitted.version, viewer)).scores[fitted.list_length] / 2::real END
$$;

-- The precomputed list; null where it is missing or out of date.
CREATE OR REPLACE FUNCTION reel_core.stored_list(
    fitted reel_core.fitted_model, profile reel_core.profiles
) RETURNS reel_core.candidates LANGUAGE plpgsql STABLE AS $$
DECLARE
    list reel_core.candidates;
BEGIN
    IF profile.revision IS NULL OR (fitted.learns_from = 'content' AND fitted.is_serving
        AND reel_core.preferred_terms(profile.user_id) <> '{}')
    THEN
        RETURN NULL;
    END IF;
    list := (SELECT l.list FROM reel_core.list_of(profile.user_id, fitted.version) l
             WHERE revision = profile.revision);
    RETURN CASE WHEN NOT reel_core.has_content_news(fitted, profile.item_keys, true) THEN list END;
END
$$;

-- The precomputed list, or the same made on the spot.
CREATE OR REPLACE FUNCTION reel_core.current_list(
    fitted reel_core.fitted_model, profile reel_core.profiles
) RETURNS reel_core.candidates LANGUAGE plpgsql STABLE AS $$
DECLARE
    list constant reel_core.candidates := reel_core.stored_list(fitted, profile);
BEGIN
    IF list.item_keys IS NOT NULL THEN
        RETURN list;
    END IF;
    RETURN reel_core.fresh_list(fitted, profile, reel_core.likely_floor(fitted, profile.user_id));
END
$$;

CREATE OR REPLACE FUNCTION reel_core.fresh_list(
    fitted reel_core.fitted_model, profile reel_core.profiles, above real,
    OUT list reel_core.candidates
) LANGUAGE plpgsql STABLE AS $$
BEGIN
    LOOP
        list := reel_core.shortlist(
            reel_core.score(fitted, profile, above), profile.item_keys, fitted.list_length);
        EXIT WHEN above IS NULL OR cardinality(list.item_keys) = fitted.list_length;
        above := NULL;
    END LOOP;
END
$$;

-- A step that writes the lists of the next users.
CREATE OR REPLACE FUNCTION reel_core.fill_lists(this_version integer, after_user text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    study constant integer := (reel_core.version(this_version)).study_id;
    first_user constant text := coalesce(after_user, '');
    last_user text := reel_core.last_of_next_users(study, after_user, 100000);
    users text[];
BEGIN
    IF last_user IS NOT NULL AND NOT (reel_core.has_kernels(this_version, 'plpython')
        AND reel_core.try_fast_path('python_top_lists', this_version, first_user, last_user))
    THEN
        users := reel_core.next_users(study, first_user, 5000);
        last_user := users[cardinality(users)];
        PERFORM reel_core.write_lists(reel_core.version(this_version), users);
    END IF;
    RETURN last_user;
END
$$;

-- The lists of the version that served until now tell about where each user's best end.
CREATE OR REPLACE FUNCTION reel_core.write_lists(build reel_core.versions, users text[])
RETURNS void LANGUAGE sql AS $$
    SELECT reel_core.write_in_parallel('reel_core.top_list_row($2[1], $2[2], p)', build,
        reel_core.fitted_models(ARRAY[build.version, CASE WHEN serving_version = build.version
            THEN previous_version ELSE serving_version END]), users)
    FROM reel_core.models WHERE model = build.model
$$;

-- Scores a user as serving would.
CREATE OR REPLACE FUNCTION reel_core.top_list_row(
    fitted reel_core.fitted_model, earlier reel_core.fitted_model, profile reel_core.profiles
) RETURNS reel_core.top_lists LANGUAGE plpgsql STABLE PARALLEL SAFE COST 100000
SET plan_cache_mode = force_generic_plan SET max_parallel_workers_per_gather = 0 AS $$
DECLARE
    list constant reel_core.candidates := reel_core.fresh_list(fitted, profile,
        CASE WHEN earlier.params = fitted.params
            THEN 1.7 * reel_core.likely_floor(earlier, profile.user_id) END::real);
BEGIN
    RETURN (
        SELECT (profile.revision, fitted.version, profile.user_id, item_keys, scores,
            NULL, NULL, NULL)::reel_core.top_lists
        FROM reel_core.pack_list(list));
END
$$;

-- Writes the row that a `call` makes of each of these users' listed profiles p, given $1 and $2. Of
-- all statements that write, only CREATE TABLE AS can use the server's parallel workers.
CREATE OR REPLACE FUNCTION reel_core.write_in_parallel(
    call text, build reel_core.versions, sources reel_core.fitted_model[], users text[]
) RETURNS void LANGUAGE plpgsql SET plan_cache_mode = auto SET enable_seqscan = off
SET enable_bitmapscan = off SET jit = off SET parallel_setup_cost = 0
SET min_parallel_table_scan_size = 0 SET min_parallel_index_scan_size = 0
SET max_parallel_workers_per_gather = 0 AS $$
BEGIN
    PERFORM reel_core.allow_parallel_workers();
    -- The range is for the index, whose scan workers can share.
    EXECUTE format($sql$
        CREATE TEMP TABLE reel_lists AS
        SELECT %s AS list FROM reel_core.listed_profiles($3) p
        WHERE user_id BETWEEN $4[1] AND $4[cardinality($4)] AND (user_id = ANY ($4)) IS TRUE
        $sql$, call)
    USING build, sources, build.study_id, users;
    PERFORM reel_core.write_top_lists(ARRAY(SELECT list FROM pg_temp.reel_lists));
    DROP TABLE pg_temp.reel_lists;
END
$$;

-- For the rest of the calling routine, which must SET max_parallel_workers_per_gather itself.
CREATE OR REPLACE FUNCTION reel_core.allow_parallel_workers() RETURNS void
LANGUAGE sql AS $$
    SELECT set_config('max_parallel_workers_per_gather',
        (reel_core.setting('threads')::integer - 1)::text, true)
$$;
