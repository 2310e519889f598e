CREATE OR REPLACE FUNCTION reel_core.duties() RETURNS text[]
LANGUAGE sql IMMUTABLE AS $$
    SELECT ARRAY['serving', 'ingest', 'privacy', 'pseudonymous', 'analysis', 'administration']
$$;

-- The routines through which the narrow duties reach the tables. They run as pgreel's owner.
CREATE OR REPLACE FUNCTION reel_core.entry_points() RETURNS TABLE (duty text, routine regproc)
LANGUAGE sql STABLE AS $$
    SELECT duty, unnest(routines::regproc[])
    FROM (VALUES
        ('serving', '{reel.recommend, reel.similar_items, reel.whats_on, reel.continue_watching,
            reel.home, reel.arm, reel.log_impressions, reel_core.answer, reel_core.log_answers,
            reel_core.time_in, reel_core.key_scope, reel_core.schema_revision,
            reel_core.installed_routines}'),
        ('ingest', '{reel.record_events, reel.upsert_items, reel.load_guide, reel.upsert_channels,
            reel.withdraw_item, reel.restore_item, reel.set_household, reel.set_preferences,
            reel.set_consent, reel.dismiss, reel.upsert_households,
            reel_core.upsert_json_households,
            reel_core.record_json_events, reel_core.upsert_json_items,
            reel_core.load_json_guide, reel_core.upsert_json_channels, reel_core.key_scope,
            reel_core.schema_revision, reel_core.installed_routines}'),
        ('privacy', '{reel.export_user, reel.forget_user, reel_core.key_scope,
            reel_core.schema_revision, reel_core.installed_routines}'),
        ('pseudonymous', '{reel.empirical_recall, reel.funnel, reel.experiment_report}'),
        -- Only the owner has been granted the PL/Python functions.
        ('analysis', '{reel_core.key_scope, reel_core.schema_revision, reel_core.fast_path_obstacle,
            reel_core.send_time_zone, reel_core.installed_routines}'),
        ('administration', '{reel_core.try_fast_path}')
    ) AS listed (duty, routines)
$$;

-- What follows GRANT for a duty, up to TO.
CREATE OR REPLACE FUNCTION reel_core.privileges_of(wanted text) RETURNS SETOF text
LANGUAGE sql STABLE AS $$
    WITH schemas AS (
        SELECT oid, nspname FROM pg_namespace WHERE nspname = ANY (CASE wanted
            WHEN 'pseudonymous' THEN '{reel, reel_pseudonymous}'
            WHEN 'analysis' THEN '{reel, reel_core, reel_pseudonymous}'
            WHEN 'administration' THEN '{reel, reel_core, reel_pseudonymous}'
            ELSE '{reel, reel_core}' END::name[])
    )
    SELECT format('USAGE ON SCHEMA %I', nspname) FROM schemas
    UNION
    SELECT format('EXECUTE ON ROUTINE %s', p.oid::regprocedure)
    FROM pg_proc p JOIN schemas s ON s.oid = pronamespace JOIN pg_language l ON l.oid = prolang
    WHERE lanname <> 'plpython3u' AND (wanted = 'administration' OR nspname = 'reel_pseudonymous'
        OR p.oid IN (SELECT routine FROM reel_core.entry_points() WHERE duty = wanted)
        OR (wanted = 'analysis' AND provolatile <> 'v'))
    UNION
    SELECT format('%s ON %I.%I', CASE WHEN relkind = 'S' THEN 'USAGE'
        WHEN wanted <> 'administration' THEN 'SELECT'
        -- Kernels empty their scratch tables.
        WHEN relname ^@ 'shard_' THEN 'SELECT, INSERT, UPDATE, DELETE, TRUNCATE'
        ELSE 'SELECT, INSERT, UPDATE, DELETE' END, nspname, relname)
    FROM pg_class JOIN schemas s ON s.oid = relnamespace
    WHERE relkind IN ('r', 'v', 'S') AND CASE wanted
        -- Whoever may write the holders would choose what the owner grants at the next upgrade.
        WHEN 'administration' THEN relname <> 'duty_holders'
        WHEN 'analysis' THEN relkind <> 'S' AND relname NOT IN ('api_keys', 'pseudonym_key')
        WHEN 'pseudonymous' THEN nspname = 'reel_pseudonymous' OR relname IN ('items', 'channels',
            'experiments', 'lifts', 'lift_weeks', 'long_tail', 'profile_lengths', 'neighbours',
            'factors')
        ELSE false END
$$;
