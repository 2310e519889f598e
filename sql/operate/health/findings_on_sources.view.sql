CREATE OR REPLACE VIEW reel_core.findings_on_sources (name, status, detail, remedy) AS
SELECT 'attached ' || source || CASE WHEN count(*) OVER (PARTITION BY source) > 1
        THEN ' as ' || v.records ELSE '' END,
    CASE WHEN is_broken THEN 'error' WHEN remedy IS NOT NULL THEN 'warning' ELSE 'ok' END,
    concat_ws('; ', v.error, 'what it has lost is held back: ' || v.held,
        format('pgreel has %s of its rows as %s, %s refused; its lag is %s',
            rows, v.records, refused, lag),
        CASE WHEN lacks_index THEN format('%I has no index', v.changed) END,
        CASE WHEN v.changed IS NULL AND compare_after IS NULL
            THEN 'with no changed column, new rows wait for a sync or refresh' END),
    remedy
FROM reel.sources v JOIN reel_core.sources s USING (load_id),
    LATERAL (SELECT v.error IS NOT NULL AND (v.error IS DISTINCT FROM s.error OR NOT is_busy)
        AS is_broken) judged,
    LATERAL (SELECT CASE
        WHEN is_broken THEN format(
            'Mend it, and ticks go on by themselves. To give it up: SELECT reel.undo_load(%s)',
            load_id)
        WHEN v.held IS NOT NULL THEN reel_core.confirm_advice(s)
        WHEN v.changed IS NULL AND compare_after IS NULL THEN CASE WHEN lag > interval '26 hours'
            THEN 'CALL reel.sync(), or attach it with a changed column.' END
        WHEN lag > interval '5 minutes' AND (v.changed IS NOT NULL OR v.error IS NOT NULL
            OR compare_after < now() - interval '2 minutes')
        THEN 'Run pgreel worker, or CALL reel.schedule(); else see pg_locks for what holds it.'
        WHEN lacks_index THEN reel_core.index_advice(s)
        WHEN rows = 0 THEN 'Fill the table.'
        WHEN EXISTS (SELECT FROM reel_core.refusals r
            WHERE r.load_id = v.load_id AND record IS NOT NULL)
        THEN format('SELECT * FROM reel.refusals WHERE load_id = %s', load_id)
    END AS remedy) advised;
