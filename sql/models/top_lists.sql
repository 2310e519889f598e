-- The last of the next listed users in order of id; null if there are no more.
CREATE OR REPLACE FUNCTION reel_core.last_of_next_users(
    study integer, after_user text, how_many integer
) RETURNS text
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    IF study IS NULL THEN
        RETURN (
            SELECT max(user_id) FROM (
                SELECT user_id FROM reel_core.profiles
                WHERE user_id > coalesce(after_user, '')
                ORDER BY user_id LIMIT how_many) next_users);
    END IF;
    RETURN (
        SELECT max(user_id) FROM (
            SELECT user_id FROM reel_core.listed_profiles(study)
            WHERE user_id > coalesce(after_user, '') ORDER BY user_id LIMIT how_many) next_users);
END
$$;

-- A personal model's candidates for one profile. Votes up to `above` are left out.
CREATE OR REPLACE FUNCTION reel_core.score(
    link reel_core.link, profile reel_core.profiles, above real DEFAULT NULL
) RETURNS reel_core.candidates
LANGUAGE plpgsql STABLE AS $$
DECLARE
    half_life constant interval := (link.params ->> 'recency_half_life')::interval;
BEGIN
    IF half_life IS NOT NULL THEN
        profile.ratings := reel_core.faded_ratings(profile.ratings, profile.rated_at, half_life);
    END IF;
    CASE link.scorer
        WHEN 'votes' THEN RETURN reel_core.votes_score(link, profile, above);
        WHEN 'vectors' THEN RETURN reel_core.vectors_score(link, profile);
        WHEN 'pairs' THEN RETURN reel_core.pairs_score(link, profile);
    END CASE;
END
$$;

-- A user's precomputed list, even if it is out of date.
CREATE OR REPLACE FUNCTION reel_core.last_list(this_version integer, viewer text)
RETURNS reel_core.candidates
LANGUAGE plpgsql STABLE AS $$
DECLARE
    list reel_core.candidates;
BEGIN
    SELECT item_keys, scores INTO list FROM reel_core.top_lists
    WHERE version = this_version AND user_id = viewer;
    RETURN list;
END
$$;

-- A hit votes for most of the catalogue, and sorting all that takes a third of a request. A user's
-- last list tells about where the best end. It is a guess: whoever is left short scores without it.
CREATE OR REPLACE FUNCTION reel_core.likely_floor(link reel_core.link, viewer text) RETURNS real
LANGUAGE sql STABLE AS $$
    SELECT CASE link.scorer WHEN 'votes'
        THEN (reel_core.last_list(link.version, viewer)).scores[link.list_length] / 2::real END
$$;

-- The best few, in order, less the rated ones and those known only from the guide, which would
-- crowd out what can be had on demand.
CREATE OR REPLACE FUNCTION reel_core.shortlist(
    scored reel_core.candidates, rated integer[], length integer
) RETURNS reel_core.candidates
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT (coalesce(array_agg(key), '{}'),
            coalesce(array_agg(score), '{}'))::reel_core.candidates
        FROM (
            SELECT key, score
            FROM (
                SELECT key, score, item_id
                FROM (SELECT * FROM (SELECT unnest(scored.item_keys) AS key,
                          unnest(scored.scores) AS score) c
                      WHERE key NOT IN (SELECT unnest(rated)) ORDER BY score DESC) unrated,
                    LATERAL (SELECT item_id FROM reel_core.items
                             WHERE item_key = key AND NOT guide_only OFFSET 0) i
                ORDER BY score DESC FETCH FIRST (length) ROWS WITH TIES) leading_scores
            ORDER BY score DESC, item_id LIMIT length) best);
END
$$;

-- The precomputed list; null where it is missing or out of date.
CREATE OR REPLACE FUNCTION reel_core.stored_list(link reel_core.link, profile reel_core.profiles)
RETURNS reel_core.candidates
LANGUAGE plpgsql STABLE AS $$
DECLARE
    list reel_core.candidates;
BEGIN
    IF profile.revision IS NULL THEN
        RETURN NULL;
    ELSIF link.scorer = 'vectors' AND link.live THEN
        IF reel_core.has_content_news(link.version, profile.user_id) THEN
            RETURN NULL;
        END IF;
    END IF;
    SELECT item_keys, scores INTO list FROM reel_core.top_lists
    WHERE version = link.version AND user_id = profile.user_id AND revision = profile.revision;
    RETURN list;
END
$$;

-- The precomputed list, or the same made on the spot.
CREATE OR REPLACE FUNCTION reel_core.current_list(link reel_core.link, profile reel_core.profiles)
RETURNS reel_core.candidates
LANGUAGE plpgsql STABLE AS $$
DECLARE
    list reel_core.candidates := reel_core.stored_list(link, profile);
    above real;
BEGIN
    IF list.item_keys IS NOT NULL THEN
        RETURN list;
    END IF;
    above := reel_core.likely_floor(link, profile.user_id);
    LOOP
        list := reel_core.shortlist(
            reel_core.score(link, profile, above), profile.item_keys, link.list_length);
        EXIT WHEN above IS NULL OR cardinality(list.item_keys) = link.list_length;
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
    IF last_user IS NOT NULL
        AND NOT reel_core.try_fast_path('python_top_lists', this_version, first_user, last_user)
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
) RETURNS void
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off
SET jit = off
AS $$
DECLARE
    link constant reel_core.link := (reel_core.links(ARRAY[this_version]))[1];
BEGIN
    INSERT INTO reel_core.top_lists (version, user_id, revision, item_keys, scores)
    SELECT this_version, p.user_id, p.revision, list.*
    FROM reel_core.listed_profiles(study) p,
        reel_core.shortlist(reel_core.score(link, p), p.item_keys, link.list_length) list
    WHERE p.user_id > after_user AND p.user_id <= last_user;
END
$$;
