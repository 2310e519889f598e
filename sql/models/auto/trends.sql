-- Between builds, ticks count first views as write_signals does. A stored score is then multiplied
-- by its title's `trend`, so that no list has to be made again.

-- The weighted sum of the features that belong to a title alone, as SQL.
CREATE OR REPLACE FUNCTION reel_core.title_sum(weights jsonb) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT coalesce(string_agg(
        format('(%s) * (%s)', (weights ->> feature)::float8, of_title), ' + '), '0::float8')
    FROM reel_core.features WHERE weights ? feature AND of_title IS NOT NULL AND times IS NULL
$$;

-- From write_signals' table of titles.
CREATE OR REPLACE FUNCTION reel_core.begin_trends(build reel_core.versions, counted_at timestamptz)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    is_ranker constant boolean := reel_core.is_ranker(build.params -> 'weights');
BEGIN
    EXECUTE format($sql$
        INSERT INTO reel_core.title_trends
        SELECT $1, item_key, viewers, of_day, of_weeks, days, %s, 1 FROM pg_temp.reel_titles
        WHERE viewers > 0 AND $2$sql$, reel_core.title_sum(build.params -> 'weights'))
    USING build.version, is_ranker;
    INSERT INTO reel_core.auto_states (version, made_from, counted_at, chart_floor)
    VALUES (build.version, '{}', CASE WHEN is_ranker THEN counted_at END, (
        SELECT built FROM reel_core.title_trends WHERE version = build.version
        ORDER BY built DESC OFFSET 39 LIMIT 1));
END
$$;

-- A listener. It counts the first views that these ratings add, and takes back those that they
-- replace. A version that is locked is being dropped.
CREATE OR REPLACE FUNCTION reel_core.follow_trends(changes reel_core.rating[]) RETURNS void
LANGUAGE plpgsql SET enable_sort = on AS $$
DECLARE
    states constant reel_core.auto_states[] := ARRAY(
        SELECT s FROM reel_core.auto_states s WHERE counted_at IS NOT NULL
        FOR NO KEY UPDATE SKIP LOCKED);
    users text[];
    keys integer[];
    times timestamptz[];
    signs integer[];
BEGIN
    IF cardinality(states) = 0 THEN
        RETURN;
    END IF;
    users := ARRAY(SELECT DISTINCT user_id FROM unnest(changes));
    SELECT array_agg(item_key), array_agg(at), array_agg(sign) INTO keys, times, signs
    FROM (
        SELECT item_key, at, sum(sign)::integer AS sign
        FROM unnest(changes) c
        FULL JOIN (SELECT user_id, reel_core.unpacked(p) AS p FROM reel_core.profiles_of(users) p
                   OFFSET 0) known USING (user_id),
            width_bucket(c.item_key, (p).item_keys) place, LATERAL (
                SELECT coalesce(c.begun_at, c.rated_at), 1 WHERE reel_core.is_liked(c.rating)
                UNION ALL
                SELECT coalesce((p).begun_at[place], (p).rated_at[place]), -1
                WHERE (p).item_keys[place] = c.item_key AND reel_core.is_liked((p).ratings[place])
            ) AS views (at, sign)
        GROUP BY item_key, at HAVING sum(sign) <> 0) net;
    PERFORM reel_core.count_first_views(s, keys, times, signs) FROM unnest(states) s
    WHERE keys IS NOT NULL;
END
$$;

