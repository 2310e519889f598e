CREATE OR REPLACE FUNCTION reel_core.event_fields() RETURNS text[]
LANGUAGE sql IMMUTABLE AS $$
    SELECT ARRAY['user_id', 'item_id', 'channel_id', 'type', 'at', 'seconds', 'position', 'rating',
        'playback_id', 'event_id', 'request_id', 'origin', 'minutes', 'ended_at']
$$;

-- Text to typed events, each either whole or with the cause of its refusal. Every way in passes
-- here. `rating_max` is the top of the source's scale.
CREATE OR REPLACE FUNCTION reel_core.parse_events(
    records reel_core.raw_event[], zone text, rating_max numeric, may_be_undated boolean
) RETURNS SETOF reel_core.parsed_event LANGUAGE sql STABLE AS $$
    WITH typed AS (
        SELECT r.*,
            coalesce(lower(r.type), CASE WHEN r.rating IS NOT NULL THEN 'rating'
                WHEN r.item_id IS NULL AND r.channel_id IS NOT NULL THEN 'live' ELSE 'play' END)
                AS kind,
            reel_core.to_time(r.at, zone) AS began,
            CASE WHEN r.ended_at IS NOT NULL THEN reel_core.to_time(r.ended_at, zone) END AS ended,
            reel_core.to_number(r.position) AS reached,
            reel_core.to_number(r.rating) AS given
        FROM unnest(records) r OFFSET 0
    ), measured AS (
        -- Only viewing has a length, so a diary's column of runtimes adds nothing to a rating.
        SELECT t.*, CASE WHEN seconds IS NOT NULL THEN reel_core.to_number(seconds)
            WHEN kind NOT IN ('play', 'live') THEN NULL
            WHEN minutes IS NOT NULL THEN reel_core.to_number(minutes) * 60
            ELSE extract(epoch FROM ended - began) END AS watched
        FROM typed t OFFSET 0
    ), timed AS (
        SELECT m.*, coalesce(began, ended - interval '1 second'
            * CASE WHEN watched <= 604800 THEN watched ELSE 0 END) AS instant
        FROM measured m
    ), judged AS (
        SELECT t.*, coalesce(
            fault,
            reel_core.id_fault('user_id', user_id), reel_core.id_fault('item_id', item_id),
            reel_core.id_fault('channel_id', channel_id), reel_core.id_fault('event_id', event_id),
            reel_core.id_fault('playback_id', playback_id),
            reel_core.id_fault('request_id', request_id), reel_core.id_fault('origin', origin),
            CASE
                WHEN user_id IS NULL THEN 'user_id is missing'
                WHEN kind NOT IN
                    ('play', 'purchase', 'rating', 'like', 'dislike', 'live', 'search', 'browse')
                THEN format('unknown type %s; known: %s', reel_core.quoted(type),
                    array_to_string(enum_range(NULL::reel_core.event_type), ', '))
                WHEN kind = 'live' AND (channel_id IS NULL OR coalesce(at, ended_at) IS NULL
                    OR (coalesce(seconds, minutes) IS NULL AND num_nulls(at, ended_at) > 0))
                THEN 'a live event needs channel_id, at and seconds'
                WHEN item_id IS NULL AND kind NOT IN ('live', 'search', 'browse')
                THEN 'item_id is missing'
                WHEN at IS NULL AND ended_at IS NULL AND NOT may_be_undated THEN 'at is missing'
                WHEN at IS NOT NULL AND began IS NULL THEN reel_core.time_fault('at', at, zone)
                WHEN ended_at IS NOT NULL AND ended IS NULL AND (at IS NULL
                    OR (kind IN ('play', 'live') AND coalesce(seconds, minutes) IS NULL))
                THEN reel_core.time_fault('ended_at', ended_at, zone)
                WHEN instant > statement_timestamp() + interval '10 minutes'
                THEN format('at %s is more than 10 minutes in the future',
                    reel_core.quoted(coalesce(at, ended_at)))
                WHEN seconds IS NOT NULL AND (watched <= 604800) IS NOT TRUE
                THEN format('seconds %s is not a number from 0 to 604800',
                    reel_core.quoted(seconds))
                WHEN minutes IS NOT NULL AND kind IN ('play', 'live')
                    AND (watched <= 604800) IS NOT TRUE
                THEN format('minutes %s is not a number from 0 to 10080', reel_core.quoted(minutes))
                WHEN watched NOT BETWEEN 0 AND 604800
                THEN format('ended_at %s is before at, or more than 7 days after it',
                    reel_core.quoted(ended_at))
                WHEN position IS NOT NULL AND (reached <= 604800) IS NOT TRUE
                THEN format('position %s is not a number from 0 to 604800',
                    reel_core.quoted(position))
                WHEN kind = 'rating' AND rating IS NULL THEN 'rating is missing'
                WHEN kind <> 'rating' AND rating IS NOT NULL
                THEN format('an event of type %s has no rating: send that as an event of its own',
                    kind)
                WHEN rating IS NOT NULL AND (given BETWEEN lowest AND rating_max) IS NOT TRUE
                THEN format('rating %s is not a number from %s to %s',
                    reel_core.quoted(rating), lowest, trim_scale(rating_max))
            END) AS cause
        FROM timed t, (SELECT CASE WHEN rating_max = 5 THEN 0.5 ELSE 0 END AS lowest) scale OFFSET 0
    ), valued AS (
        SELECT j.*,
            CASE WHEN cause IS NULL THEN kind::reel_core.event_type END AS event_type,
            CASE WHEN cause IS NULL THEN round(watched, 3) END AS exact_seconds,
            CASE WHEN cause IS NULL THEN round(reached, 3) END AS exact_position,
            CASE WHEN cause IS NULL AND given IS NOT NULL
                THEN round(greatest(given * 5 / rating_max, 0.5), 6) END AS exact_rating
        FROM judged j
    )
    SELECT line, cause,
        CASE WHEN cause IS NOT NULL THEN coalesce(original, jsonb_strip_nulls(jsonb_build_object(
            'user_id', user_id, 'item_id', item_id, 'channel_id', channel_id, 'type', type,
            'at', at, 'seconds', seconds, 'position', position, 'rating', rating,
            'playback_id', playback_id, 'event_id', event_id, 'request_id', request_id,
            'origin', origin, 'minutes', minutes, 'ended_at', ended_at)))
        END,
        user_id, item_id, channel_id, event_type, instant,
        exact_seconds::real, exact_position::real, exact_rating::real,
        playback_id, event_id, request_id, origin,
        -- Stored, and so part of the format: it must not depend on spelling or session settings.
        substr(sha256(convert_to(format(E'%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s',
            kind, extract(epoch FROM instant), exact_seconds, exact_position, exact_rating,
            channel_id, playback_id, event_id, request_id, origin), 'UTF8')), 1, 12)
    FROM valued
$$;
