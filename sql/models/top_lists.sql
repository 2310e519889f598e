-- A user's precomputed list, even if it is out of date.
CREATE OR REPLACE FUNCTION reel_core.last_list(
    this_version integer, viewer text, OUT list reel_core.candidates
) LANGUAGE plpgsql STABLE AS $$
BEGIN
    SELECT item_keys, scores INTO list FROM reel_core.top_list_of(viewer, this_version);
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
    IF profile.revision IS NULL OR reel_core.has_content_news(fitted, profile.user_id) THEN
        RETURN NULL;
    END IF;
    SELECT item_keys, scores INTO list FROM reel_core.top_list_of(profile.user_id, fitted.version)
    WHERE revision = profile.revision;
    RETURN list;
END
$$;

-- The precomputed list, or the same made on the spot.
CREATE OR REPLACE FUNCTION reel_core.current_list(
    fitted reel_core.fitted_model, profile reel_core.profiles
) RETURNS reel_core.candidates LANGUAGE plpgsql STABLE AS $$
DECLARE
    list reel_core.candidates := reel_core.stored_list(fitted, profile);
    above real;
BEGIN
    IF list.item_keys IS NOT NULL THEN
        RETURN list;
    END IF;
    above := reel_core.likely_floor(fitted, profile.user_id);
    LOOP
        list := reel_core.shortlist(
            reel_core.score(fitted, profile, above), profile.item_keys, fitted.list_length);
        EXIT WHEN above IS NULL OR cardinality(list.item_keys) = fitted.list_length;
        above := NULL;
    END LOOP;
    RETURN list;
END
$$;

-- A step that writes the lists of the next users.
CREATE OR REPLACE FUNCTION reel_core.fill_lists(this_version integer, after_user text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    study constant integer := (reel_core.version(this_version)).study_id;
    first_user constant text := coalesce(after_user, '');
    last_user text := reel_core.last_of_next_users(study, after_user, 100000);
BEGIN
    IF last_user IS NOT NULL AND NOT (reel_core.has_kernels(this_version, 'plpython')
        AND reel_core.try_fast_path('python_top_lists', this_version, first_user, last_user))
    THEN
        last_user := reel_core.last_of_next_users(study, after_user, 5000);
        PERFORM reel_core.fill_lists_in_sql(this_version, study, first_user, last_user);
    END IF;
    RETURN last_user;
END
$$;

-- Scores each user as serving would.
CREATE OR REPLACE FUNCTION reel_core.fill_lists_in_sql(
    this_version integer, study integer, after_user text, last_user text
) RETURNS void LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off
SET jit = off AS $$
DECLARE
    fitted constant reel_core.fitted_model := (reel_core.fitted_models(ARRAY[this_version]))[1];
BEGIN
    PERFORM reel_core.write_top_lists(ARRAY(
        SELECT (revision, this_version, user_id, list.item_keys, scores)::reel_core.top_lists
        FROM reel_core.listed_profiles(study) p,
            reel_core.shortlist(reel_core.score(fitted, p), p.item_keys, fitted.list_length) list
        WHERE p.user_id > after_user AND p.user_id <= last_user));
END
$$;
