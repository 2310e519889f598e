CREATE OR REPLACE VIEW reel.refusals AS
SELECT l.load_id, l.source, r.kind, r.line, r.cause, r.record, r.refused_at
FROM reel_core.refusals r LEFT JOIN reel_core.loads l USING (load_id);

COMMENT ON VIEW reel.refusals IS 'Records that were not stored, and why';
COMMENT ON COLUMN reel.refusals.load_id IS 'Null for SQL and HTTP calls';
COMMENT ON COLUMN reel.refusals.source IS 'The name of the file or table';
COMMENT ON COLUMN reel.refusals.kind IS 'event, item, household, airing or channel';
COMMENT ON COLUMN reel.refusals.line IS 'Line of the file, or place in the array or table, from 1';
COMMENT ON COLUMN reel.refusals.cause IS 'What is wrong with it';
COMMENT ON COLUMN reel.refusals.record IS 'Its fields, or its text where it could not be read';
COMMENT ON COLUMN reel.refusals.refused_at IS 'When it arrived';
