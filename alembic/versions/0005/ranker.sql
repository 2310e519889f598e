ALTER TABLE reel_core.versions DROP weights_of;
ALTER TYPE reel_core.fitted_model DROP ATTRIBUTE weights_of;
ALTER TABLE reel_core.recipes ADD newest_event_at timestamptz;  -- when it was tuned
ALTER TABLE reel_core.studies
    DROP best_trial,
    ADD share float8 NOT NULL DEFAULT 1,  -- of all users
    ADD period interval,  -- from its cut to its newest event
    ADD lesson text;  -- in words, what tuning's ranker has learned, or how an evaluation ends
ALTER TABLE reel_core.study_profiles ADD held_out_at timestamptz[];

-- Filled by reel_core.register_feature.
CREATE TABLE reel_core.features (
    feature text COLLATE "C" PRIMARY KEY,
    prior float8 NOT NULL,
    favours text NOT NULL,
    or_else text,
    of_title text,
    times text,
    scale float8,
    for_newcomers float8
);

-- What a version of auto knows of the titles as a whole. Its arrays by feature are in the order of
-- `features`, and a title's genres are places in genre_shares.
CREATE TABLE reel_core.rankers (
    version integer PRIMARY KEY,
    list_length integer NOT NULL,
    features text[] NOT NULL,
    times text[] NOT NULL,
    unwatched real[] NOT NULL,  -- the features of a title without viewers
    of_day integer[] NOT NULL,
    of_weeks integer[] NOT NULL,
    genre_shares float8[] NOT NULL,
    newest_event_at timestamptz,
    usual_popularity float8  -- the mean of ln(viewers) over all views
) WITH (toast_tuple_target = 8160);

CREATE TABLE reel_core.title_signals (
    version integer NOT NULL,
    item_key integer NOT NULL,
    viewers real NOT NULL,
    days real NOT NULL,
    genres integer[] NOT NULL,
    features real[] NOT NULL,
    PRIMARY KEY (version, item_key)
);

CREATE TABLE reel_core.genre_charts (
    version integer NOT NULL,
    genre integer NOT NULL,
    item_keys integer[] NOT NULL,
    PRIMARY KEY (version, genre)
);

-- A case is one list that could have been made at a study's cut. A candidate's weight is above 0 if
-- it was watched afterwards. No row names a user or a title.
CREATE TABLE reel_core.ranker_examples (
    weight float8 NOT NULL,
    study_id integer NOT NULL,
    case_id integer NOT NULL,
    place integer NOT NULL,
    features real[] NOT NULL,
    PRIMARY KEY (study_id, case_id, place)
);
