-- A model is a folder whose register.sql calls register_model, and that defines in reel_core:
--   <model>_build(version, resume_after)       a refresh step that writes the version's tables
-- A model that is not personal writes reel_core.charts. A personal one also defines:
--   <model>_fill_lists(version, resume_after)  a refresh step that writes reel_core.top_lists
--   <model>_score(version, profile)            all its candidates for one profile
--   <model>_similar(version, item_key)         the candidates for one item
--   <model>_support(version, profile, item_key)  the watched items behind a candidate, by weight
CREATE OR REPLACE FUNCTION reel_core.register_model(
    model text, personal boolean, falls_back_to text, reason text
) RETURNS void
LANGUAGE sql AS $$
    INSERT INTO reel_core.models (model, personal, falls_back_to, reason)
    VALUES (model, personal, falls_back_to, reason)
    ON CONFLICT (model) DO UPDATE SET
        personal = excluded.personal, falls_back_to = excluded.falls_back_to, reason = excluded.reason
$$;

-- The model that a name stands for, then those that it falls back to.
CREATE OR REPLACE FUNCTION reel_core.model_chain(wanted text) RETURNS reel_core.models[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    next_name text := CASE wanted WHEN 'auto' THEN 'item_knn' ELSE wanted END;
    link reel_core.models;
    chain reel_core.models[];
BEGIN
    LOOP
        SELECT * INTO link FROM reel_core.models WHERE model = next_name;
        IF NOT FOUND THEN
            PERFORM reel_core.reject(
                format('unknown model %s; known: auto, %s', reel_core.quoted(wanted),
                    (SELECT string_agg(model, ', ' ORDER BY model) FROM reel_core.models)),
                'Leave the model out to get the default.');
        END IF;
        chain := chain || link;
        next_name := link.falls_back_to;
        EXIT WHEN next_name IS NULL;
    END LOOP;
    RETURN chain;
END
$$;
