-- An airing's end may depend on the next one's start. So a channel's guide is stored again from a
-- day before its first change.
CREATE OR REPLACE FUNCTION reel_core.with_later_airings(
    source reel_core.sources, changes reel_core.source_change[]
) RETURNS reel_core.source_change[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    zone constant text := reel_core.zone_of(source);
    places constant tid[] := reel_core.places_of(source, changes);
BEGIN
    RETURN ARRAY(
        WITH touched AS (
            SELECT subject, min(at) - interval '24 hours' AS since
            FROM (SELECT subject, reel_core.to_time(record ->> 'starts_at', zone) AS at
                  FROM unnest(changes)
                  UNION ALL
                  SELECT subject, at FROM reel_core.source_rows WHERE ctid = ANY (places)) starts
            GROUP BY subject
        ), all_rows AS (
            SELECT sort, subject, row_key, fingerprint, record FROM unnest(changes)
            UNION ALL
            SELECT 'changed', subject, row_key, fingerprint, record
            FROM touched JOIN reel_core.source_rows USING (subject)
            WHERE load_id = source.load_id AND at >= since
                AND row_key NOT IN (SELECT row_key FROM unnest(changes))
        )
        -- Of two rows with one start the first counts, so their order must not be chance.
        SELECT (row_number() OVER (ORDER BY subject, fingerprint), sort, subject, row_key,
            fingerprint, record)::reel_core.source_change
        FROM all_rows);
END
$$;

-- Returns how many airings are new.
CREATE OR REPLACE FUNCTION reel_core.replace_airings(
    source reel_core.sources, old reel_core.source_rows[], changes reel_core.source_change[]
) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    PERFORM reel_core.open_stage('guide');
    INSERT INTO pg_temp.reel_staged (line, record)
    SELECT line, record FROM unnest(changes) WHERE sort <> 'gone' ORDER BY line;
    RETURN (reel_core.store_guide(reel_core.zone_of(source), source.load_id, ARRAY(
        SELECT (subject, tstzrange(min(at), max(at + CASE WHEN record ? 'clump'
            THEN interval '24 hours' ELSE '0' END), '[]'))::reel_core.channel_span
        FROM unnest(old) WHERE at IS NOT NULL GROUP BY subject))).stored;
END
$$;
