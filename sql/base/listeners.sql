-- How a model follows changes in the layers below it, which do not name it. Its listener is called
-- in the same transaction, with the news of a topic:
--   items           integer[]    the keys of those that changed; null for any
--   airings         integer[]    null: the guide has changed
--   coming_ratings  rating[]     those that were derived again, while the profiles have the old
--   ratings         rating[]     the same, once they are stored
--   lost_users      user_item[]  users who no longer have a profile, and items that they had seen

CREATE OR REPLACE FUNCTION reel_core.add_listener(topic reel_core.topic, routine text) RETURNS void
LANGUAGE sql AS $$ INSERT INTO reel_core.listeners VALUES (topic, routine) $$;

CREATE OR REPLACE FUNCTION reel_core.announce(subject reel_core.topic, news anyarray) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    listener text;
BEGIN
    FOR listener IN SELECT routine FROM reel_core.listeners WHERE topic = subject ORDER BY 1 LOOP
        EXECUTE format('SELECT reel_core.%I($1)', listener) USING news;
    END LOOP;
END
$$;
