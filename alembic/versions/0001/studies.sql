-- One division of the ratings into training and test, for evaluation or for tuning.
CREATE TABLE reel_core.studies (
    study_id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    run_id integer NOT NULL,
    protocol text NOT NULL CHECK (protocol IN ('paper', 'split', 'tuning')),
    as_of timestamptz NOT NULL,
    cut timestamptz,  -- null where ratings are held out at random
    n integer NOT NULL,
    test_users integer,
    stage integer NOT NULL DEFAULT 0,
    best_trial integer,
    created_at timestamptz NOT NULL DEFAULT now()
);

-- The next three tables are emptied when their study's run ends.
CREATE TABLE reel_core.study_profiles (
    LIKE reel_core.profiles INCLUDING STORAGE,
    study_id integer NOT NULL,
    fold integer,
    held_out integer[],  -- null for a user who only trains
    PRIMARY KEY (study_id, user_id)
) WITH (toast_tuple_target = 8160);

CREATE TABLE reel_core.study_items (
    study_id integer NOT NULL,
    item_key integer NOT NULL,
    viewers integer NOT NULL,
    in_top_10 boolean NOT NULL,
    in_head boolean NOT NULL,
    PRIMARY KEY (study_id, item_key)
);

CREATE TABLE reel_core.trial_scores (
    trial_id integer NOT NULL,
    user_id text COLLATE "C" NOT NULL,
    ndcg double precision NOT NULL,
    PRIMARY KEY (trial_id, user_id)
);

CREATE TABLE reel_core.trials (
    trial_id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    study_id integer NOT NULL REFERENCES reel_core.studies ON DELETE CASCADE,
    stage integer NOT NULL,
    model text NOT NULL,  -- auto for a blend
    tuned jsonb NOT NULL,  -- as in recipes
    label text NOT NULL,
    params jsonb NOT NULL,  -- all that were in force, by model
    versions integer[] NOT NULL,
    done boolean NOT NULL DEFAULT false,
    -- A split: each measure's mean and standard error.
    recall double precision,
    recall_error double precision,
    precision double precision,
    precision_error double precision,
    ndcg double precision,
    ndcg_error double precision,
    novelty double precision,
    novelty_error double precision,
    coverage double precision,
    -- The paper's protocol: all tests, those outside the top 10, and those in the tail.
    tests bigint[] NOT NULL DEFAULT '{0, 0, 0}',
    hits bigint[] NOT NULL DEFAULT '{0, 0, 0}'
);
CREATE INDEX ON reel_core.trials (study_id);
