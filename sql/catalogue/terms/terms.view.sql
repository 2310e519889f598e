CREATE OR REPLACE VIEW reel.item_terms AS
SELECT item_id, split_part(term, ':', 1) AS field, substr(term, strpos(term, ':') + 1) AS term,
    occurrences
FROM reel_core.item_terms JOIN reel_core.items USING (item_key),
    unnest(terms, counts) AS t (term, occurrences);

COMMENT ON VIEW reel.item_terms IS 'The item-content matrix, before weighting';
COMMENT ON COLUMN reel.item_terms.item_id IS 'A title; episodes have no terms';
COMMENT ON COLUMN reel.item_terms.field IS
    'Where the term comes from; lsa has a weight for each field';
COMMENT ON COLUMN reel.item_terms.term IS
    'A stem, a whole name, or the lower end of a band of runtimes';
COMMENT ON COLUMN reel.item_terms.occurrences IS 'In the synopsis; 1 for other fields';
