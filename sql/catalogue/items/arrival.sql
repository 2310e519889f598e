-- What was loaded before this time came with the first catalogue.
CREATE OR REPLACE FUNCTION reel_core.catalogue_settled_at() RETURNS timestamptz
LANGUAGE sql STABLE AS $$
    SELECT created_at + interval '1 day' FROM reel_core.items ORDER BY item_key LIMIT 1
$$;

-- When an item was new: at its availability, else when it was loaded. Null for the first catalogue.
CREATE OR REPLACE FUNCTION reel_core.arrival(
    available_from timestamptz, created_at timestamptz, settled_at timestamptz
) RETURNS timestamptz LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(available_from, CASE WHEN created_at > settled_at THEN created_at END)
$$;
