CREATE OR REPLACE VIEW reel.loads AS
SELECT load_id, kind, source,
    CASE
        WHEN undone_at IS NOT NULL THEN 'undone'
        WHEN finished_at IS NULL THEN 'unfinished'
        ELSE 'loaded'
    END AS state,
    stored, unchanged, refused, started_at, coalesce(compared_at, finished_at) AS finished_at
FROM reel_core.loads LEFT JOIN reel_core.sources USING (load_id);

COMMENT ON VIEW reel.loads IS 'Files loaded and tables attached';
COMMENT ON COLUMN reel.loads.load_id IS 'What reel.undo_load takes';
COMMENT ON COLUMN reel.loads.kind IS 'events, items, households, guide or attached';
COMMENT ON COLUMN reel.loads.source IS 'The name of the file or table';
COMMENT ON COLUMN reel.loads.state IS 'loaded, unfinished (running or interrupted) or undone';
COMMENT ON COLUMN reel.loads.stored IS
    'Records that were new; for a table, from its last comparison on';
COMMENT ON COLUMN reel.loads.unchanged IS 'Records that were known already';
COMMENT ON COLUMN reel.loads.refused IS 'Records in reel.refusals';
COMMENT ON COLUMN reel.loads.started_at IS 'When storing began';
COMMENT ON COLUMN reel.loads.finished_at IS 'When it ended; for a table, its last comparison';
