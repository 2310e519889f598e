CREATE OR REPLACE VIEW reel.age_labels AS
SELECT nullif(system, '') AS system, label, min_age, is_own,
    ARRAY(SELECT name FROM reel_core.age_systems s WHERE s.system = l.system ORDER BY name)
        AS other_names
FROM reel_core.age_labels l;

COMMENT ON VIEW reel.age_labels IS 'The age that each label means; see reel.set_age_label';
COMMENT ON COLUMN reel.age_labels.system IS 'The rating scheme; null for any that lacks the label';
COMMENT ON COLUMN reel.age_labels.label IS
    'In lower case, without spaces or punctuation; * is any label, and # any number';
COMMENT ON COLUMN reel.age_labels.min_age IS 'Null if it is no age, such as an advisory';
COMMENT ON COLUMN reel.age_labels.is_own IS 'Whether you have set it; then upgrades leave it';
COMMENT ON COLUMN reel.age_labels.other_names IS 'Of the system';

CREATE OR REPLACE VIEW reel.unknown_age_labels AS
SELECT substring(given FROM '^([^:]*):') AS system, substr(given, strpos(given, ':') + 1) AS label,
    items
FROM (
    SELECT given COLLATE "default", count(DISTINCT item_key) AS items
    FROM reel_core.items, unnest(age_labels || guide_labels) given
    WHERE age_labels IS NOT NULL OR guide_labels IS NOT NULL GROUP BY 1) in_use,
    reel_core.read_label(given)
WHERE NOT is_known;

COMMENT ON VIEW reel.unknown_age_labels IS 'Labels that count as 18 until reel.set_age_label';
COMMENT ON COLUMN reel.unknown_age_labels.system IS 'As it was given, if it was';
COMMENT ON COLUMN reel.unknown_age_labels.label IS 'As it was given';
COMMENT ON COLUMN reel.unknown_age_labels.items IS 'The items and programmes that have it';
