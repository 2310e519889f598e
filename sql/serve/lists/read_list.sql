-- A request's second statement: it adds the trend to auto's list, passes the gate, stops at n, and
-- looks up the titles that the stored reasons name. Null where fewer than n pass.
CREATE OR REPLACE FUNCTION reel_core.read_list(
    caller reel_core.caller, list reel_core.ranked_list, gate reel_core.gate, n integer
) RETURNS reel.recommendation[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    this_version constant integer := (caller.versions ->> 'auto')::integer;
    profile constant reel_core.profiles := caller.profile;
    sources constant text[] := list.sources;
    picks reel_core.pick[];
    listed reel.recommendation[];
BEGIN
    SELECT array_agg((item_key, item_id, title, score, source, false)::reel_core.pick),
        array_agg((rank, item_id, title, score, source, reason, because_id, false)
            ::reel.recommendation)
    INTO picks, listed
    FROM (
        SELECT row_number() OVER () AS rank, best.*, because.item_id AS because_id,
            CASE WHEN because_key = 0 OR (fitted).is_personal IS NOT TRUE
                THEN coalesce((fitted).reason, reel_core.plain_reason(source))
                ELSE 'Because ' || reel_core.what_you_did(profile, because_key, because.name)
            END AS reason
        FROM (
            SELECT *, sources[place] AS source, reel_core.because_key(list, place) AS because_key,
                reel_core.serving(caller, sources[place]) AS fitted
            FROM (
                SELECT i.*, place, score
                FROM (SELECT * FROM reel_core.live_entries(list, this_version)
                      ORDER BY score DESC) c,
                    LATERAL (SELECT item_key, item_id, title FROM reel_core.eligible_items(gate)
                             WHERE item_key = c.key OFFSET 0) i
                ORDER BY score DESC FETCH FIRST (n) ROWS WITH TIES) passed
            ORDER BY score DESC, item_id LIMIT n) best
        LEFT JOIN LATERAL (
            SELECT item_id, name FROM reel_core.nameable_items(gate)
            WHERE item_key = because_key AND because_key > 0
                AND reel_core.may_name(
                    caller, profile, width_bucket(because_key, profile.item_keys))
            OFFSET 0) because ON true) named;
    IF (cardinality(picks) = n) IS NOT TRUE THEN
        RETURN NULL;
    END IF;
    FOR place IN 1..n LOOP
        IF listed[place].reason IS NULL THEN  -- it has no stored one, or that may not be named now
            RETURN reel_core.explain(picks, caller.models, caller, NULL, gate);
        END IF;
    END LOOP;
    RETURN listed;
END
$$;
