-- The model, and the chart of what is being watched now. Neither has versions.
CREATE OR REPLACE FUNCTION reel_core.realtime_models() RETURNS reel_core.fitted_model[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    fitted reel_core.fitted_model := (
        SELECT reel_core.fitted(m, NULL, true) FROM reel_core.models m
        WHERE reel_core.is_realtime(model));
BEGIN
    fitted.params := reel_core.realtime_params();
    RETURN ARRAY[fitted, reel_core.plain_source('trending', 'live_chart', 'Trending now')];
END
$$;

CREATE OR REPLACE FUNCTION reel_core.pairs_similar(watched integer) RETURNS reel_core.candidates
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT (array_agg(item_key), array_agg(cosine::real))::reel_core.candidates
        FROM reel_core.likely_partners(watched) WHERE cosine > 1e-30);
END
$$;

-- A profile's newest living views. Each fades by its age at the model's newest view, so that a
-- quiet spell changes no list.
CREATE OR REPLACE FUNCTION reel_core.recent_views(
    fitted reel_core.fitted_model, profile reel_core.profiles
) RETURNS reel_core.candidates LANGUAGE plpgsql STABLE AS $$
DECLARE
    state constant reel_core.realtime_state := reel_core.realtime_state();
BEGIN
    RETURN (
        SELECT (array_agg(item_key), array_agg((2 ^ -least(60, greatest(0,
            date_part('epoch', state.newest_view_at - viewed_at) / state.half_life)))::real))
            ::reel_core.candidates
        FROM reel_core.living_views(state, profile, (fitted.params ->> 'recent_views')::integer));
END
$$;

-- A candidate's score is the sum, over the recent views, of the share of their viewers who have
-- watched it too.
CREATE OR REPLACE FUNCTION reel_core.pairs_score(
    fitted reel_core.fitted_model, profile reel_core.profiles, above real
) RETURNS reel_core.candidates LANGUAGE plpgsql STABLE AS $$
DECLARE
    recent constant reel_core.candidates := reel_core.recent_views(fitted, profile);
BEGIN
    RETURN (
        SELECT (array_agg(item_key), array_agg(score::real))::reel_core.candidates
        FROM (
            SELECT p.item_key, sum(weight * share) AS score
            FROM (SELECT unnest(recent.item_keys) AS key, unnest(recent.scores) AS weight) viewed,
                reel_core.likely_partners(key) p
            GROUP BY p.item_key) totals
        WHERE score > 1e-30);
END
$$;

CREATE OR REPLACE FUNCTION reel_core.pairs_support(
    fitted reel_core.fitted_model, profile reel_core.profiles, keys integer[]
) RETURNS reel_core.candidates[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    recent constant reel_core.candidates := reel_core.recent_views(fitted, profile);
BEGIN
    RETURN ARRAY(
        SELECT (
            SELECT (array_agg(key), array_agg((weight * share)::real))::reel_core.candidates
            FROM (SELECT unnest(recent.item_keys) AS key, unnest(recent.scores) AS weight) viewed,
                LATERAL (SELECT i FROM reel_core.live_items i WHERE item_key = key OFFSET 0) live,
                reel_core.partners(i, ARRAY[candidate])
            WHERE weight * share > 1e-30)
        FROM unnest(keys) candidate);
END
$$;

-- The items with the largest living audience, each as a share of the largest.
CREATE OR REPLACE FUNCTION reel_core.live_chart_pick(
    fitted reel_core.fitted_model, gate reel_core.gate, n integer
) RETURNS reel_core.pick[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    top constant float8 := (SELECT max(level) FROM reel_core.live_items);
BEGIN
    RETURN ARRAY(
        SELECT (item_key, item_id, title, 2 ^ greatest(level - top, -100), 'trending', false)
            ::reel_core.pick
        FROM (
            SELECT i.*, level
            FROM (SELECT item_key AS key, level FROM reel_core.live_items
                  ORDER BY level DESC LIMIT 5000) leaders,
                LATERAL (SELECT item_key, item_id, title FROM reel_core.eligible_items(gate)
                         WHERE item_key = key OFFSET 0) i
            ORDER BY level DESC FETCH FIRST (n) ROWS WITH TIES) best
        ORDER BY level DESC, item_id LIMIT n);
END
$$;

-- What recommend blends: co-views with the recent views, and the current audience.
CREATE OR REPLACE FUNCTION reel_core.realtime_components(
    fitted reel_core.fitted_model, profile reel_core.profiles
) RETURNS reel_core.component[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    coviewed constant reel_core.candidates := reel_core.pairs_score(fitted, profile, NULL);
    top constant float8 := (SELECT max(level) FROM reel_core.live_items);
BEGIN
    RETURN ARRAY(
        SELECT (fitted.model, 1, coviewed.item_keys, coviewed.scores)::reel_core.component
        WHERE coviewed.item_keys IS NOT NULL
        UNION ALL
        SELECT ('trending', (fitted.params ->> 'trend_weight')::float8, array_agg(item_key),
            array_agg((2 ^ greatest(level - top, -100))::real))::reel_core.component
        FROM (SELECT item_key, level FROM reel_core.live_items ORDER BY level DESC LIMIT 100) head
        HAVING count(*) > 0);
END
$$;
