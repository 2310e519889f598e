-- Writes only the difference, and notes where it may lie under live viewing. The airings that start
-- in a `given_up` span go even where nothing replaces them, unless they have aired and are part of
-- someone's history, or their channel's records are all refused.
CREATE OR REPLACE FUNCTION reel_core.swap_airings(
    given_up reel_core.channel_span[], OUT stored bigint, OUT unchanged bigint, OUT removed bigint
) LANGUAGE plpgsql AS $$
DECLARE
    unwanted constant reel_core.airings[] := ARRAY(
        SELECT a FROM unnest(given_up) g JOIN reel_core.airings a USING (channel_id)
        WHERE starts_at BETWEEN lower(span) AND upper(span) AND channel_id NOT IN (
            SELECT channel_id FROM pg_temp.reel_given WHERE channel_id IS NOT NULL
            GROUP BY channel_id HAVING count(cause) = count(*)));
    watched integer[] :=
        ARRAY(SELECT DISTINCT item_key FROM unnest(unwanted) WHERE starts_at < now());
BEGIN
    IF watched <> '{}' THEN
        watched := ARRAY(SELECT reel_core.watched_among(watched));
    END IF;
    CREATE TEMP TABLE reel_swaps AS
    WITH spans AS (
        -- A gap of more than a day is not covered, so one mistyped date wipes nothing.
        SELECT channel_id, lower(span) AS since, upper(span) - interval '24 hours' AS until
        FROM (SELECT channel_id,
                  unnest(range_agg(tstzrange(starts_at, ends_at + interval '24 hours'))) AS span
              FROM pg_temp.reel_programmes GROUP BY channel_id) padded
    ), dropped AS MATERIALIZED (
        SELECT * FROM unnest(unwanted)
        WHERE starts_at >= now() OR item_key NOT IN (SELECT unnest(watched))
    ), held AS MATERIALIZED (
        SELECT a.*, since FROM spans s, reel_core.airings_between(s.channel_id, since, until) a
        WHERE ((a.channel_id, starts_at) IN (SELECT channel_id, starts_at FROM dropped)) IS NOT TRUE
        UNION ALL
        SELECT *, starts_at FROM dropped
    ), versions AS (
        SELECT -1 AS sign, starts_at, ends_at, show_hash, item_key, min_age, channel_id,
            identified_by, subtitle, age_labels, starts_at < since AS is_cut
        FROM held
        UNION ALL
        -- One that began before the span now ends where that starts.
        SELECT 1, starts_at, since, show_hash, item_key, min_age, channel_id, identified_by,
            subtitle, age_labels, true
        FROM held WHERE starts_at < since
        UNION ALL
        SELECT 1, starts_at, ends_at, hashtextextended(coalesce(
                (SELECT item_id FROM reel_core.items
                 WHERE item_key = coalesce(i.series_key, i.parent_key)), on_channel), 0),
            item_key, p.min_age, p.channel_id, identified_by, subtitle, p.age_labels, false
        FROM pg_temp.reel_programmes p JOIN reel_core.items i ON i.item_id = p.programme
    )
    SELECT sum(sign) AS sign, bool_or(is_cut) AS is_cut, starts_at, ends_at, show_hash, item_key,
        min_age, channel_id, identified_by, subtitle, age_labels
    FROM versions GROUP BY 3, 4, 5, 6, 7, 8, 9, 10, 11;
    ANALYZE pg_temp.reel_swaps (sign);

    DELETE FROM reel_core.airings a USING pg_temp.reel_swaps s
    WHERE sign < 0 AND (a.channel_id, a.starts_at) = (s.channel_id, s.starts_at);
    INSERT INTO reel_core.airings
    SELECT starts_at, ends_at, show_hash, item_key, min_age, channel_id, identified_by, subtitle,
        age_labels
    FROM pg_temp.reel_swaps WHERE sign > 0 ORDER BY channel_id, starts_at;
    PERFORM reel_core.note_airings();
    INSERT INTO reel_core.stale_spans (channel_id, span)
    SELECT channel_id, tstzrange(min(starts_at), max(ends_at)) FROM pg_temp.reel_swaps
    WHERE sign <> 0 AND starts_at < clock_timestamp() + interval '5 hours' GROUP BY channel_id;

    -- Another label for the same age is no change to an airing.
    SELECT count(*) FILTER (WHERE sign > 0), count(*) FILTER (WHERE sign = 0),
        count(*) FILTER (WHERE sign < 0)
    INTO stored, unchanged, removed
    FROM (SELECT sum(sign) AS sign FROM pg_temp.reel_swaps WHERE NOT is_cut
          GROUP BY channel_id, starts_at, ends_at, show_hash, item_key, min_age, identified_by,
              subtitle) swaps;
    DROP TABLE pg_temp.reel_swaps;
END
$$;

-- Keeps, with each item in reel_swaps, what its airings say of its limits. That outlasts them: an
-- age falls only where the airing that gave it is replaced, and another, or the catalogue, has one.
CREATE OR REPLACE FUNCTION reel_core.note_airings() RETURNS void
LANGUAGE plpgsql SET enable_hashjoin = off SET enable_mergejoin = off AS $$
DECLARE
    changed integer[];
BEGIN
    WITH swapped AS (
        SELECT item_key AS key, max(min_age) FILTER (WHERE sign < 0) AS age_gone,
            array_agg(channel_id) FILTER (WHERE sign < 0 AND min_age IS NULL) AS unrated_gone
        FROM pg_temp.reel_swaps WHERE sign <> 0 GROUP BY item_key
    ), noted AS MATERIALIZED (
        SELECT key, coalesce(i.aired_on, first_channel) AS channel,
            CASE WHEN is_rated_anew THEN highest ELSE greatest(highest, i.guide_age) END AS age,
            (SELECT array_agg(DISTINCT label) FILTER (WHERE label IS NOT NULL) FROM (
                SELECT unnest(coalesce(age_labels, ARRAY[min_age::text])) AS label
                FROM reel_core.airings WHERE item_key = key
                UNION ALL
                SELECT unnest(coalesce(i.guide_labels, ARRAY[i.guide_age::text]))
                WHERE NOT is_rated_anew) given) AS labels,
            (SELECT array_agg(DISTINCT id) FROM unnest(i.unrated_on || unrated) id
             WHERE id = ANY (unrated) OR id <> ALL (coalesce(unrated_gone, '{}'))) AS channels
        FROM swapped JOIN reel_core.items i ON i.item_key = key, LATERAL (
            SELECT max(min_age) AS highest,
                (array_agg(channel_id ORDER BY starts_at, channel_id))[1] AS first_channel,
                array_agg(channel_id) FILTER (WHERE min_age IS NULL) AS unrated
            FROM reel_core.airings WHERE item_key = key) stored,
            coalesce(age_gone >= i.guide_age AND coalesce(highest, i.min_age) IS NOT NULL, false)
                is_rated_anew
    ), written AS (
        UPDATE reel_core.items i
        SET (guide_age, guide_labels, aired_on, unrated_on) = (age, labels, channel, channels)
        FROM noted
        WHERE i.item_key = key AND (guide_age, guide_labels, aired_on, unrated_on)
            IS DISTINCT FROM (age, labels, channel, channels)
        RETURNING key
    )
    SELECT array_agg(key) INTO changed FROM written;
    PERFORM reel_core.settle_many(
        ARRAY(SELECT unnest(changed) UNION SELECT item_key FROM pg_temp.reel_described));
END
$$;
