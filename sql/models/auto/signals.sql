-- auto's step. Of each title it counts the viewers, their first views fading by half each day
-- (of_day) and each 14 days (of_weeks), and the days since the very first. Ages end with the
-- viewing, and a study's counts are scaled to all users. From those it makes the features.
CREATE OR REPLACE FUNCTION reel_core.write_signals(this_version integer, resume_after text)
RETURNS text LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET jit = off
SET work_mem = '64MB' AS $$
DECLARE
    build constant reel_core.versions := reel_core.version(this_version);
    newest constant float8 := date_part('epoch', build.ages_end_at);
    share constant float8 := least((reel_core.study(build.study_id)).share, 1);
    ranker reel_core.rankers;
    genres text[];
    expressions text;
BEGIN
    CREATE TEMP TABLE reel_titles AS
    WITH counted AS MATERIALIZED (
        SELECT item_key, count(*) AS viewers, max(days) AS days,
            sum(2 ^ -days) FILTER (WHERE days < 100) AS of_day,
            sum(2 ^ (-days / 14)) FILTER (WHERE days < 1400) AS of_weeks
        FROM (
            SELECT item_key, CASE WHEN rated IS NOT NULL
                THEN greatest(0, newest - date_part('epoch', coalesce(begun, rated))) / 86400
            END AS days
            FROM (SELECT unnest(item_keys) AS item_key, unnest(ratings) AS rating,
                      unnest(begun_at) AS begun, unnest(rated_at) AS rated
                  FROM reel_core.training_profiles(build.as_of, build.study_id, NULL)) r
            WHERE reel_core.is_liked(rating) OFFSET 0) views
        GROUP BY item_key
    )
    SELECT item_key, item_id, guide_only, coalesce(viewers, 0) / share AS viewers,
        (coalesce(of_day, 0) / share)::real::float8 AS of_day,
        (coalesce(of_weeks, 0) / share)::real::float8 AS of_weeks, coalesce(days, 0) AS days,
        ARRAY(SELECT term
              FROM (SELECT unnest(terms) AS term FROM reel_core.item_terms
                    WHERE item_key = i.item_key) its
              WHERE term ^@ 'genre:' OR term ^@ 'country:') AS terms
    FROM (SELECT * FROM reel_core.items FULL JOIN counted USING (item_key) OFFSET 0) i
    WHERE title_key = item_key AND (viewers > 0 OR NOT guide_only);

    SELECT array_agg(term),
        coalesce(array_agg(least(viewers / greatest(all_viewers, 1) + 0.0001, 0.99)), '{}')
    INTO genres, ranker.genre_shares
    FROM (SELECT term, sum(viewers) AS viewers FROM pg_temp.reel_titles, unnest(terms) term
          GROUP BY term ORDER BY 2 DESC, term LIMIT 100) commonest,
        (SELECT sum(viewers) AS all_viewers FROM pg_temp.reel_titles) total;
    INSERT INTO reel_core.genre_charts
    SELECT this_version, array_position(genres, term),
        (array_agg(item_key ORDER BY of_weeks DESC, viewers DESC, item_id))[:60]
    FROM pg_temp.reel_titles, unnest(terms) term
    WHERE term = ANY (genres) AND viewers > 0 AND NOT guide_only GROUP BY term;
    SELECT array_agg(feature), array_agg(times), string_agg(of_title, ', ')
    INTO ranker.features, ranker.times, expressions
    FROM (SELECT * FROM reel_core.features WHERE of_title IS NOT NULL ORDER BY feature) f;
    EXECUTE format($sql$
        INSERT INTO reel_core.title_signals
        SELECT $1, item_key, viewers, days,
            array_remove(ARRAY(SELECT array_position($2, unnest(terms))), NULL), ARRAY[%s]
        FROM pg_temp.reel_titles$sql$, expressions) USING this_version, genres;
    EXECUTE format(
        'SELECT ARRAY[%s] FROM (VALUES ($1, $1, $1, $1)) t (viewers, of_day, of_weeks, days)',
        expressions) INTO ranker.unwatched USING 0::float8;

    INSERT INTO reel_core.rankers
    SELECT this_version,
        greatest(reel_core.setting('list_length')::integer, (reel_core.study(build.study_id)).n),
        ranker.features, ranker.times, ranker.unwatched,
        ARRAY(SELECT item_key FROM pg_temp.reel_titles WHERE of_day > 0 AND NOT guide_only
              ORDER BY of_day DESC, item_id LIMIT 300),
        ARRAY(SELECT item_key FROM pg_temp.reel_titles WHERE viewers > 0 AND NOT guide_only
              ORDER BY of_weeks DESC, viewers DESC, item_id LIMIT 300),
        ranker.genre_shares, to_timestamp(newest), sum(viewers * ln(viewers)) / sum(viewers)
    FROM pg_temp.reel_titles WHERE viewers > 0;
    PERFORM reel_core.begin_trends(build, coalesce(to_timestamp(newest), build.as_of))
    WHERE build.study_id IS NULL;
    DROP TABLE pg_temp.reel_titles;
    RETURN NULL;
