-- See reel_core.facets_of. The default is that of an item which only an event has named.
ALTER TABLE reel_core.items ADD facets text[] COLLATE "C" DEFAULT '{kind:movie, package:}';
CREATE INDEX titles_by_facet ON reel_core.items USING gin (facets) WITH (fastupdate = off)
WHERE title_key = item_key AND NOT guide_only;
CREATE INDEX charts_by_item ON reel_core.charts (version, item_key);
ALTER TYPE reel_core.gate ADD ATTRIBUTE among integer[];  -- see reel_core.few_titles
INSERT INTO reel_core.rebuilds VALUES ('limits') ON CONFLICT DO NOTHING;