-- Ages move on to the newest view in steps of an hour or more, and for two days at most, so that a
-- build that is long out of date keeps its charts. Later views count as of then.
CREATE OR REPLACE FUNCTION reel_core.count_first_views(
    state reel_core.auto_states, keys integer[], times timestamptz[], signs integer[]
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    build constant reel_core.versions := reel_core.version(state.version);
    last_moment constant timestamptz := interval '48 hours' + coalesce(
        (SELECT newest_event_at FROM reel_core.rankers WHERE version = build.version), build.as_of);
    newest constant timestamptz := least(last_moment,
        coalesce((SELECT max(at) FROM unnest(times) at), state.counted_at));
    moment constant timestamptz := CASE WHEN newest >= state.counted_at + interval '1 hour'
        THEN newest ELSE state.counted_at END;
BEGIN
    EXECUTE format($sql$
        INSERT INTO reel_core.title_trends
        SELECT $1, item_key, viewers, of_day, of_weeks, days, built,
            reel_core.as_odds(%1$s - built)
        FROM (
            SELECT item_key,
                greatest(0, coalesce(t.viewers, 0) + coalesce(n.viewers, 0)) AS viewers,
                greatest(0, coalesce(t.of_day * 2 ^ -$5, 0) + coalesce(n.of_day, 0)) AS of_day,
                greatest(0, coalesce(t.of_weeks * 2 ^ (-$5 / 14), 0) + coalesce(n.of_weeks, 0))
                    AS of_weeks,
                greatest(0, t.days + $5, n.days) AS days, coalesce(built, (
                    SELECT %1$s FROM (VALUES ($8, $8, $8, $8)) z (viewers, of_day, of_weeks, days)
                )) AS built
            FROM (SELECT * FROM reel_core.title_trends WHERE version = $1 AND %2$s) t
            FULL JOIN (
                SELECT item_key, sum(sign)::float8 AS viewers, max(days) AS days,
                    sum(sign * 2 ^ -days) FILTER (WHERE days < 100) AS of_day,
                    sum(sign * 2 ^ (-days / 14)) FILTER (WHERE days < 1400) AS of_weeks
                FROM unnest($2, $3, $4) AS v (item_key, at, sign), LATERAL (
                    SELECT date_part('epoch', $6 - CASE WHEN at > $7 THEN $7 ELSE at END) / 86400
                ) AS aged (days)
                GROUP BY item_key) n USING (item_key)) counted
        ON CONFLICT (version, item_key) DO UPDATE SET (viewers, of_day, of_weeks, days, trend) = (
            excluded.viewers, excluded.of_day, excluded.of_weeks, excluded.days, excluded.trend)
        $sql$, reel_core.title_sum(build.params -> 'weights'),
        CASE WHEN moment > state.counted_at THEN 'true' ELSE 'item_key = ANY ($2)' END)
    USING state.version, keys, times, signs,
        date_part('epoch', moment - state.counted_at) / 86400, moment, last_moment, 0::float8;

    -- Titles that have risen into the chart, which stored lists may lack.
    state.rising := ARRAY(
        SELECT item_key FROM (SELECT DISTINCT unnest(keys || state.rising) AS key) concerned,
            LATERAL (SELECT item_key, trend, built + ln(trend) AS level FROM reel_core.title_trends
                     WHERE version = state.version AND item_key = key OFFSET 0) t
        WHERE trend > 1.5 AND (level < state.chart_floor) IS NOT TRUE
            AND NOT (SELECT guide_only FROM reel_core.items i WHERE i.item_key = key)
        ORDER BY level DESC, item_key LIMIT 12);
    UPDATE reel_core.auto_states SET counted_at = moment, rising = state.rising
    WHERE version = state.version AND (counted_at, rising) <> (moment, state.rising);
END
$$;

-- Makes a list by other weights than the version's follow the trend by its own.
CREATE OR REPLACE FUNCTION reel_core.with_own_trend(
    INOUT list reel_core.ranked_list, this_version integer, weights jsonb
) LANGUAGE plpgsql STABLE AS $$
BEGIN
    EXECUTE format($sql$
        SELECT array_agg(reel_core.as_odds(ln(score) + coalesce((
            SELECT %s - ln(trend) - (
                SELECT sum(($3 ->> name)::float8 * value)
                FROM unnest(r.features, r.times, coalesce((
                    SELECT features FROM reel_core.title_signals
                    WHERE version = $4 AND item_key = key), unwatched)) AS own (name, times, value)
                WHERE times IS NULL)
            FROM reel_core.title_trends WHERE version = $4 AND item_key = key), 0)) ORDER BY place)
        FROM unnest($1, $2) WITH ORDINALITY AS l (key, score, place), reel_core.rankers r
        WHERE r.version = $4$sql$, reel_core.title_sum(weights))
    INTO list.scores USING list.item_keys, list.scores, weights, this_version;
END
$$;
