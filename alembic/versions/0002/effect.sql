-- One row for each list, or row of a home screen, that was served. Arrays are by position.
CREATE TABLE reel_core.impressions (
    at timestamptz NOT NULL,
    arm_id integer,
    row_rank integer NOT NULL,
    user_id text COLLATE "C" NOT NULL,  -- empty where the request named none
    request_id text COLLATE "C" NOT NULL,
    row_name text COLLATE "C" NOT NULL,
    title_keys integer[] NOT NULL,
    item_keys integer[],  -- null where each item is its own title
    sources text[] COLLATE "C" NOT NULL,
    versions integer[] NOT NULL,
    PRIMARY KEY (user_id, at, request_id, row_name)
);
CREATE INDEX ON reel_core.impressions USING brin (at);

CREATE TABLE reel_core.lost_impressions (noted_at timestamptz NOT NULL, lists bigint NOT NULL);

CREATE TABLE reel_core.experiments (
    experiment text PRIMARY KEY,
    started_at timestamptz,  -- null while it waits for its models
    ended_at timestamptz
);
CREATE UNIQUE INDEX one_open_experiment ON reel_core.experiments ((true)) WHERE ended_at IS NULL;

-- A household is in the arm whose range holds its lot.
CREATE TABLE reel_core.arms (
    arm_id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    experiment text NOT NULL REFERENCES reel_core.experiments,
    arm text NOT NULL,
    lots numrange NOT NULL,
    is_holdout boolean NOT NULL,
    model text NOT NULL,
    params jsonb NOT NULL,
    version integer,  -- its own build, where its parameters need one
    UNIQUE (experiment, arm)
);

CREATE TABLE reel_core.customer_base (
    day date PRIMARY KEY,
    customers integer NOT NULL CONSTRAINT customers_are_positive CHECK (customers > 0),
    new_customers integer CONSTRAINT new_customers_are_not_negative CHECK (new_customers >= 0)
);

CREATE TABLE reel_core.lifts (
    lift_id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    launch date NOT NULL,
    lift float8 NOT NULL,
    low float8 NOT NULL,
    high float8 NOT NULL,
    validation_error float8 NOT NULL,
    customer_base text NOT NULL,
    fitted_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE reel_core.lift_weeks (
    lift_id integer NOT NULL REFERENCES reel_core.lifts ON DELETE CASCADE,
    week date NOT NULL,
    phase text NOT NULL,
    views bigint NOT NULL,
    customers bigint NOT NULL,
    new_customers bigint NOT NULL,
    forecast float8,
    low float8,
    high float8,
    PRIMARY KEY (lift_id, week)
);

CREATE TYPE reel.recall_row AS (
    period interval, segment text, views bigint, successes bigint, recall float8,
    share_of_successes float8
);
COMMENT ON TYPE reel.recall_row IS
    'Of the views within a period after any recommendation, the successes were recommended in it';

CREATE TYPE reel.funnel_row AS (
    row_name text, position integer, model text, served bigint, played bigint, finished bigint
);
COMMENT ON TYPE reel.funnel_row IS 'Tiles that were served, led to a view, and to its end';

CREATE TYPE reel.arm_result AS (
    arm text, households bigint, metric text, value float8, low float8, high float8,
    difference float8, difference_low float8, difference_high float8, warning text
);
COMMENT ON TYPE reel.arm_result IS
    'One metric of one arm, and its difference from the baseline''s, with 95% intervals';

CREATE TYPE reel.audience_row AS (rank integer, user_id text, score real, source text);
COMMENT ON TYPE reel.audience_row IS 'A household that is likely to watch a title';
