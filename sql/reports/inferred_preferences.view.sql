CREATE OR REPLACE VIEW reel.inferred_preferences AS
SELECT r.user_id, field, value, count(*) AS titles, sum(reel_core.centred(r.rating)) AS affinity
FROM reel.ratings r JOIN reel_core.items i USING (item_id),
    LATERAL (VALUES ('actors', i.actors), ('directors', i.directors), ('genres', i.genres))
        AS lists (field, names),
    unnest(names) value
GROUP BY r.user_id, field, value;

COMMENT ON VIEW reel.inferred_preferences IS
    'The actors, directors and genres in what each user has rated';
COMMENT ON COLUMN reel.inferred_preferences.user_id IS 'The household';
COMMENT ON COLUMN reel.inferred_preferences.field IS 'actors, directors or genres';
COMMENT ON COLUMN reel.inferred_preferences.value IS 'The name';
COMMENT ON COLUMN reel.inferred_preferences.titles IS 'Rated titles that have it';
COMMENT ON COLUMN reel.inferred_preferences.affinity IS
    'The sum of their ratings less 2.5 each; below 0 is dislike';
