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
    catalog text,
    blocked text[] COLLATE "C",  -- tags, of which an item may have none
    blocked_channels text[] COLLATE "C",
    required text[] COLLATE "C",  -- and those that it must all have
    has_rules boolean,  -- other than blocks
    -- Items of these kinds need living views, or to have come since then, until models run out.
    fading_kinds text[],
    fresh_since timestamptz,
    arm reel_core.arms,
    is_impersonal boolean  -- in a holdout, lists do not draw on the user's taste
);

CREATE TYPE reel_core.pick AS (
    item_key integer, item_id text, title text, score real, source text, promoted boolean
);

CREATE TYPE reel.recommendation AS (
    rank integer,
    item_id text,
    title text,
    score real,
    source text,
    reason text,
    because_item_id text,
    promoted boolean
);
COMMENT ON TYPE reel.recommendation IS 'One row of a list. Scores compare only within one source';
