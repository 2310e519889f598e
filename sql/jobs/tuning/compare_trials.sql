-- The mean gain in NDCG of one trial over another, user by user, and its standard error.
CREATE OR REPLACE FUNCTION reel_core.paired_gain(
    challenger integer, holder integer, OUT gain float8, OUT error float8
) LANGUAGE sql STABLE AS $$
    SELECT avg(difference), coalesce(stddev(difference) / sqrt(count(*)), 0)
    FROM (
        SELECT sum(CASE trial_id WHEN challenger THEN ndcg ELSE 0 END
            - CASE trial_id WHEN holder THEN ndcg ELSE 0 END) AS difference
        FROM reel_core.trial_scores WHERE trial_id IN (challenger, holder) GROUP BY user_id) users
$$;

CREATE OR REPLACE FUNCTION reel_core.is_clearly_worse(challenger integer, holder integer)
RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT gain < -2 * error FROM reel_core.paired_gain(challenger, holder)
$$;

CREATE OR REPLACE FUNCTION reel_core.winner(holder integer, challengers integer[]) RETURNS integer
LANGUAGE sql STABLE AS $$
    SELECT coalesce((
        SELECT challenger FROM unnest(challengers) challenger,
            reel_core.paired_gain(challenger, holder)
        WHERE gain > error ORDER BY gain DESC, challenger LIMIT 1), holder)
$$;

-- Each model's first variant, unless another beats it.
CREATE OR REPLACE FUNCTION reel_core.best_variants(this_study integer)
RETURNS TABLE (trial_id integer, model text, is_personal boolean, tuned jsonb, ndcg float8)
LANGUAGE sql STABLE AS $$
    SELECT t.trial_id, t.model, m.is_personal, t.tuned, t.ndcg
    FROM (
        SELECT reel_core.winner(min(trial_id), array_agg(trial_id)) AS trial_id
        FROM reel_core.trials WHERE study_id = this_study AND stage = 1 GROUP BY model) best
    JOIN reel_core.trials t USING (trial_id) JOIN reel_core.models m USING (model)
$$;
