CREATE OR REPLACE VIEW reel.impressions AS
SELECT nullif(p.user_id, '') AS user_id, p.at, p.request_id, p.row_name, p.row_rank,
    tile.position::integer, i.item_id, tile.source, tile.version, a.experiment, a.arm
FROM reel_core.impressions p
CROSS JOIN unnest(coalesce(p.item_keys, p.title_keys), p.sources, p.versions)
    WITH ORDINALITY AS tile (item_key, source, version, position)
LEFT JOIN reel_core.items i USING (item_key) LEFT JOIN reel_core.arms a USING (arm_id);

COMMENT ON VIEW reel.impressions IS
    'Each tile of each list that the API served, or a caller logged';
COMMENT ON COLUMN reel.impressions.user_id IS 'The household; null for similar items without one';
COMMENT ON COLUMN reel.impressions.at IS 'When it was served';
COMMENT ON COLUMN reel.impressions.request_id IS
    'As in the answer, and in the events that it led to';
COMMENT ON COLUMN reel.impressions.row_name IS
    'The home row, or recommendations, similar, whats_on or continue_watching';
COMMENT ON COLUMN reel.impressions.row_rank IS 'The row''s place on the screen, from 1';
COMMENT ON COLUMN reel.impressions.position IS 'The tile''s place in the row, from 1';
COMMENT ON COLUMN reel.impressions.item_id IS 'What was shown';
COMMENT ON COLUMN reel.impressions.source IS 'The model that gave it';
COMMENT ON COLUMN reel.impressions.version IS 'Of that model; null for one without versions';
COMMENT ON COLUMN reel.impressions.experiment IS 'The experiment that the household was in';
COMMENT ON COLUMN reel.impressions.arm IS 'Its arm';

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

CREATE OR REPLACE VIEW reel.experiments AS
SELECT experiment,
    CASE WHEN ended_at IS NOT NULL THEN 'ended' WHEN started_at IS NULL THEN 'waiting'
        ELSE 'running' END AS state,
    started_at, ended_at, arm, (upper(lots) - lower(lots))::float8 AS share, is_holdout, model,
    params
FROM reel_core.experiments JOIN reel_core.arms USING (experiment);

COMMENT ON VIEW reel.experiments IS 'Each arm of each experiment; see reel.start_experiment';
COMMENT ON COLUMN reel.experiments.experiment IS 'Its name';
COMMENT ON COLUMN reel.experiments.state IS 'waiting for a refresh, running or ended';
COMMENT ON COLUMN reel.experiments.started_at IS 'When its arms began to serve';
COMMENT ON COLUMN reel.experiments.ended_at IS 'When it was stopped';
COMMENT ON COLUMN reel.experiments.arm IS 'The arm''s name';
COMMENT ON COLUMN reel.experiments.share IS 'Of all households';
COMMENT ON COLUMN reel.experiments.is_holdout IS 'Whether its lists are the same for everyone';
COMMENT ON COLUMN reel.experiments.model IS 'What answers in place of auto';
COMMENT ON COLUMN reel.experiments.params IS 'Where they differ from that model''s usual ones';

CREATE OR REPLACE VIEW reel.customer_base AS
SELECT day, customers, new_customers FROM reel_core.customer_base;

COMMENT ON VIEW reel.customer_base IS 'The operator''s own counts, for pgreel lift. Insert here';
COMMENT ON COLUMN reel.customer_base.day IS 'Daily, weekly or monthly';
COMMENT ON COLUMN reel.customer_base.customers IS 'On that day';
COMMENT ON COLUMN reel.customer_base.new_customers IS
    'Since the row before; null to take the growth of customers';

CREATE OR REPLACE VIEW reel.lifts AS
SELECT lift_id, launch, lift, low, high, validation_error, customer_base, fitted_at
FROM reel_core.lifts;

COMMENT ON VIEW reel.lifts IS 'Each result of pgreel lift';
COMMENT ON COLUMN reel.lifts.lift_id IS 'Its weeks are in reel.lift_weeks';
COMMENT ON COLUMN reel.lifts.launch IS 'The first day with the recommender';
COMMENT ON COLUMN reel.lifts.lift IS 'The views since then over their forecast, minus 1';
COMMENT ON COLUMN reel.lifts.low IS 'Of its 95% interval';
COMMENT ON COLUMN reel.lifts.high IS 'Of its 95% interval';
COMMENT ON COLUMN reel.lifts.validation_error IS
    'The RMSE, over the mean views, of a forecast of the last quarter of the weeks before the '
    'launch';
COMMENT ON COLUMN reel.lifts.customer_base IS 'supplied or derived';
COMMENT ON COLUMN reel.lifts.fitted_at IS 'When it was worked out';

CREATE OR REPLACE VIEW reel.lift_weeks AS
SELECT lift_id, week, phase, views, customers, new_customers, forecast, low, high
FROM reel_core.lift_weeks;

COMMENT ON VIEW reel.lift_weeks IS 'The weeks behind each lift';
COMMENT ON COLUMN reel.lift_weeks.lift_id IS 'As in reel.lifts';
COMMENT ON COLUMN reel.lift_weeks.week IS 'Its first day';
COMMENT ON COLUMN reel.lift_weeks.phase IS 'training, validation or launched';
COMMENT ON COLUMN reel.lift_weeks.views IS 'The actual ones';
COMMENT ON COLUMN reel.lift_weeks.customers IS 'At its end';
COMMENT ON COLUMN reel.lift_weeks.new_customers IS 'In it';
COMMENT ON COLUMN reel.lift_weeks.forecast IS
    'Views without the recommender, from the phases before';
COMMENT ON COLUMN reel.lift_weeks.low IS 'Of the forecast''s 95% interval';
COMMENT ON COLUMN reel.lift_weeks.high IS 'Of the forecast''s 95% interval';
