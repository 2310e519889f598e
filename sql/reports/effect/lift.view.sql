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
