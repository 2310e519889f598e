-- The last of the next users in order of id; null if there are no more.
CREATE OR REPLACE FUNCTION reel_core.last_of_next_users(after_user text, how_many integer)
RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT max(user_id) FROM (
        SELECT user_id FROM reel_core.profiles WHERE user_id > coalesce(after_user, '')
        ORDER BY user_id LIMIT how_many) next_users
$$;

-- A personal model's candidates for one profile.
CREATE OR REPLACE FUNCTION reel_core.score(model text, version integer, profile reel_core.profiles)
RETURNS reel_core.candidates
LANGUAGE plpgsql STABLE AS $$
DECLARE
    scored reel_core.candidates;
BEGIN
    EXECUTE format('SELECT * FROM reel_core.%I($1, $2)', model || '_score')
    INTO scored USING version, profile;
    RETURN scored;
END
$$;

-- Writes the lists of the next users, scored as serving would, and returns the last of them.
-- Only what a user has rated is left out: all else that the gate reads can change.
CREATE OR REPLACE FUNCTION reel_core.fill_lists_in_sql(this_version integer, after_user text)
RETURNS text
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off
SET jit = off
AS $$
DECLARE
    build constant reel_core.versions := (SELECT v FROM reel_core.versions v WHERE version = this_version);
    first_user constant text := coalesce(after_user, '');
    last_user constant text := reel_core.last_of_next_users(after_user, 5000);
BEGIN
    INSERT INTO reel_core.top_lists (version, user_id, revision, item_keys, scores)
    SELECT this_version, p.user_id, p.revision, list.*
    FROM reel_core.profiles p, reel_core.score(build.model, this_version, p) scored, LATERAL (
        SELECT coalesce(array_agg(key), '{}'), coalesce(array_agg(score), '{}')
        FROM (
            SELECT key, score
            FROM (
                SELECT * FROM (SELECT unnest(scored.item_keys) AS key, unnest(scored.scores) AS score) c
                WHERE key NOT IN (SELECT unnest(p.item_keys))
                ORDER BY score DESC FETCH FIRST (build.list_length) ROWS WITH TIES) leading_scores
            ORDER BY score DESC, (SELECT item_id FROM reel_core.items WHERE item_key = key)
            LIMIT build.list_length) best) list
    WHERE p.user_id > first_user AND p.user_id <= last_user;
    RETURN last_user;
END
$$;
