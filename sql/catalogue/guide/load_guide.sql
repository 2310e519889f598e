-- Replaces, on each channel, the span that the staged guide covers. It is one transaction, and
-- works through temporary tables, so its memory does not grow with the guide. See swap_airings for
-- `given_up`.
CREATE OR REPLACE FUNCTION reel_core.store_guide(
    zone text, this_load integer, given_up reel_core.channel_span[] DEFAULT '{}'
) RETURNS reel.guide_receipt
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET jit = off SET work_mem = '16MB'
SET client_min_messages = warning AS $$
DECLARE
    receipt reel.guide_receipt;
BEGIN
    PERFORM reel_core.parse_staged_airings(zone);
    PERFORM reel_core.refuse_broken_channels();
    INSERT INTO reel_core.refusals (load_id, kind, line, cause, record)
    SELECT this_load, 'airing', line, cause, record FROM pg_temp.reel_given WHERE cause IS NOT NULL;
    GET DIAGNOSTICS receipt.refused = ROW_COUNT;
    PERFORM reel_core.mend_airings();

    PERFORM reel_core.lock_shared('events');
    PERFORM reel_core.lock('catalogue');
    PERFORM reel_core.identify_programmes();
    PERFORM reel_core.store_programmes();
    SELECT * INTO receipt.stored, receipt.unchanged, receipt.removed
    FROM reel_core.swap_airings(given_up);
    PERFORM reel_core.announce('airings', NULL::integer[]);

    SELECT coalesce(jsonb_agg(first_ones), '[]') INTO receipt.refusals
    FROM (SELECT line, cause FROM pg_temp.reel_given WHERE cause IS NOT NULL
          ORDER BY line LIMIT CASE this_load WHEN 0 THEN NULL ELSE 10 END) first_ones;
    receipt.unknown_labels := reel_core.unknown_among(
        ARRAY(SELECT DISTINCT unnest(age_labels) FROM pg_temp.reel_programmes));
    SELECT coalesce(jsonb_object_agg(mended, count) FILTER (WHERE mended IS NOT NULL), '{}'),
        coalesce(jsonb_object_agg(skipped, count) FILTER (WHERE skipped IS NOT NULL), '{}')
    INTO receipt.mended, receipt.skipped
    FROM (SELECT mended, skipped, count(*) FROM pg_temp.reel_airings GROUP BY 1, 2
          UNION ALL
          SELECT 'unknown age label', NULL, count(*) FROM pg_temp.reel_programmes
          WHERE age_labels && receipt.unknown_labels HAVING count(*) > 0) counts;
    UPDATE reel_core.loads
    SET stored = receipt.stored, unchanged = receipt.unchanged, refused = receipt.refused,
        finished_at = clock_timestamp()
    WHERE load_id = this_load AND kind = 'guide';
    DROP TABLE pg_temp.reel_staged, pg_temp.reel_given, pg_temp.reel_airings,
        pg_temp.reel_programmes, pg_temp.reel_described;
    RETURN receipt;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.load_json_guide(airings jsonb, faults jsonb)
RETURNS reel.guide_receipt
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM reel_core.open_stage('guide');
    INSERT INTO pg_temp.reel_staged
    SELECT * FROM unnest(reel_core.raw_records(airings, faults, 'airings'));
    RETURN reel_core.store_guide(reel_core.setting('timezone'), 0);
END
$$;

CREATE OR REPLACE FUNCTION reel.load_guide(airings jsonb) RETURNS reel.guide_receipt
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT reel_core.load_json_guide(airings, '{}')
$$;
COMMENT ON FUNCTION reel.load_guide IS
    'Store a JSON array of up to 10000 airings. On each channel they replace what the guide had '
    'from their first start to their last end, but for gaps of more than a day.';

CREATE OR REPLACE FUNCTION reel_core.begin_guide(source text) RETURNS integer
LANGUAGE sql AS $$
    INSERT INTO reel_core.loads (kind, source) VALUES ('guide', source) RETURNING load_id
$$;
