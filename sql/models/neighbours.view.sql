CREATE OR REPLACE VIEW reel.neighbours AS
SELECT m.model, i.item_id, n.rank::integer,
    (SELECT item_id FROM reel_core.items WHERE item_key = n.key) AS neighbour_id, n.score
FROM reel_core.models m JOIN reel_core.similar_lists s ON s.version = m.serving_version
JOIN reel_core.items i USING (item_key),
    unnest(s.item_keys, s.scores) WITH ORDINALITY AS n (key, score, rank);

COMMENT ON VIEW reel.neighbours IS 'Each title''s best neighbours by each model, before the gate';
COMMENT ON COLUMN reel.neighbours.model IS 'Any personal one that has been built, but realtime';
COMMENT ON COLUMN reel.neighbours.item_id IS 'The watched title';
COMMENT ON COLUMN reel.neighbours.rank IS 'From 1, the nearest';
COMMENT ON COLUMN reel.neighbours.neighbour_id IS 'A title that it leads to';
COMMENT ON COLUMN reel.neighbours.score IS 'Their similarity; comparable only within one model';

CREATE OR REPLACE VIEW reel.factors AS
SELECT m.model, i.item_id, v.factors
FROM reel_core.models m JOIN reel_core.item_vectors v ON v.version = m.serving_version
JOIN reel_core.items i USING (item_key);

COMMENT ON VIEW reel.factors IS 'Each title''s place in the latent space of a model';
COMMENT ON COLUMN reel.factors.model IS 'svd or lsa';
COMMENT ON COLUMN reel.factors.item_id IS 'The title';
COMMENT ON COLUMN reel.factors.factors IS 'Its vector; comparable only within one build';
