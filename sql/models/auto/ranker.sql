-- The lists that a ranker draws on, each named after its feature, with that feature's weight and
-- values, the best first. A title outside a list has 0. Scores with a scale come from a longer
-- list; the others are measured from where the precomputed one ends.
CREATE OR REPLACE FUNCTION reel_core.ranker_lists(
    sources reel_core.fitted_model[], weights jsonb, profile reel_core.profiles
) RETURNS reel_core.component[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    fitted reel_core.fitted_model;
    its_scale float8;
    list reel_core.candidates;
    lists reel_core.component[] := ARRAY[]::reel_core.component[];
BEGIN
    FOREACH fitted IN ARRAY sources LOOP
        CONTINUE WHEN (weights -> fitted.model > '0' AND fitted.is_personal) IS NOT TRUE;
        its_scale := (SELECT scale FROM reel_core.features WHERE feature = fitted.model);
        list := CASE WHEN its_scale IS NULL THEN reel_core.current_list(fitted, profile)
            ELSE reel_core.shortlist(
                reel_core.score(fitted, profile), profile.item_keys, reel_core.scaled_length()) END;
        lists := lists || reel_core.as_feature(fitted.model, weights, list, its_scale);
    END LOOP;
    RETURN lists;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.scaled_length() RETURNS integer
LANGUAGE sql IMMUTABLE AS $$ SELECT 200 $$;

CREATE OR REPLACE FUNCTION reel_core.as_feature(
    name text, weights jsonb, list reel_core.candidates, scale float8
) RETURNS reel_core.component LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    least_score constant float8 := greatest(
        0.9::float8 * list.scores[cardinality(list.scores)], list.scores[1] / 100::float8);
BEGIN
    RETURN (
        SELECT (name, (weights ->> name)::float8, array_agg(key), array_agg(CASE WHEN scale IS NULL
            THEN ln(greatest(1, score / least_score)) ELSE ln(1 + scale * score) END::real))
            ::reel_core.component
        FROM (SELECT unnest(list.item_keys) AS key, unnest(list.scores) AS score) best);
END
$$;

CREATE OR REPLACE FUNCTION reel_core.has_rated(profile reel_core.profiles, key integer)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT (profile.item_keys[width_bucket(key, profile.item_keys)] = key) IS TRUE
$$;

-- The 40 best unseen titles of each list and each chart, and 20 of the favourite genre's, with the
-- values of their own features (before `times`), and their genres. A title that the build does not
-- know counts as unwatched.
CREATE OR REPLACE FUNCTION reel_core.ranker_candidates(
    ranker reel_core.rankers, lists reel_core.component[], favourite integer,
    profile reel_core.profiles
) RETURNS TABLE (item_key integer, chart text, own real[], genres integer[])
LANGUAGE sql STABLE AS $$
    SELECT key, chart, coalesce(t.features, ranker.unwatched), coalesce(t.genres, '{}')
    FROM (
        SELECT key, max(chart) AS chart  -- either of the others comes after 'genre'
        FROM (
            SELECT item_keys, NULL, 40 FROM unnest(lists)
            UNION ALL
            SELECT keys,
                CASE WHEN ranker.newest_event_at IS NULL THEN 'popular' ELSE 'trending' END, 40
            FROM (VALUES (ranker.of_day), (ranker.of_weeks)) charts (keys)
            UNION ALL
            SELECT item_keys, 'genre', 20 FROM reel_core.genre_charts
            WHERE version = ranker.version AND genre = favourite) offers (keys, chart, most),
            LATERAL (SELECT key FROM (SELECT unnest(keys) AS key) listed
                     WHERE NOT reel_core.has_rated(profile, key) LIMIT most) unseen
        GROUP BY key) offered
    LEFT JOIN LATERAL (SELECT * FROM reel_core.title_signals
                       WHERE version = ranker.version AND item_key = key OFFSET 0) t ON true
$$;

-- The sum of a title's own features and its genres' for a household. A taste has the weight of each
-- own feature, then a constant, and then what each genre adds.
CREATE OR REPLACE FUNCTION reel_core.taste_sum(taste real[], own real[], genres integer[])
RETURNS float8 LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    genre integer;
    total float8 := 0;
BEGIN
    FOREACH genre IN ARRAY genres LOOP
        total := total + taste[cardinality(own) + 1 + genre];
    END LOOP;
    total := total / sqrt(greatest(cardinality(genres), 1)) + taste[cardinality(own) + 1];
    FOR place IN 1..cardinality(own) LOOP
        total := total + taste[place]::float8 * own[place];
    END LOOP;
    RETURN total;
END
$$;

-- Within what a real can hold, also when two of them are multiplied.
CREATE OR REPLACE FUNCTION reel_core.as_odds(logarithm float8) RETURNS real
LANGUAGE sql IMMUTABLE AS $$ SELECT exp(least(greatest(logarithm, -40), 40))::real $$;

-- The ranker's list, best first. A score is the title's odds of being watched next, against the
-- first. Its source is the list that adds most to it, or the chart where none adds much.
CREATE OR REPLACE FUNCTION reel_core.rank_titles(
    this_version integer, sources reel_core.fitted_model[], weights jsonb,
    profile reel_core.profiles, OUT ranked reel_core.ranked_list
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    ranker constant reel_core.rankers :=
        (SELECT r FROM reel_core.rankers r WHERE version = this_version);
    lists constant reel_core.component[] := reel_core.ranker_lists(sources, weights, profile);
    household constant record := reel_core.household_signals(ranker, profile);
    taste real[] := ARRAY(
        SELECT coalesce((weights ->> unnest)::float8, 0) * household.factors[ordinality]
        FROM unnest(ranker.features) WITH ORDINALITY) || 0::float8 || ARRAY(
        SELECT unnest(household.affinities) * coalesce((weights ->> 'genre')::float8, 0));
    constant_place constant integer := cardinality(ranker.features) + 1;
    best float8;
BEGIN
    -- Without dates or a history, only popularity is left, and the plain chart knows that best.
    IF ranker.version IS NULL
        OR (ranker.newest_event_at IS NULL AND (profile.item_keys <> '{}') IS NOT TRUE)
    THEN
        RETURN;
    END IF;
    -- Not fitted: a box that has only ever shown cartoons gets them, though hits are likelier.
    IF household.is_devoted AND weights -> 'genre' > '0' THEN
        taste[constant_place + household.favourite] :=
            taste[constant_place + household.favourite] + 3;
    END IF;
    SELECT array_agg(item_key), array_agg(reel_core.as_odds(total - most)), array_agg(source),
        max(most)
    INTO ranked.item_keys, ranked.scores, ranked.sources, best
    FROM (
        SELECT *, max(total) OVER () AS most
        FROM (
            SELECT item_key, reel_core.taste_sum(taste, own, genres) + coalesce(by_lists.total, 0)
                    AS total,
                CASE WHEN by_lists.most > 0.5 OR chart IS NULL THEN by_lists.source
                    ELSE chart END AS source
            FROM reel_core.ranker_candidates(ranker, lists, household.favourite, profile),
                reel_core.sum_of_lists(lists, item_key) by_lists
            OFFSET 0) summed) compared;
    taste[constant_place] := -coalesce(best, 0);
    ranked.taste := (SELECT string_agg(float4send(weight), '') FROM unnest(taste) weight);
    ranked := reel_core.in_order(ranked, ranker.list_length);
END
$$;

-- What the lists add to a title, and the one that adds most.
CREATE OR REPLACE FUNCTION reel_core.sum_of_lists(
    lists reel_core.component[], key integer, OUT total float8, OUT most float8, OUT source text
) LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    list reel_core.component;
    added float8;
BEGIN
    FOREACH list IN ARRAY lists LOOP
        added := list.weight * list.scores[array_position(list.item_keys, key)];
        CONTINUE WHEN added IS NULL;
        total := coalesce(total, 0) + added;
        IF (added <= most) IS NOT TRUE THEN
            most := added;
            source := list.source;
        END IF;
    END LOOP;
END
$$;
