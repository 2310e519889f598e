CREATE OR REPLACE VIEW reel.split_results AS
SELECT s.study_id, s.protocol = 'tuning' AS for_tuning, s.as_of, s.cut, s.n, s.test_users,
    t.model, t.label, t.params,
    t.ndcg, 1.96 * t.ndcg_error AS ndcg_margin, t.recall, 1.96 * t.recall_error AS recall_margin,
    t.precision, 1.96 * t.precision_error AS precision_margin,
    t.novelty, 1.96 * t.novelty_error AS novelty_margin, t.coverage,
    CASE WHEN s.protocol = 'split' AND t.model = 'auto' THEN s.lesson END AS verdict
FROM reel_core.studies s JOIN reel_core.trials t USING (study_id)
WHERE s.protocol <> 'paper' AND t.done;

COMMENT ON VIEW reel.split_results IS
    'Each recipe tried on a split, by reel.evaluate or by tuning. Margins give 95% intervals over '
    'users';
COMMENT ON COLUMN reel.split_results.study_id IS
    'Rows compare only within one; the highest is the newest';
COMMENT ON COLUMN reel.split_results.for_tuning IS
    'Tuning chose by these rows, so they flatter its choice';
COMMENT ON COLUMN reel.split_results.as_of IS 'The end of the test';
COMMENT ON COLUMN reel.split_results.cut IS
    'The end of training; null where ratings were hidden at random';
COMMENT ON COLUMN reel.split_results.n IS 'The length of the lists';
COMMENT ON COLUMN reel.split_results.test_users IS 'Users with a history and held-out titles';
COMMENT ON COLUMN reel.split_results.model IS 'auto for a ranker or a blend';
COMMENT ON COLUMN reel.split_results.label IS 'The recipe, less its default parameters';
COMMENT ON COLUMN reel.split_results.params IS 'All parameters, by model';
COMMENT ON COLUMN reel.split_results.ndcg IS
    'Hits weighted by 1 / log2(rank + 1), over the best possible';
COMMENT ON COLUMN reel.split_results.ndcg_margin IS 'Plus or minus';
COMMENT ON COLUMN reel.split_results.recall IS
    'The share of a user''s held-out titles that was listed';
COMMENT ON COLUMN reel.split_results.recall_margin IS 'Plus or minus';
COMMENT ON COLUMN reel.split_results.precision IS 'Hits over n';
COMMENT ON COLUMN reel.split_results.precision_margin IS 'Plus or minus';
COMMENT ON COLUMN reel.split_results.novelty IS
    'The mean of -log2 of a listed title''s share of users';
COMMENT ON COLUMN reel.split_results.novelty_margin IS 'Plus or minus';
COMMENT ON COLUMN reel.split_results.coverage IS
    'The share of the titles liked in training that any list had';
COMMENT ON COLUMN reel.split_results.verdict IS
    'In the row of auto, whether it beats the best of the others';

CREATE OR REPLACE VIEW reel.paper_results AS
SELECT s.study_id, s.as_of, s.n, t.model, t.label, t.params -> t.model AS params,
    t.tests[1] AS tests,
    t.hits[1]::float8 / nullif(t.tests[1], 0) AS recall,
    t.hits[2]::float8 / nullif(t.tests[2], 0) AS recall_not_top_10,
    t.hits[3]::float8 / nullif(t.tests[3], 0) AS recall_long_tail
FROM reel_core.studies s JOIN reel_core.trials t USING (study_id)
WHERE s.protocol = 'paper' AND t.done;

COMMENT ON VIEW reel.paper_results IS
    'Recall with each rating hidden in turn, over 10 folds of users';
COMMENT ON COLUMN reel.paper_results.study_id IS
    'Rows compare only within one; the highest is the newest';
COMMENT ON COLUMN reel.paper_results.as_of IS 'The ratings are those up to this time';
COMMENT ON COLUMN reel.paper_results.n IS 'A test is a hit if its title returns among this many';
COMMENT ON COLUMN reel.paper_results.model IS 'The model';
COMMENT ON COLUMN reel.paper_results.label IS
    'The model, with the parameters that are not its defaults';
COMMENT ON COLUMN reel.paper_results.params IS 'All its parameters';
COMMENT ON COLUMN reel.paper_results.tests IS 'Positive ratings that were hidden';
COMMENT ON COLUMN reel.paper_results.recall IS 'Hits over tests';
COMMENT ON COLUMN reel.paper_results.recall_not_top_10 IS
    'Without the tests of the 10 most popular titles';
COMMENT ON COLUMN reel.paper_results.recall_long_tail IS
    'Without those of the head, which has half the ratings';
