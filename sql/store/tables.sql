-- Each table that holds users' data, or the rows of something that comes and goes. Erasure,
-- cleaning up and sharding all work from this list. An erasure goes in this order, by user_data:
--   dated     rows up to its time     derived    all rows     settings   all rows, but only once
--   own       a listener of lost_users sees to it, or the rows last only while they are worked on
CREATE OR REPLACE FUNCTION reel_core.declared_tables()
RETURNS TABLE (relation regclass, user_data text, belongs_to text, is_sharded boolean)
LANGUAGE sql STABLE AS $$
    SELECT ('reel_core.' || unnest(names::text[]))::regclass, user_data, belongs_to, is_sharded
    FROM (VALUES
        ('{events, impressions}', 'dated', NULL, true),
        ('{event_claims, pending, live_views, summaries, places, profiles}', 'derived', NULL, true),
        ('{top_lists}', 'derived', 'version', true),
        ('{stale_lists, checkpoints}', 'derived', NULL, false),
        ('{study_profiles}', 'derived', 'study_id', false),
        ('{trial_scores}', 'derived', 'trial_id', false),
        ('{households, preferences, dismissals}', 'settings', NULL, true),
        ('{shard_profiles, shard_baskets}', 'own', NULL, true),
        ('{feedback, unfinished_erasures}', 'own', NULL, false),
        ('{study_items, ranker_examples}', NULL, 'study_id', false),
        ('{versions, neighbours, votes, similar_lists, charts, channel_charts, item_vectors,
            vocabulary, content_columns, term_vectors, new_item_neighbours, rankers, title_signals,
            genre_charts, auto_states, title_trends}', NULL, 'version', false)
    ) AS declared (names, user_data, belongs_to, is_sharded)
$$;

-- Deletes all that belongs to these versions, studies or trials.
CREATE OR REPLACE FUNCTION reel_core.drop_rows_of(key text, ids integer[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    name regclass;
BEGIN
    FOR name IN SELECT relation FROM reel_core.declared_tables() WHERE belongs_to = key LOOP
        EXECUTE format('DELETE FROM %s WHERE %I = ANY ($1)', name, key) USING ids;
    END LOOP;
END
$$;

-- Deletes these sorts of a user's data. Naming all versions, studies or trials lets an index do it.
CREATE OR REPLACE FUNCTION reel_core.erase_rows(viewer text, sorts text[], until timestamptz)
RETURNS void LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = on AS $$
DECLARE
    t record;
BEGIN
    FOR t IN SELECT * FROM reel_core.declared_tables() WHERE user_data = ANY (sorts) LOOP
        EXECUTE concat('DELETE FROM ', t.relation, ' WHERE user_id = $1',
            CASE t.user_data WHEN 'dated' THEN ' AND (at > $2) IS NOT TRUE' END,
            ' AND ' || t.belongs_to || ' = ANY ($3)')
        USING viewer, until, CASE t.belongs_to
            WHEN 'version' THEN ARRAY(SELECT version FROM reel_core.versions)
            WHEN 'study_id' THEN ARRAY(SELECT study_id FROM reel_core.studies)
            WHEN 'trial_id' THEN ARRAY(SELECT trial_id FROM reel_core.trials) END;
    END LOOP;
END
$$;
