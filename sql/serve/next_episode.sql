-- The tile that carries a title on: the one played last, if it is unfinished; else the first later
-- episode that is, or in a series that is being watched again, the next one. A special (season 0)
-- can be resumed, but never comes next or sets the place. Two with one number are copies, unless
-- their availabilities put them in order.
CREATE OR REPLACE FUNCTION reel_core.next_episode(
    progress reel_core.progress[], this_title integer, gate reel_core.gate
) RETURNS TABLE (item_id text, title text, series_id text, "position" real)
LANGUAGE sql STABLE AS $$
    WITH newest_first AS MATERIALIZED (
        SELECT * FROM unnest(progress) ORDER BY played_at DESC
    ), played AS MATERIALIZED (
        -- Back to the last one that is no special, so that only those look up their order.
        SELECT p.*, (SELECT episode_order FROM reel_core.items WHERE item_key = p.item_key)
        FROM newest_first p
        WHERE played_at >= coalesce((
            SELECT played_at FROM newest_first n WHERE NOT reel_core.is_special(
                (SELECT episode_order FROM reel_core.items WHERE item_key = n.item_key)) LIMIT 1
        ), '-infinity')
    ), choices AS (
        SELECT item_key, position
        FROM (SELECT * FROM played ORDER BY played_at DESC, episode_order DESC NULLS LAST LIMIT 1) l
        WHERE NOT finished
        UNION ALL
        SELECT later.*
        FROM (SELECT * FROM played WHERE NOT reel_core.is_special(episode_order)
              ORDER BY played_at DESC, episode_order DESC LIMIT 1) anchor, LATERAL (
            SELECT i.item_key, CASE WHEN NOT own.finished THEN own.position
                WHEN is_twin AND NOT anchor.finished THEN anchor.position END AS position
            FROM reel_core.items i,
                LATERAL (SELECT (found).* FROM (
                    SELECT progress[array_position(
                        ARRAY(SELECT item_key FROM unnest(progress)), i.item_key)] AS found
                    OFFSET 0) f) own,
                LATERAL (SELECT i.episode IS NOT NULL
                    AND i.episode_order[:3] = anchor.episode_order[:3] AS is_twin) numbered
            WHERE i.title_key = this_title AND i.episode_order >= anchor.episode_order[:3]
                AND NOT reel_core.is_special(i.episode_order)
                AND (own.finished IS NOT TRUE OR anchor.is_repeat)
                AND CASE WHEN is_twin AND NOT anchor.finished THEN true
                    WHEN is_twin THEN i.episode_order[4] > nullif(anchor.episode_order[4], '')
                    ELSE i.episode_order > anchor.episode_order
                        OR (i.item_key = anchor.item_key AND NOT anchor.finished) END
            ORDER BY i.episode_order) later
    )
    SELECT p.item_id, p.title, nullif(p.title_id, p.item_id), position
    FROM (TABLE choices OFFSET 0) c,
        LATERAL (SELECT * FROM reel_core.playable(gate, c.item_key, NULL) OFFSET 0) p
    LIMIT 1
$$;
