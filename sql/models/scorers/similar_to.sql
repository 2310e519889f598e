-- An item's best candidates under any personal model, with the new items that resemble it.
CREATE OR REPLACE FUNCTION reel_core.similar_to(
    fitted reel_core.fitted_model, watched integer, OUT list reel_core.candidates
) LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF fitted.version IS NULL THEN
        EXECUTE format('SELECT * FROM reel_core.%I($1)', fitted.scorer || '_similar')
        INTO list USING watched;
        RETURN;
    END IF;
    SELECT item_keys, scores INTO list FROM reel_core.similar_lists
    WHERE version = fitted.version AND item_key = watched;
    IF reel_core.has_content_news(fitted, watched || list.item_keys, false) THEN
        list := reel_core.rescore(
            fitted,
            (SELECT factors FROM reel_core.item_vectors
             WHERE version = fitted.version AND item_key = watched),
            list.item_keys || ARRAY(
                SELECT new_key FROM reel_core.new_item_neighbours
                WHERE version = fitted.version AND item_key = watched));
    END IF;
END
$$;
