-- Ratings go from 0.5 to 5. This one says nothing: models weigh a rating by its distance from it.
CREATE OR REPLACE FUNCTION reel_core.neutral_rating() RETURNS float8
LANGUAGE sql IMMUTABLE AS $$ SELECT 2.5::float8 $$;

CREATE OR REPLACE FUNCTION reel_core.centred(rating float8) RETURNS float8
LANGUAGE sql IMMUTABLE AS $$ SELECT rating - reel_core.neutral_rating() $$;

CREATE OR REPLACE FUNCTION reel_core.least_liked() RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT 3::float8 $$;

CREATE OR REPLACE FUNCTION reel_core.is_liked(rating float8) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT rating >= reel_core.least_liked() $$;

CREATE OR REPLACE FUNCTION reel_core.is_disliked(rating float8) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$ SELECT rating < reel_core.neutral_rating() $$;
