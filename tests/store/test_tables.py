"""The declaration of tables, held against the system catalogue."""

from support import broadcaster
from support.sql_tree import homes

OUR_TABLES = "relnamespace = 'reel_core'::regnamespace AND relkind = 'r'"


def names(reel, query):
    return {name for (name,) in reel.execute(query)}


def test_each_table_with_a_user_id_is_declared_as_users_data(one_node):
    having = f"""SELECT c.oid::regclass::text FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
                 WHERE {OUR_TABLES} AND attname = 'user_id'"""
    declared = "SELECT relation::text FROM reel_core.declared_tables() WHERE user_data IS NOT NULL"
    assert names(one_node, having) == names(one_node, declared) >= {"reel_core.events"}


def test_each_table_that_is_keyed_by_a_version_study_or_trial_is_cleaned_up_with_it(one_node):
    keyed = f"""
        SELECT c.oid::regclass || ' ' || attname FROM pg_class c
        JOIN pg_index ON indrelid = c.oid AND indisprimary
        JOIN pg_attribute ON attrelid = c.oid AND attnum = indkey[0]
        WHERE {OUR_TABLES} AND attname IN ('version', 'study_id', 'trial_id')"""
    declared = """SELECT relation || ' ' || belongs_to FROM reel_core.declared_tables()
                  WHERE belongs_to IS NOT NULL"""
    results = {"reel_core.studies study_id", "reel_core.trials trial_id"}
    assert names(one_node, keyed) == names(one_node, declared) | results


def test_a_sharded_table_has_the_user_in_every_unique_key_and_no_trigger(one_node):
    faults = """
        SELECT indexrelid::regclass::text FROM pg_index JOIN pg_attribute ON attrelid = indrelid
        WHERE indrelid IN (SELECT reel_core.sharded_tables()) AND attname = 'user_id'
            AND indisunique AND attnum <> ALL (indkey)
        UNION ALL
        SELECT tgname FROM pg_trigger WHERE tgrelid IN (SELECT reel_core.sharded_tables())"""
    assert names(one_node, faults) == set()


def test_outside_the_store_only_bulk_work_names_a_users_table(one_node):
    naming = one_node.rows(r"""
        SELECT DISTINCT pronamespace::regnamespace || '.' || proname AS name, lanname,
            'plan_cache_mode=force_generic_plan' = ANY (proconfig) AS is_generic
        FROM pg_proc JOIN pg_language l ON l.oid = prolang, (
            SELECT reel_core.sharded_tables() UNION SELECT reel_core.views_over_shards()) s (shared)
        WHERE prosrc ~ ('(FROM|JOIN|INTO|UPDATE|USING|TABLE)\s+' || shared || '\M')
            AND proname <> 'apply_citus_files'""")
    home = homes()
    outside = [row for row in naming if home[row["name"]].parts[0] != "store"]
    assert 0 < len(outside) < len(naming)
    for row in outside:
        assert home[row["name"]].parts[0] in ("models", "jobs", "reports", "operate"), row
        assert row["lanname"] == "plpgsql" and not row["is_generic"], row


def test_an_erasure_leaves_no_row_in_any_declared_table(reel):
    broadcaster.fill(reel, 60)
    broadcaster.build(reel)
    broadcaster.move_on(reel)
    tables = "SELECT relation::text FROM reel_core.declared_tables() WHERE user_data IS NOT NULL"

    def filled():
        return {table for table in names(reel, tables) if reel.count(table)}

    assert len(filled()) >= 7
    for table in filled():
        for user in names(reel, f"SELECT DISTINCT user_id FROM {table} WHERE user_id <> ''"):
            reel.forget(user)
    assert filled() == set()