END
$$;

-- What each feature of a title is multiplied by for this household, and its liking of each genre.
-- Each liked title weighs 2^(-r/20), r of them being newer, and U is the sum of those weights.
--   use         ln((1 + its ratings) / 10)
--   mainstream  how far ln(viewers) of its titles is above the usual, as a sum over U + 3
--   lateness    the same for ln(1 + the days that a title had been out), against eleven days
--   affinities  the log-odds of (u + 5 p) / (U + 5) less those of p, for a genre with the weight u
--               and the share p of all views; up to three times that where nearly all of several
--               titles have it. The favourite has the most u times that.
-- A household is devoted to a favourite that all of its several titles have, and few of others'.
CREATE OR REPLACE FUNCTION reel_core.household_signals(
    ranker reel_core.rankers, profile reel_core.profiles, OUT factors float8[],
    OUT affinities real[], OUT favourite integer, OUT is_devoted boolean
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    within float8[] := array_fill(0::float8, ARRAY[100]);
    total float8 := 0;
    mainstream float8 := 0;
    lateness float8 := 0;
    title record;
    genre integer;
BEGIN
    FOR title IN
        SELECT genres, 2 ^ ((1 - place) / 20::float8) AS weight,
            ln(greatest(viewers, 1)::float8) - ranker.usual_popularity AS popularity,
            days - date_part('epoch', ranker.newest_event_at - at) / 86400 AS days_out
        FROM (
            SELECT key, coalesce(begun, rated) AS at,
                rank() OVER (ORDER BY coalesce(begun, rated) DESC NULLS LAST) AS place
            FROM (SELECT unnest(profile.item_keys) AS key, unnest(profile.ratings) AS rating,
                      unnest(profile.begun_at) AS begun, unnest(profile.rated_at) AS rated) r
            WHERE reel_core.is_liked(rating)) liked,
            LATERAL (SELECT * FROM reel_core.title_signals
                     WHERE version = ranker.version AND item_key = key OFFSET 0) t
        WHERE place <= 100
    LOOP
        total := total + title.weight;
        mainstream := mainstream + title.weight * coalesce(title.popularity, 0);
        IF title.days_out IS NOT NULL THEN
            lateness := lateness + title.weight * ln((1 + greatest(title.days_out, 0)) / 12);
        END IF;
        FOREACH genre IN ARRAY title.genres LOOP
            within[genre] := within[genre] + title.weight;
        END LOOP;
    END LOOP;
    SELECT ARRAY(
        SELECT CASE name
            WHEN 'use' THEN ln((1 + coalesce(cardinality(profile.item_keys), 0)) / 10.0::float8)
            WHEN 'mainstream' THEN mainstream / (total + 3)
            WHEN 'lateness' THEN lateness / (total + 3) ELSE 1 END
        FROM unnest(ranker.times) name), coalesce(array_agg(affinity), '{}'),
        (array_agg(place ORDER BY u * affinity DESC, place) FILTER (WHERE u * affinity > 0.001))[1]
    INTO factors, affinities, favourite
    FROM (SELECT place, within[place] AS u,
              ln((within[place] / p + 5) / ((total - within[place]) / (1 - p) + 5))
                  * (1 + 2 * CASE WHEN total > 1 AND within[place] > 0
                      THEN (within[place] / total) ^ 8 * least(total - 1, 1) ELSE 0 END) AS affinity
          FROM unnest(ranker.genre_shares) WITH ORDINALITY AS shares (p, place)) liking;
    is_devoted := total > 1 AND within[favourite] = total AND ranker.genre_shares[favourite] < 0.25;
END
$$;
