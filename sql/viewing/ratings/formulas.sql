-- Eq. 1: 3 at the threshold, rising to 5 at the runtime. Null is no rating.
CREATE OR REPLACE FUNCTION reel_core.watch_rating(minutes float8, runtime float8, kind text)
RETURNS float8 LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE
        WHEN runtime IS NULL THEN
            CASE WHEN minutes >= 5 OR (kind = 'clip' AND minutes > 0) THEN 4 END
        -- Five minutes would leave a short item no room, so its threshold is half its runtime.
        WHEN kind = 'clip' OR runtime <= 5 THEN
            CASE WHEN minutes >= runtime / 2 THEN least(5, 1 + 4 * minutes / runtime) END
        WHEN minutes >= 5 THEN least(5, 3 + 2 * (minutes - 5) / (runtime - 5))
    END
$$;

-- One liked episode gives its own rating, but at most 4; more of them close the gap to 5.
CREATE OR REPLACE FUNCTION reel_core.series_rating(liked_episodes bigint, best_episode float8)
RETURNS float8 LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE
        WHEN liked_episodes = 0 THEN best_episode
        ELSE 5 - (5 - least(4, best_episode)) / sqrt(liked_episodes)
    END
$$;

-- Whether a viewer would say that they have watched it: about half, or without a runtime, 20 min.
CREATE OR REPLACE FUNCTION reel_core.is_half_watched(minutes float8, runtime float8, kind text)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT minutes >= coalesce(0.45 * runtime, CASE kind WHEN 'clip' THEN 1e-9 ELSE 20 END)
$$;

-- A profile keeps the ground of a rating as the first letter of its verb.
CREATE OR REPLACE FUNCTION reel_core.verb_of(ground "char") RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE ground WHEN 'w' THEN 'watched' WHEN 'l' THEN 'liked' WHEN 'b' THEN 'bought' END
$$;
