-- An upgrade has just put back the definitions for one node.
DO $$
BEGIN
    IF reel_core.has_shards() THEN
        CALL reel_core.adapt_to_shards();
    END IF;
END
$$;
