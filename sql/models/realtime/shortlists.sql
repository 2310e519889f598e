-- A hit's shortlist takes in every partner whose count has changed, and is cut to the best when it
-- has doubled. Cosines also drift as partners' audiences change, so all are scored again after as
-- many changes as there are partners, or when half the list has expired.
CREATE OR REPLACE FUNCTION reel_core.keep_shortlists(
    changes reel_core.pair_change[], new_hits integer[]
) RETURNS void LANGUAGE plpgsql SET enable_sort = on AS $$
DECLARE
    hits constant integer[] := new_hits || ARRAY(
        SELECT key FROM (SELECT DISTINCT unnest(ARRAY[low_key, high_key]) AS key
                         FROM unnest(changes)) touched
        WHERE (SELECT true FROM reel_core.shortlists WHERE item_key = key));
    hit record;
    item reel_core.live_items;
    list reel_core.shortlists;
BEGIN
    IF hits = '{}' THEN
        RETURN;
    END IF;
    FOR hit IN
        SELECT key, array_agg(partner) FILTER (WHERE weight > 0 AND partner <> key) AS gained,
            array_agg(partner) FILTER (WHERE weight < 0) AS fallen, count(*) AS changed
        FROM (SELECT low_key AS key, high_key AS partner, weight FROM unnest(changes)
              WHERE low_key IN (SELECT unnest(hits)) IS TRUE
              UNION ALL
              SELECT high_key, low_key, weight FROM unnest(changes)
              WHERE high_key IN (SELECT unnest(hits)) IS TRUE) sides
        GROUP BY key
    LOOP
        SELECT * INTO item FROM reel_core.live_items WHERE item_key = hit.key;
        DELETE FROM reel_core.shortlists WHERE item_key = hit.key RETURNING * INTO list;
        CONTINUE WHEN reel_core.is_hit(item) IS NOT TRUE;
        list.changes := list.changes + hit.changed;
        list.item_keys := ARRAY(
            SELECT key FROM (SELECT DISTINCT unnest(list.item_keys || hit.gained) AS key) listed
            WHERE (key IN (SELECT unnest(hit.fallen))) IS NOT TRUE OR (
                SELECT true FROM reel_core.pairs
                WHERE low_key = least(key, hit.key) AND high_key = greatest(key, hit.key) LIMIT 1));
        IF list.partners IS NULL OR list.changes > greatest(list.partners, 1000)
            OR cardinality(list.item_keys) < least(list.partners / 2, 75)
        THEN
            list := reel_core.best_partners(item, NULL);
        ELSIF cardinality(list.item_keys) > 400 THEN
            list.item_keys := (reel_core.best_partners(item, list.item_keys)).item_keys;
        END IF;
        INSERT INTO reel_core.shortlists VALUES (list.*);
    END LOOP;
END
$$;

-- The 150 best by cosine, which similar_items ranks by, and the 50 most co-viewed, for recommend.
CREATE OR REPLACE FUNCTION reel_core.best_partners(item reel_core.live_items, among integer[])
RETURNS reel_core.shortlists LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        WITH scored AS MATERIALIZED (SELECT * FROM reel_core.partners(item, among))
        SELECT (item.item_key, (SELECT count(*) FROM scored), 0, clock_timestamp(), ARRAY(
            (SELECT item_key FROM scored ORDER BY cosine DESC, item_key DESC LIMIT 150)
            UNION
            (SELECT item_key FROM scored ORDER BY share DESC, item_key DESC LIMIT 50)
        ))::reel_core.shortlists);
END
$$;

-- The same drift for hits that have gone quiet: each view pays for scoring one partner of the
-- shortlist that was scanned longest ago.
CREATE OR REPLACE FUNCTION reel_core.freshen_shortlists() RETURNS void
LANGUAGE plpgsql SET enable_sort = on AS $$
DECLARE
    credit bigint := (reel_core.realtime_state()).rescan_credit;
    list reel_core.shortlists;
BEGIN
    LOOP
        SELECT * INTO list FROM reel_core.shortlists WHERE scanned_at < now() ORDER BY scanned_at
        LIMIT 1;
        EXIT WHEN NOT FOUND OR list.partners + 20 > credit;
        credit := credit - list.partners - 20;
        DELETE FROM reel_core.shortlists WHERE item_key = list.item_key;
        INSERT INTO reel_core.shortlists
        SELECT best.* FROM reel_core.live_items i, reel_core.best_partners(i, NULL) best
        WHERE i.item_key = list.item_key;
    END LOOP;
    UPDATE reel_core.realtime_state
    SET rescan_credit = least(credit, coalesce(list.partners, 0) + 20) WHERE only_row;
END
$$;
