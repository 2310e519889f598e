CREATE OR REPLACE FUNCTION reel_core.check_load_options(zone text, rating_max numeric) RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF NOT reel_core.is_zone(zone) THEN
        PERFORM reel_core.reject(format('unknown time zone %s', reel_core.quoted(zone)),
            'Name a region, such as Europe/Rome, or UTC.');
    ELSIF rating_max NOT BETWEEN 0.001 AND 1e9 THEN
        PERFORM reel_core.reject(format('%s cannot be the top of a rating scale', rating_max),
            'Give the best possible rating, such as 10.');
    END IF;
END
$$;

-- Raises where the staged events as a whole need an option. Stray records are refused one by one.
CREATE OR REPLACE FUNCTION reel_core.check_staged_events(zone text, rating_max numeric) RETURNS void
LANGUAGE plpgsql SET jit = off AS $$
DECLARE
    times record;
    ratings record;
BEGIN
    SELECT count(*) AS dated, count(doubt) AS doubtful,
        min(format('line %s: %s %s %s', line, field, reel_core.quoted(time), doubt))
            FILTER (WHERE doubt IS NOT NULL AND place = 1) AS example
    INTO times
    FROM (
        SELECT *, row_number() OVER (PARTITION BY doubt IS NULL ORDER BY line) AS place
        FROM (SELECT line, coalesce(at, ended_at) AS time,
                  CASE WHEN at IS NULL THEN 'ended_at' ELSE 'at' END AS field
              FROM pg_temp.reel_staged WHERE coalesce(at, ended_at) IS NOT NULL
              LIMIT 10000) first_records,
            reel_core.time_doubt(time, zone) doubt) ranked;
    IF times.doubtful * 2 > times.dated THEN
        PERFORM reel_core.reject(times.example, 'Nothing was stored.');
    END IF;

    IF rating_max IS NULL THEN
        SELECT count(*) AS given, count(*) FILTER (WHERE value > 5) AS above,
            trim_scale(max(value)) AS highest, min(line) FILTER (WHERE value > 5) AS first_above
        INTO ratings
        FROM (SELECT line, reel_core.to_number(rating) AS value
              FROM pg_temp.reel_staged WHERE rating IS NOT NULL OFFSET 0) given
        WHERE value IS NOT NULL;
        -- Strays are one rating in a hundred, or a single one among five or more.
        IF ratings.above > greatest(ratings.given / 100, (ratings.given >= 5)::integer) THEN
            PERFORM reel_core.reject(
                format('the ratings seem to be on another scale: %s of %s are above 5, up to %s '
                    '(first on line %s)',
                    ratings.above, ratings.given, ratings.highest, ratings.first_above),
                'Nothing was stored. Give the top of the scale as --rating-max (rating_max in '
                'reel.attach), or 5 to refuse only the ratings above it.');
        ELSIF ratings.given >= 5 AND ratings.highest <= 1 THEN
            PERFORM reel_core.reject(
                format('the ratings seem to be on another scale: all %s are 1 or less, and would '
                    'count as dislikes', ratings.given),
                'Nothing was stored. Give the top of the scale as --rating-max (rating_max in '
                'reel.attach): 1, or 5 if they are dislikes.');
        END IF;
    END IF;
END
$$;
