-- What an item needs of a household: on demand, or with an airing, live. Its own needs are stored
-- by settle_limits, and its channels' are added here. The gate, why and reasons all read this.
CREATE OR REPLACE FUNCTION reel_core.needs(item reel_core.items, airing reel_core.airings)
RETURNS TABLE (age integer, packages jsonb, tags text[]) LANGUAGE sql STABLE AS $$
    SELECT
        greatest(item.needed_age, airing.min_age, reel_core.age_of_channels(CASE
            WHEN airing.channel_id IS NULL THEN item.age_channels
            WHEN airing.min_age IS NULL THEN ARRAY[airing.channel_id] END)),
        CASE WHEN channel IS NULL THEN item.needed_packages
            ELSE reel_core.with_channel_packages(item.needed_packages, channel) END,
        reel_core.own_tags(item) || item.inherited_tags || ('channel:' || channel)
    FROM (SELECT coalesce(airing.channel_id, item.catch_up_of) AS channel) shown_on
$$;

-- A simulcast that names no age or packages has those of the channel that it repeats, which may be
-- a simulcast too. No package opens a channel that has been removed.
CREATE OR REPLACE FUNCTION reel_core.channel_terms(id text, OUT age integer, OUT list text[])
LANGUAGE plpgsql STABLE AS $$
DECLARE
    seen text[] := ARRAY[]::text[];
BEGIN
    WHILE id IS NOT NULL AND id <> ALL (seen) LOOP
        seen := seen || id;
        SELECT coalesce(age, min_age), CASE WHEN removed_at IS NOT NULL AND cardinality(seen) = 1
            THEN '{}' ELSE coalesce(list, packages) END, simulcast_of INTO age, list, id
        FROM reel_core.channels WHERE channel_id = id
        UNION ALL SELECT age, list, NULL;
    END LOOP;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.age_of_channels(ids text[], OUT highest integer)
LANGUAGE plpgsql STABLE STRICT AS $$
DECLARE
    id text;
BEGIN
    FOREACH id IN ARRAY ids LOOP
        highest := greatest(highest, (reel_core.channel_terms(id)).age);
    END LOOP;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.with_channel_packages(lists jsonb, id text) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
    list constant text[] := (reel_core.channel_terms(id)).list;
BEGIN
    RETURN CASE WHEN list IS NULL THEN lists
        ELSE coalesce(lists, '[]') || jsonb_build_array(list) END;
END
$$;

-- The first of these lists of which a household has no package; null if there is none.
CREATE OR REPLACE FUNCTION reel_core.lacking_packages(lists jsonb, owned text[]) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE STRICT AS $$
BEGIN
    FOR place IN 0..jsonb_array_length(lists) - 1 LOOP
        IF NOT lists -> place ?| owned THEN
            RETURN lists -> place;
        END IF;
    END LOOP;
    RETURN NULL;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.has_aired(key integer, at timestamptz) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM reel_core.airings WHERE item_key = key AND ends_at <= at);
END
$$;
