CREATE OR REPLACE VIEW reel_core.findings_on_data (name, status, detail, remedy) AS
SELECT 'backlog',
    -- Without clips, a nightly refresh is soon enough.
    CASE WHEN age > CASE WHEN has_clips THEN interval '5 minutes' ELSE interval '2 days' END
        THEN 'warning' ELSE 'ok' END,
    format('%s events and %s changed items are waiting for a tick', events, items)
        || coalesce('; the oldest has waited ' || date_trunc('second', age), ''),
    CASE WHEN has_clips THEN 'The realtime model lacks them. '
        ELSE 'Lists are right, but slower. ' END
        || 'Run pgreel worker, or CALL reel.tick() from pg_cron.'
FROM reel_core.backlog(), LATERAL (
    SELECT EXISTS (SELECT FROM reel_core.items
        WHERE (SELECT reel_core.realtime_params() -> 'kinds') ? kind) AS has_clips) catalogue
WHERE reel_core.is_store_reachable()

UNION ALL
SELECT 'realtime',
    CASE WHEN refill_after IS NULL AND clock <= now() + interval '1 minute'
        AND ticked_at > now() - interval '5 minutes' THEN 'ok' ELSE 'warning' END,
    concat(CASE WHEN refill_after IS NOT NULL THEN 'being rebuilt; ' END,
        'the last tick was ', date_trunc('second', greatest(now() - ticked_at, '0')), ' ago, for ',
        clock),
    'Nothing expires without ticks. Run pgreel worker, or CALL reel.tick() from pg_cron.'
FROM reel_core.realtime_state
WHERE refill_after IS NOT NULL OR clock > now() + interval '1 minute'
    OR EXISTS (SELECT FROM reel_core.live_items)

UNION ALL
SELECT 'refused records', CASE WHEN count(*) > 0 THEN 'warning' ELSE 'ok' END,
    format('%s in the last day', count(*)), 'SELECT * FROM reel.refusals shows each cause.'
FROM reel_core.refusals
WHERE refused_at > now() - interval '1 day' AND record IS NOT NULL

UNION ALL
SELECT 'impressions', 'warning',
    format('%s served lists were not logged in the last day', sum(lists)),
    'The database was away or slow for too long. Reports lack those lists.'
FROM reel_core.lost_impressions WHERE noted_at > now() - interval '1 day' HAVING count(*) > 0

UNION ALL
SELECT 'experiment', 'warning', experiment || ' is waiting for its models', 'Run pgreel refresh.'
FROM reel_core.experiments WHERE started_at IS NULL AND ended_at IS NULL

UNION ALL
SELECT 'uncatalogued items',
    CASE WHEN bool_or(catalogued) AND NOT bool_and(catalogued) THEN 'warning' ELSE 'ok' END,
    format('%s of %s are known only from events or episodes',
        count(*) FILTER (WHERE NOT catalogued), count(*)),
    'No list shows them. Load their records: SELECT * FROM reel.items WHERE NOT catalogued.'
FROM reel_core.items WHERE withdrawn_at IS NULL AND NOT guide_only AND NOT removed

UNION ALL
SELECT 'guide', CASE WHEN min(hours) >= 24 THEN 'ok' ELSE 'warning' END,
    format('%s hours are left on the channel with the fewest; %s of %s channels have under 24',
        floor(min(hours)), count(*) FILTER (WHERE hours < 24), count(*)),
    'Load a newer guide: pgreel load guide FILE.'
FROM (
    SELECT greatest(0, date_part('epoch', ends_at - now()) / 3600) AS hours,
        ends_at > max(ends_at) OVER () - interval '21 days' AS is_carried
    FROM reel.channels c, LATERAL (
        SELECT ends_at FROM reel_core.airings WHERE channel_id = c.channel_id
        ORDER BY starts_at DESC LIMIT 1) last_airing) per_channel
WHERE is_carried HAVING count(*) > 0

UNION ALL
SELECT 'age labels', 'warning',
    format('%s are unknown, and count as 18: %s', count(*), array_to_string(
        (array_agg(concat_ws(':', system, label) ORDER BY items DESC, label))[:10], ', ')),
    'Say what each of reel.unknown_age_labels means: reel.set_age_label.'
FROM reel.unknown_age_labels HAVING count(*) > 0

UNION ALL
SELECT 'unrated airings', CASE WHEN count(min_age) < count(*) THEN 'warning' ELSE 'ok' END,
    format('%s of the guide''s %s have no age', count(*) - count(min_age), count(*)),
    'No household with an age limit is shown them. Give channels a min_age: reel.upsert_channels.'
FROM reel.airings
WHERE ends_at > (SELECT CASE WHEN max(ends_at) > now() THEN now() ELSE '-infinity' END
    FROM reel_core.airings)
HAVING count(*) > 0;
