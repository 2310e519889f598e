-- A feature of the ranker. `prior` is its weight where there is little to fit, and the two phrases
-- say in reel.auto which titles a weight above 0 favours, and one below. Its value is one of:
--   `of_title`, an expression over the viewers, of_day, of_weeks and days of write_signals,
--       `times` one of household_signals, if it names one
--   the score s in the list of the model of its name, as ln(1 + `scale` * s) or else its logarithm
-- The best personal model that has no feature gets one of that kind. Weights are fitted to
-- households with a history, so one without takes those `for_newcomers`.
CREATE OR REPLACE FUNCTION reel_core.register_feature(
    feature text, prior float8, favours text, or_else text DEFAULT NULL,
    of_title text DEFAULT NULL, times text DEFAULT NULL, scale float8 DEFAULT NULL,
    for_newcomers float8 DEFAULT NULL
) RETURNS void LANGUAGE sql AS $$
    INSERT INTO reel_core.features
    VALUES (feature, prior, favours, or_else, of_title, times, scale, for_newcomers)
$$;

-- Weights that name models alone are a plain blend.
CREATE OR REPLACE FUNCTION reel_core.is_ranker(weights jsonb) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM reel_core.features WHERE weights ? feature AND or_else IS NOT NULL);
END
$$;
