-- The files named register.sql fill these, through routines that say what the columns mean.
CREATE TABLE reel_core.scorers (
    scorer text PRIMARY KEY,
    is_personal boolean NOT NULL,
    supporters_in text CHECK (supporters_in IN ('neighbours', 'similar_lists')),
    takes_floor boolean NOT NULL,
    engines text[] NOT NULL CHECK (engines <@ '{plpython, citus}')
);

ALTER TABLE reel_core.models
    ADD learns_from text NOT NULL DEFAULT 'ratings'
        CHECK (learns_from IN ('ratings', 'dated ratings', 'content', 'models', 'ticks')),
    ADD request_params text[] NOT NULL DEFAULT '{}',
    ADD is_personal boolean, ADD supporters_in text, ADD takes_floor boolean, ADD engines text[];

ALTER TYPE reel_core.fitted_model
    ADD ATTRIBUTE learns_from text, ADD ATTRIBUTE is_personal boolean,
    ADD ATTRIBUTE supporters_in text, ADD ATTRIBUTE takes_floor boolean;

CREATE TYPE reel_core.topic
    AS ENUM ('items', 'airings', 'coming_ratings', 'ratings', 'lost_users');
CREATE TABLE reel_core.listeners (
    topic reel_core.topic,
    routine text,
    PRIMARY KEY (topic, routine)
);

CREATE TABLE reel_core.row_types (
    row_type text PRIMARY KEY,
    routine text NOT NULL,
    is_personal boolean NOT NULL,
    shows_watched boolean NOT NULL,
    options jsonb NOT NULL
);
INSERT INTO reel_core.row_types
SELECT DISTINCT content, '', false, false, '{}'::jsonb FROM reel_core.home_rows;
ALTER TABLE reel_core.home_rows
    DROP CONSTRAINT content_is_known,
    ADD CONSTRAINT content_is_known FOREIGN KEY (content) REFERENCES reel_core.row_types;

-- `seeds` are the titles that the rows above it are about.
CREATE TYPE reel_core.row_request AS (
    title text, n integer, model text, options jsonb, seeds integer[]
);
CREATE TYPE reel_core.filled_row AS (tiles reel.tile[], title text, seed integer);
