CREATE OR REPLACE VIEW reel.daily_use AS
SELECT day, sum(recommendations)::bigint AS recommendations, sum(searches)::bigint AS searches,
    sum(browses)::bigint AS browses
FROM (
    SELECT (at AT TIME ZONE (SELECT zone FROM reel_core.operator_clock))::date AS day,
        count(*) AS recommendations, 0 AS searches, 0 AS browses
    FROM reel_core.impressions WHERE row_rank = 1 GROUP BY 1
    UNION ALL
    SELECT (at AT TIME ZONE (SELECT zone FROM reel_core.operator_clock))::date, 0,
        count(*) FILTER (WHERE type = 'search'), count(*) FILTER (WHERE type = 'browse')
    FROM reel_core.events WHERE type IN ('search', 'browse') AND at IS NOT NULL GROUP BY 1) uses
GROUP BY day;

COMMENT ON VIEW reel.daily_use IS 'Requests a day to the recommender, to search, and to browsing';
COMMENT ON COLUMN reel.daily_use.day IS 'In the operator''s zone';
COMMENT ON COLUMN reel.daily_use.recommendations IS 'Logged requests; a home screen is one';
COMMENT ON COLUMN reel.daily_use.searches IS 'Events of the type search';
COMMENT ON COLUMN reel.daily_use.browses IS 'Events of the type browse';
