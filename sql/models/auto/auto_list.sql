-- auto's list for one request: the household's stored list while that is current, else the same
-- made on the spot; and then what the request's moment adds. Its scores lack only the trend.
CREATE OR REPLACE FUNCTION reel_core.auto_list(
    caller reel_core.caller, params jsonb, at timestamptz, OUT list reel_core.ranked_list
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    this_version constant integer := (caller.versions ->> 'auto')::integer;
    weights constant jsonb := params -> 'weights';
    content constant reel_core.fitted_model := reel_core.content_model(caller);
    leads reel_core.component[];
    lead reel_core.component;
    outsiders integer[] := caller.rising;
    best real;
BEGIN
    list := caller.list;
    IF list.item_keys IS NULL OR (weights ? content.model AND (caller.liked_terms <> '{}'
        OR reel_core.has_content_news(content, (caller.profile).item_keys, true)))
    THEN
        list := reel_core.recipe_list(this_version,
            reel_core.sources_of(caller, 'auto', reel_core.weighed_models(weights)),
            weights, caller.profile);
    END IF;
    IF (list.item_keys <> '{}') IS NOT TRUE THEN
        list := reel_core.chart_list(reel_core.sources_of(caller, 'auto', NULL));
    END IF;
    IF list.because_keys IS NOT NULL THEN
        list.because_keys := reel_core.keys_for_slot(list, caller.naming_slot);
    END IF;

    leads := reel_core.leads_of(caller, params, list.taste IS NOT NULL, at);
    FOREACH lead IN ARRAY leads LOOP
        outsiders := outsiders || lead.item_keys;
    END LOOP;
    IF NOT outsiders <@ list.item_keys THEN
        best := list.scores[1];
        list := reel_core.with_outsiders(list, outsiders, caller.rising, this_version);
    END IF;
    IF list.taste IS NOT NULL
        AND weights <> (reel_core.serving(caller, 'auto')).params -> 'weights'
    THEN
        list := reel_core.with_own_trend(list, this_version, weights);
    END IF;
    FOREACH lead IN ARRAY leads LOOP
        best := coalesce(best, nullif(list.scores[1], 0), 1);
        list := reel_core.lean(list, lead, best, weights,
            CASE lead.source WHEN 'new' THEN content.model END);
    END LOOP;
END
$$;

-- Adds these titles to a list that lacks them. The ranker scores them by the household's taste.
CREATE OR REPLACE FUNCTION reel_core.with_outsiders(
    INOUT list reel_core.ranked_list, keys integer[], rising integer[], this_version integer
) LANGUAGE plpgsql STABLE AS $$
BEGIN
    WITH household AS MATERIALIZED (
        SELECT array_agg(score) AS taste FROM reel_core.unpack_list(list.taste, list.taste))
    SELECT list.item_keys || array_agg(key),
        list.sources || array_agg(CASE WHEN key = ANY (rising) THEN 'trending' END),
        list.scores || array_agg(CASE WHEN list.taste IS NULL THEN 0 ELSE reel_core.as_odds(
            reel_core.taste_sum((SELECT taste FROM household), coalesce(t.features,
                (SELECT unwatched FROM reel_core.rankers WHERE version = this_version)),
                coalesce(t.genres, '{}'))) END)
    INTO list.item_keys, list.sources, list.scores
    FROM (SELECT DISTINCT unnest(keys) AS key) wanted
    LEFT JOIN LATERAL (SELECT * FROM reel_core.title_signals
                       WHERE version = this_version AND item_key = key OFFSET 0) t ON true
    WHERE key <> ALL (list.item_keys);
END
$$;

-- The titles of a list at their places, each with its score as of the last tick.
CREATE OR REPLACE FUNCTION reel_core.live_entries(list reel_core.ranked_list, this_version integer)
RETURNS TABLE (place integer, key integer, score real) LANGUAGE sql STABLE AS $$
    SELECT place, key, score * CASE WHEN list.taste IS NULL THEN 1 ELSE coalesce((
        SELECT trend FROM reel_core.title_trends WHERE version = this_version AND item_key = key
    ), 1) END
    FROM (SELECT generate_subscripts(list.item_keys, 1) AS place, unnest(list.item_keys) AS key,
              unnest(list.scores) AS score) entries
    WHERE score > 0
$$;

-- The same as a blend, with one component for each source.
CREATE OR REPLACE FUNCTION reel_core.live_components(
    list reel_core.ranked_list, this_version integer
) RETURNS reel_core.component[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    sources constant text[] := list.sources;
BEGIN
    RETURN ARRAY(
        SELECT (sources[place], 1, array_agg(key), array_agg(score))::reel_core.component
        FROM reel_core.live_entries(list, this_version) GROUP BY sources[place]);
END
$$;
