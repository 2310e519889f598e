-- Which fields of which items a load has named. item_edits keeps only the values that it replaced.
CREATE TABLE reel_core.item_namings (
    load_id integer NOT NULL,
    named text[] NOT NULL,
    item_keys int4multirange NOT NULL,
    PRIMARY KEY (load_id, named)
);
INSERT INTO reel_core.item_namings
SELECT load_id, ARRAY(SELECT DISTINCT unnest(named) ORDER BY 1),
    range_agg(int4range(item_key, item_key + 1))
FROM reel_core.item_edits GROUP BY 1, 2;
DELETE FROM reel_core.item_edits WHERE replaced = '{}';
ALTER TABLE reel_core.item_edits DROP named;
