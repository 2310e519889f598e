-- A profile with some ratings replaced, added, or removed (the null ones). It has no revision.
CREATE OR REPLACE FUNCTION reel_core.revise_profile(
    viewer text, stored reel_core.profiles, changes reel_core.rating[]
) RETURNS reel_core.profiles LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    change constant reel_core.rating := changes[1];
    -- Keys are in order, so width_bucket is a binary search.
    place constant integer := coalesce(width_bucket(change.item_key, stored.item_keys), 0);
    is_known constant boolean := (stored.item_keys[place] = change.item_key) IS TRUE;
    is_liked constant boolean := reel_core.is_liked(change.rating);
    before constant integer := place - is_known::integer;
    played constant integer := coalesce(array_position(stored.played_keys, change.item_key), 0);
BEGIN
    -- A tick mostly brings one view. Splicing it in costs little, however long the profile is.
    IF cardinality(changes) = 1 AND change.rating IS NOT NULL
        AND (NOT is_known OR reel_core.is_liked(stored.ratings[place]) = is_liked)
    THEN
        RETURN (viewer, NULL::bigint, greatest(stored.last_event_at, change.last_event_at),
            stored.item_keys[:before] || change.item_key || stored.item_keys[place + 1:],
            stored.ratings[:before] || change.rating || stored.ratings[place + 1:],
            stored.slots[:before] || change.slots || stored.slots[place + 1:],
            stored.rated_at[:before] || change.rated_at || stored.rated_at[place + 1:],
            coalesce(stored.liked, '') || CASE WHEN is_liked AND NOT is_known
                THEN int4send(change.item_key) ELSE '' END,
            stored.grounds[:before] || change.ground || stored.grounds[place + 1:],
            stored.played_keys[:played - 1] || stored.played_keys[played + 1:]
                || CASE WHEN change.played_at IS NOT NULL THEN ARRAY[change.item_key] END,
            stored.played_at[:played - 1] || stored.played_at[played + 1:]
                || CASE WHEN change.played_at IS NOT NULL THEN ARRAY[change.played_at] END,
            stored.begun_at[:before] || change.begun_at || stored.begun_at[place + 1:]
        )::reel_core.profiles;
    END IF;

    RETURN (
        SELECT (viewer, NULL, greatest(stored.last_event_at, max(last_event_at)),
            coalesce(array_agg(item_key) FILTER (WHERE rating IS NOT NULL), '{}'),
            coalesce(array_agg(rating) FILTER (WHERE rating IS NOT NULL), '{}'),
            coalesce(array_agg(slots) FILTER (WHERE rating IS NOT NULL), '{}'),
            coalesce(array_agg(rated_at) FILTER (WHERE rating IS NOT NULL), '{}'),
            coalesce(string_agg(int4send(item_key), '')
                FILTER (WHERE reel_core.is_liked(rating)), ''),
            array_agg(ground) FILTER (WHERE rating IS NOT NULL),
            array_agg(item_key) FILTER (WHERE played_at IS NOT NULL),
            array_agg(played_at) FILTER (WHERE played_at IS NOT NULL),
            array_agg(begun_at) FILTER (WHERE rating IS NOT NULL)
        )::reel_core.profiles
        FROM (
            SELECT item_key, rating, slots, rated_at, ground, begun_at, played_at, last_event_at
            FROM unnest(changes)
            UNION ALL
            SELECT *, NULL
            FROM (SELECT unnest(stored.item_keys) AS key, unnest(stored.ratings),
                    unnest(stored.slots), unnest(stored.rated_at), unnest(stored.grounds),
                    unnest(stored.begun_at), NULL
                  UNION ALL
                  SELECT unnest(stored.played_keys), NULL, NULL, NULL, NULL, NULL,
                    unnest(stored.played_at)) kept
            WHERE key NOT IN (SELECT item_key FROM unnest(changes))
            ORDER BY item_key) merged);
END
$$;
