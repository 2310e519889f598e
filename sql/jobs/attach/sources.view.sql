CREATE OR REPLACE VIEW reel.sources AS
SELECT load_id, name AS source, records, columns, changed, row_count AS rows, refused,
    greatest(date_trunc('second', now() - read_at), '0') AS lag, compared_at, held,
    CASE WHEN reel_core.relation_named(name) IS NULL
        THEN format('the attached table %s is gone', name) ELSE error END AS error
FROM reel_core.sources JOIN reel_core.loads USING (load_id);

COMMENT ON VIEW reel.sources IS 'The attached tables';
COMMENT ON COLUMN reel.sources.load_id IS 'As in reel.loads and reel.refusals';
COMMENT ON COLUMN reel.sources.source IS 'The name of the table or view';
COMMENT ON COLUMN reel.sources.records IS 'events, items, households, channels or guide';
COMMENT ON COLUMN reel.sources.columns IS 'Each field that it gives, and its column';
COMMENT ON COLUMN reel.sources.changed IS 'The column by which ticks follow it';
COMMENT ON COLUMN reel.sources.rows IS 'How many pgreel has taken from it';
COMMENT ON COLUMN reel.sources.refused IS 'How many of those are in reel.refusals';
COMMENT ON COLUMN reel.sources.lag IS 'The time since it was last read, or up to 10 seconds more';
COMMENT ON COLUMN reel.sources.compared_at IS 'When it was last compared in full';
COMMENT ON COLUMN reel.sources.held IS 'Why its deletes and lifted limits are held back';
COMMENT ON COLUMN reel.sources.error IS 'Why it could not be read';
