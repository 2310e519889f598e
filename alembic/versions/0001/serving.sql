CREATE TABLE reel_core.households (
    user_id text COLLATE "C" PRIMARY KEY,
    max_age integer,
    packages text[],
    shared boolean
);

-- All that decides eligibility for one request.
CREATE TYPE reel_core.gate AS (
    at timestamptz,
    hidden integer[],
    catalogued_only boolean,
    max_age integer,
    packages text[],
    genres text[],
    kinds text[],
    catalog text
);

CREATE TYPE reel_core.pick AS (
    item_key integer, item_id text, title text, score real, source text
);

CREATE TYPE reel.recommendation AS (
    rank integer,
    item_id text,
    title text,
    score real,
    source text,
    reason text,
    because_item_id text
);
COMMENT ON TYPE reel.recommendation IS 'One row of a list. Scores compare only within one source';
