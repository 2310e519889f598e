-- Each worker scores its own users against a copy of the model, and writes their lists where they
-- are. The lists are those of top_list_row.

-- Its first call sends the model.
CREATE OR REPLACE FUNCTION reel_core.citus_fill_lists(this_version integer, after_user text)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    fitted constant reel_core.fitted_model := (reel_core.fitted_models(ARRAY[this_version]))[1];
    last_user constant text := reel_core.last_of_next_users(NULL, after_user, 50000);
BEGIN
    IF NOT reel_core.has_kernels(this_version, 'citus') THEN
        RETURN reel_core.fill_lists(this_version, after_user);
    ELSIF after_user IS NULL THEN
        CALL reel_core.send_model_to_workers(fitted);
        RETURN '';
    ELSIF last_user IS NOT NULL THEN
        EXECUTE format('CALL reel_core.%I($1, $2, $3)', 'score_' || fitted.scorer || '_on_shards')
        USING fitted, after_user, last_user;
    END IF;
    RETURN last_user;
END
$$;

-- The copy must be committed before the shards can read it in parallel.
CREATE OR REPLACE PROCEDURE reel_core.send_model_to_workers(fitted reel_core.fitted_model)
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET jit = off AS $$
BEGIN
    TRUNCATE reel_core.shard_votes, reel_core.shard_vectors;
    INSERT INTO reel_core.shard_votes
    SELECT v.item_key, array_agg(candidate), array_agg(weight), array_agg(place)
    FROM reel_core.votes v, unnest(v.item_keys, v.scores) AS vote (candidate, weight)
    JOIN reel_core.places_by_id() offered ON offered.item_key = candidate
    WHERE v.version = fitted.version GROUP BY v.item_key;

    INSERT INTO reel_core.shard_vectors
    SELECT item_key, place, norm, factors, s.item_keys, s.scores
    FROM reel_core.item_vectors LEFT JOIN reel_core.similar_lists s USING (version, item_key)
    LEFT JOIN reel_core.places_by_id() USING (item_key)
    WHERE version = fitted.version;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.places_by_id() RETURNS TABLE (item_key integer, place bigint)
LANGUAGE sql STABLE AS $$
    SELECT item_key, row_number() OVER (ORDER BY item_id) FROM reel_core.items WHERE NOT guide_only
$$;

-- As votes_score and shortlist.
CREATE OR REPLACE PROCEDURE reel_core.score_votes_on_shards(
    fitted reel_core.fitted_model, after_user text, last_user text
) LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET jit = off AS $$
DECLARE
    half_life constant interval := (fitted.params ->> 'recency_half_life')::interval;
BEGIN
    INSERT INTO reel_core.top_lists (version, user_id, revision, item_keys, scores)
    SELECT fitted.version, p.user_id, p.revision, list.item_keys, list.scores
    FROM reel_core.profiles p, reel_core.faded_ratings(p.ratings, p.rated_at, half_life) faded,
    LATERAL (
        SELECT coalesce(string_agg(int4send(candidate), ''), '') AS item_keys,
            coalesce(string_agg(float4send(score), ''), '') AS scores
        FROM (
            SELECT candidate, sum(weight * centred)::real AS score
            FROM (
                SELECT unnest(v.item_keys) AS candidate, unnest(v.scores) AS weight,
                    unnest(v.places) AS place,
                    reel_core.centred(faded[width_bucket(v.item_key, p.item_keys)]) AS centred
                FROM reel_core.shard_votes v WHERE v.item_key = ANY (p.item_keys)) cast_votes
            GROUP BY candidate, place
            HAVING sum(weight * centred) > 1e-30 AND max(candidate) <> ALL (p.item_keys)
            ORDER BY score DESC, place LIMIT fitted.list_length) best) list
    WHERE p.user_id > after_user AND p.user_id <= last_user;
END
$$;

-- As vectors_score and shortlist.
CREATE OR REPLACE PROCEDURE reel_core.score_vectors_on_shards(
    fitted reel_core.fitted_model, after_user text, last_user text
) LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET jit = off AS $$
DECLARE
    half_life constant interval := (fitted.params ->> 'recency_half_life')::interval;
    shrink constant float8 := (fitted.params ->> 'shrink')::float8;
    always_tried constant integer[] := coalesce(reel_core.all_if_few(fitted.version),
        ARRAY(SELECT item_key FROM reel_core.charts WHERE version = fitted.version));
BEGIN
    INSERT INTO reel_core.top_lists (version, user_id, revision, item_keys, scores)
    SELECT fitted.version, p.user_id, p.revision, list.item_keys, list.scores
    FROM reel_core.profiles p, reel_core.faded_ratings(p.ratings, p.rated_at, half_life) faded,
    LATERAL (
        SELECT array_agg(total) AS taste, sqrt(sum(total * total)) AS taste_norm
        FROM (
            SELECT sum(factor * centred) AS total
            FROM (
                SELECT unnest(factors) AS factor, generate_subscripts(factors, 1) AS dimension,
                    reel_core.centred(faded[width_bucket(item_key, p.item_keys)]) AS centred
                FROM reel_core.shard_vectors WHERE item_key = ANY (p.item_keys)) terms
            GROUP BY dimension ORDER BY dimension) sums) summed,
    LATERAL (
        SELECT array_agg(key) || always_tried AS promising
        FROM (
            SELECT key
            FROM (
                SELECT unnest(similar_keys) AS key, unnest(similarities)::float8 AS similarity,
                    reel_core.centred(faded[width_bucket(item_key, p.item_keys)])::real AS centred
                FROM reel_core.shard_vectors WHERE item_key = ANY (p.item_keys)) spread
            GROUP BY key HAVING max(key) <> ALL (p.item_keys)
            ORDER BY sum(similarity * centred) DESC
            FETCH FIRST (3 * fitted.list_length) ROWS WITH TIES) leading_keys) likely,
    LATERAL (
        SELECT coalesce(string_agg(int4send(item_key), '') FILTER (WHERE score > 1e-6::real), '')
                AS item_keys,
            coalesce(string_agg(float4send(score), '') FILTER (WHERE score > 1e-6::real), '')
                AS scores
        FROM (
            SELECT item_key, greatest(1e-6, reel_core.dot(taste, factors) / CASE WHEN shrink IS NULL
                THEN 1 ELSE nullif(taste_norm * norm + shrink, 0) END)::real AS score
            FROM reel_core.shard_vectors
            WHERE item_key = ANY (promising) AND item_key <> ALL (p.item_keys)
                AND place IS NOT NULL AND taste_norm > 0
            ORDER BY score DESC, place LIMIT fitted.list_length) best) list
    WHERE p.user_id > after_user AND p.user_id <= last_user;
END
$$;
