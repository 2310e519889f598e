-- Feedback at time t counts 2^(t / half_life), so the old fades without being touched, and the
-- cosine cancels the common scale. That number would overflow, and floats do not subtract exactly,
-- so it is kept as a bucket of 16 half-lives and a whole weight from 2^18 to 2^34 within it.
CREATE OR REPLACE FUNCTION reel_core.bucket_of(at timestamptz, half_life float8) RETURNS integer
LANGUAGE sql STABLE AS $$
    SELECT coalesce(floor(date_part('epoch', at) / half_life / 16), 0)::integer
$$;

CREATE OR REPLACE FUNCTION reel_core.weight_of(at timestamptz, half_life float8) RETURNS bigint
LANGUAGE sql STABLE AS $$
    SELECT coalesce(2 ^ (18 + date_part('epoch', at) / half_life
        - 16::float8 * reel_core.bucket_of(at, half_life)), 1)::bigint
$$;

-- A weight divided by 2^level. Below 2^-900 it is as good as nothing, and would underflow.
CREATE OR REPLACE FUNCTION reel_core.scaled(weight bigint, bucket integer, level float8)
RETURNS float8
LANGUAGE sql IMMUTABLE AS $$ SELECT weight * 2 ^ greatest(16::float8 * bucket - level, -900) $$;

-- What the deltas add to each pair. A pair of feedback counts as the older of the two does.
CREATE OR REPLACE FUNCTION reel_core.pair_changes(deltas reel_core.feedback_delta[])
RETURNS TABLE (low_key integer, high_key integer, bucket integer, weight bigint, pairings bigint)
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY
    WITH netted AS MATERIALIZED (
        -- Feedback of which only the expiry has changed stays.
        SELECT m.user_id, m.item_key, m.bucket, m.weight, sum(m.sign)::integer AS sign
        FROM unnest(deltas) m GROUP BY 1, 2, 3, 4
    )
    SELECT least(a.item_key, b.item_key), greatest(a.item_key, b.item_key),
        least(a.bucket, b.bucket),
        sum(a.sign * CASE WHEN (a.bucket, a.weight) < (b.bucket, b.weight)
            THEN a.weight ELSE b.weight END)::bigint,
        sum(a.sign)
    FROM netted a JOIN netted b ON b.user_id = a.user_id
    WHERE a.sign <> 0 AND (b.sign = 0 OR (b.sign = a.sign AND b.item_key >= a.item_key))
    GROUP BY 1, 2, 3;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.count_deltas(deltas reel_core.feedback_delta[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    changes constant reel_core.pair_change[] :=
        ARRAY(SELECT c::reel_core.pair_change FROM reel_core.pair_changes(deltas) c);
BEGIN
    PERFORM reel_core.write_pairs(changes);
    PERFORM reel_core.keep_shortlists(changes, reel_core.write_live_items(changes));
END
$$;

CREATE OR REPLACE FUNCTION reel_core.write_pairs(changes reel_core.pair_change[]) RETURNS void
LANGUAGE plpgsql SET enable_hashjoin = off SET enable_mergejoin = off SET enable_sort = on AS $$
BEGIN
    MERGE INTO reel_core.pairs p
    USING (SELECT * FROM unnest(changes) WHERE weight <> 0 ORDER BY low_key, high_key) c
    ON (p.low_key, p.high_key, p.bucket) = (c.low_key, c.high_key, c.bucket)
    WHEN MATCHED AND p.weight + c.weight = 0 THEN DELETE
    WHEN MATCHED THEN UPDATE SET weight = p.weight + c.weight
    WHEN NOT MATCHED THEN INSERT (low_key, high_key, bucket, weight)
        VALUES (c.low_key, c.high_key, c.bucket, c.weight);
END
$$;

-- Keeps each item's c_ii, and an estimate of its pairings from one pair in 16: counting them all
-- would write every partner's row. Returns the written items that are hits.
CREATE OR REPLACE FUNCTION reel_core.write_live_items(changes reel_core.pair_change[])
RETURNS integer[] LANGUAGE plpgsql AS $$
DECLARE
    keys integer[];
    gains bigint[];
BEGIN
    SELECT array_agg(key), array_agg(gain) INTO keys, gains
    FROM (
        SELECT key, sum(gain)::bigint AS gain
        FROM (SELECT unnest(ARRAY[low_key, high_key]) AS key,
                  CASE WHEN low_key = high_key THEN 0 ELSE 16 * pairings END AS gain
              FROM unnest(changes)
              WHERE low_key = high_key OR hashint4(hashint4(low_key) # high_key) & 15 = 0) sides
        GROUP BY key) touched;

    MERGE INTO reel_core.live_items i
    USING (
        SELECT key, gain, (
            SELECT 16::float8 * newest
                + ln(sum(reel_core.scaled(weight, bucket, 16::float8 * newest))) / ln(2::float8)
            FROM (SELECT weight, bucket, max(bucket) OVER () AS newest FROM reel_core.pairs
                  WHERE low_key = key AND high_key = key) buckets
            GROUP BY newest) AS level
        FROM unnest(keys, gains) AS touched (key, gain) OFFSET 0) c
    ON i.item_key = c.key
    WHEN MATCHED AND c.level IS NULL THEN DELETE
    WHEN MATCHED THEN UPDATE SET level = c.level, pairings = i.pairings + c.gain
    WHEN NOT MATCHED THEN INSERT (item_key, level, pairings) VALUES (c.key, c.level, c.gain);

    RETURN ARRAY(
        SELECT key FROM unnest(keys, gains) AS touched (key, gain)
        WHERE gain > 0
            AND reel_core.is_hit((SELECT i FROM reel_core.live_items i WHERE item_key = key)));
END
$$;

CREATE OR REPLACE FUNCTION reel_core.is_hit(item reel_core.live_items) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$ SELECT item.pairings > 1000 $$;
