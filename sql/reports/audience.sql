-- The titles whose viewers are likely to watch this one, each by co-viewing and by content. The
-- strongest of each source has the weight 1, and the title itself, for a new episode, 3.
CREATE OR REPLACE FUNCTION reel_core.leads_to(title integer)
RETURNS TABLE (item_key integer, weight float8, source text) LANGUAGE plpgsql STABLE AS $$
DECLARE
    content constant reel_core.fitted_model := (reel_core.content_models())[1];
    own constant reel_core.item_vectors := (
        SELECT v FROM reel_core.item_vectors v
        WHERE version = content.version AND v.item_key = title AND norm > 0);
    vector constant float8[] := own.factors::float8[];
    own_terms constant text[] :=
        (SELECT terms FROM reel_core.item_terms t WHERE t.item_key = title);
BEGIN
    RETURN QUERY
    SELECT key, strength / max(strength) OVER (PARTITION BY model), model
    FROM (
        SELECT unnest(item_keys) AS key, unnest(scores)::float8 AS strength, 'item_knn' AS model
        FROM reel_core.neighbours n
        WHERE version = (reel_core.serving_models('{item_knn}'))[1].version AND n.item_key = title
        UNION ALL
        (SELECT v.item_key, reel_core.dot(vector, factors)
            / (own.norm * norm + (content.params ->> 'shrink')::float8), content.model
         FROM reel_core.item_vectors v
         WHERE vector IS NOT NULL AND version = content.version AND v.item_key <> title AND norm > 0
         ORDER BY 2 DESC, 1 LIMIT 100)
        UNION ALL
        (SELECT t.item_key, (SELECT count(*) FROM unnest(terms) term WHERE term = ANY (own_terms))
            / sqrt(cardinality(terms)), 'terms'
         FROM reel_core.item_terms t WHERE vector IS NULL AND terms && own_terms
             AND t.item_key <> title
         ORDER BY 2 DESC, 1 LIMIT 100)) leads
    WHERE strength > 1e-6
    UNION ALL
    SELECT title, 3, 'habit';
END
$$;

CREATE OR REPLACE FUNCTION reel.audience(
    item_id text, n integer DEFAULT 100, at timestamptz DEFAULT now()
) RETURNS SETOF reel.audience_row LANGUAGE plpgsql STABLE SET work_mem = '128MB' SET jit = off AS $$
DECLARE
    item constant reel_core.items := reel_core.known_item(item_id);
    airing reel_core.airings;
    found_at timestamptz;
    household record;
    request record;
    profile reel_core.profiles;
    gate reel_core.gate;
    listed integer := 0;
BEGIN
    PERFORM reel_core.reject('n must be from 1 to 1000000, and at a finite time', 'Leave them out.')
    WHERE (n BETWEEN 1 AND 1000000 AND isfinite(at)) IS NOT TRUE;
    SELECT a.* INTO airing FROM reel_core.airings a JOIN reel_core.items i USING (item_key)
    WHERE item.guide_only AND item.item_key IN (i.item_key, i.title_key) AND a.ends_at > at
    ORDER BY a.starts_at, a.channel_id LIMIT 1;
    found_at := greatest(at, item.available_from, airing.starts_at);  -- a premiere's own day

    FOR household IN
        SELECT user_id, sum(fit) AS score,
            (array_agg(source ORDER BY fit DESC, source))[1] AS source
        FROM (
            -- Over the root of the history's length, or those who watch everything would lead.
            SELECT user_id, source, sum(weight * reel_core.centred(rating)) / sqrt(length) AS fit
            FROM (SELECT user_id, cardinality(item_keys) AS length, unnest(item_keys) AS item_key,
                      unnest(ratings) AS rating FROM reel_core.profiles) rated
            JOIN reel_core.leads_to(item.title_key) USING (item_key)
            GROUP BY user_id, source, length) by_source
        GROUP BY user_id HAVING sum(fit) > 1e-9 ORDER BY score DESC, user_id
    LOOP
        request := reel_core.open_screen(household.user_id, 1, found_at, '{}', '{}', false);
        profile := (request.caller).profile;
        gate := request.gate;
        CONTINUE WHEN gate.is_impersonal OR profile.user_id IS NULL;  -- it has not consented
        IF item.title_key = item.item_key AND NOT item.guide_only THEN
            gate.hidden := profile.item_keys;
            CONTINUE WHEN NOT EXISTS (
                SELECT FROM reel_core.eligible_items(gate) WHERE item_key = item.item_key);
        ELSE
            CONTINUE WHEN NOT EXISTS (
                    SELECT FROM reel_core.playable(gate, coalesce(airing.item_key, item.item_key),
                        airing))
                OR (airing.identified_by IS DISTINCT FROM 'channel' AND reel_core.was_finished(
                    household.user_id, coalesce(airing.item_key, item.item_key), '-infinity'));
        END IF;
        listed := listed + 1;
        RETURN NEXT (listed, household.user_id, household.score::real,
            household.source)::reel.audience_row;
        EXIT WHEN listed = n;
    END LOOP;
END
$$;
COMMENT ON FUNCTION reel.audience IS
    'The n households most likely to watch a title, among those that may and have not. It works '
    'for a premiere that nobody has seen, as of the day on which it comes.';
