import io
import os
import subprocess
import sys
import tarfile

import pytest
from psycopg.conninfo import make_conninfo
from support.components import CHECKOUT
from support.guide import airing, load, stay
from support.realtime import watch
from support.reel import EVENING, Reel, event, ids, pgreel, views

from pgreel.install import install
from pgreel.installation import SCHEMA_REVISION

# The last commit of each earlier schema.
EARLIER = {"0001": "1ade29e", "0002": "a6315aa", "0003": "ff5532a"}
OWN_VIEW = """CREATE VIEW mine AS SELECT user_id, r.item_id, r.score, r.reason, i.min_age
              FROM reel.ratings, reel.recommend(user_id) r
              JOIN reel.items i ON i.item_id = r.item_id ORDER BY 1, 2"""
SHAPE = """
    WITH schemas AS (SELECT * FROM pg_namespace WHERE nspname ~ '^reel'),
    relations AS (SELECT * FROM pg_class WHERE relnamespace IN (SELECT oid FROM schemas)),
    routines AS (SELECT * FROM pg_proc WHERE pronamespace IN (SELECT oid FROM schemas)),
    columns AS (
        SELECT * FROM pg_attribute
        WHERE attrelid IN (SELECT oid FROM relations) AND attnum > 0 AND NOT attisdropped),
    guarded (name, kind, owner, acl) AS (
        SELECT nspname::text, 'n', nspowner, nspacl FROM schemas
        UNION ALL SELECT oid::regclass::text, CASE relkind WHEN 'S' THEN 's' ELSE 'r' END,
            relowner, relacl FROM relations
        UNION ALL SELECT oid::regprocedure::text, 'f', proowner, proacl FROM routines)
    SELECT format('column %s.%s %s collation %s, not null %s, default %s %s', attrelid::regclass,
        attname, format_type(atttypid, atttypmod), attcollation::regcollation, attnotnull,
        pg_get_expr(adbin, adrelid), attidentity)
    FROM columns LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
    UNION ALL SELECT format('relation %s %s %s, replica identity %s, options %s', oid::regclass,
        relkind, relpersistence, relreplident, ARRAY(SELECT unnest(reloptions) ORDER BY 1))
    FROM relations
    UNION ALL SELECT format('%s, replica identity %s', pg_get_indexdef(oid), indisreplident)
    FROM relations JOIN pg_index ON indexrelid = oid
    UNION ALL SELECT format('constraint %s on %s %s: %s', conname, conrelid::regclass,
        contypid::regtype, pg_get_constraintdef(oid))
    FROM pg_constraint WHERE connamespace IN (SELECT oid FROM schemas)
    UNION ALL SELECT format('view %s: %s', oid::regclass, pg_get_viewdef(oid))
    FROM relations WHERE relkind = 'v'
    UNION ALL SELECT pg_get_functiondef(oid) FROM routines
    UNION ALL SELECT format('grant %s on %s to %s %s', privilege_type, name,
        CASE grantee WHEN owner THEN 'its owner' ELSE grantee::regrole::text END, is_grantable)
    FROM guarded, aclexplode(coalesce(acl, acldefault(kind::"char", owner)))"""


def shape(reel):
    return {line for (line,) in reel.execute(SHAPE)}


@pytest.fixture
def give_duties(superuser, hosted_url):
    """Gives each duty to a role of its own, in the database at hand."""
    duties = superuser.value("SELECT reel_core.duties()")
    for duty in duties:
        superuser.execute(f"CREATE ROLE holds_{duty}")

    def give(reel):
        for duty in duties:
            reel.execute("SELECT reel.set_duties(%s, %s)", [f"holds_{duty}", [duty]])

    yield give
    roles = ", ".join(f"holds_{duty}" for duty in duties)
    with Reel(make_conninfo(superuser.url, dbname="hosted")) as other:
        other.execute(f"DROP OWNED BY {roles}")
    superuser.execute(f"DROP OWNED BY {roles}; DROP ROLE {roles}")


def fill(reel):
    reel.record(*views({"ann": "a b c", "bob": "a"}))
    reel.configure("item_knn", k=7)
    reel.refresh()
    reel.record(event("cat", "b"), stay("cat", "one", 20, 60))
    reel.execute(OWN_VIEW)


def install_earlier(commit, url, tmp_path):
    """Returns the options with which pgreel() runs that commit."""
    archive = subprocess.run(["git", "archive", commit], cwd=CHECKOUT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this checkout lacks the commit {commit}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(tmp_path / "old", filter="tar")
    old = {
        "env": os.environ | {"PYTHONPATH": str(tmp_path / "old/src")},
        "command": (sys.executable, "-m", "pgreel"),
    }
    pgreel("init", "--db", url, **old)
    return old


@pytest.mark.one_node
@pytest.mark.parametrize("commit", EARLIER.values(), ids=EARLIER)
def test_a_database_of_an_earlier_commit_upgrades_whole(
    reel, hosted_url, give_duties, tmp_path, commit
):
    old = install_earlier(commit, hosted_url, tmp_path)
    with Reel(hosted_url) as upgraded:
        fill(upgraded)
        if had_duties := commit != EARLIER["0001"]:
            give_duties(upgraded)
        before = upgraded.rows("SELECT * FROM mine"), upgraded.ratings()
        assert "Run `pgreel init`" in pgreel("status", "--db", hosted_url, check=False).stderr
        install(hosted_url)
        assert (upgraded.rows("SELECT * FROM mine"), upgraded.ratings()) == before
        give_duties(reel)
        if not had_duties:
            give_duties(upgraded)
        assert shape(upgraded) == shape(reel)
        load(upgraded, airing("one", 20, 21, "News"))
        upgraded.refresh()
        assert len(upgraded.ratings()) == len(before[1]) + 1
        assert upgraded.value("SELECT reel_core.schema_revision()") == SCHEMA_REVISION
    assert "newer pgreel" in pgreel("init", "--db", hosted_url, check=False, **old).stderr


@pytest.fixture(params=["hosted", "citus"])
def empty_url(request):
    if request.param == "hosted":
        yield request.getfixturevalue("hosted_url")
    else:
        yield (url := request.getfixturevalue("cluster_database"))
        request.getfixturevalue("cluster").clear(url)


def test_an_upgrade_mends_what_schema_0002_derived_wrongly(empty_url, tmp_path):
    old = install_earlier(EARLIER["0002"], empty_url, tmp_path)
    with Reel(empty_url) as reel:
        reel.execute("ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO pg_monitor")
        reel.execute("GRANT SELECT ON reel.events TO pg_monitor, pg_read_all_stats")
        if reel.count("pg_extension WHERE extname = 'citus'"):
            reel.execute("CALL reel.distribute(4)")
        reel.upsert(
            {"item_id": "show", "kind": "series", "packages": ["gold"]},
            {"item_id": "season", "series_id": "show"},
            *({"item_id": f"e{n}", "series_id": "season", "episode": n} for n in (1, 2)),
            {"item_id": "film", "runtime_minutes": 100, "genres": ["Комедия"]},
        )
        (tmp_path / "items.csv").write_text("item_id,series_id\ne2,mistake\n")
        pgreel("load", "items", tmp_path / "items.csv", "--db", empty_url, **old)
        load(reel, airing("one", 1, 2, "Tale", min_age=0))
        reel.upsert({"item_id": reel.value("SELECT item_id FROM reel.airings"), "kind": "movie"})
        load(reel, airing("one", 1, 2, "Tale", min_age=18))
        reel.record(event("ann", "e1"), event("bob", "film", position=8), event("cat", "film"))
        reel.record(event("dan", "film", playback_id="p", position=3000), event("eve", "x", "soon"))
        reel.execute("SELECT reel.set_consent('cat', false)")
        reel.prefer("fan", genres=["Комедия"])
        reel.execute("CREATE VIEW on_tv AS SELECT title, min_age FROM reel.airings")
        reel.refresh()

        install(empty_url)
        reel.execute("SELECT reel.undo_load(1)")
        for _ in range(2):
            assert reel.ratings().keys() == {("ann", "show"), ("dan", "film")}
            assert reel.screen("continue_watching", "ann") == []
            assert ids(reel.screen("continue_watching", "ann", packages=["gold"])) == ["e2"]
            assert ids(reel.screen("continue_watching", "dan")) == ["film"]
            reel.tick()
        assert reel.recommend("kid", max_age=8) == []
        assert reel.rows("TABLE on_tv") == [{"title": "Tale", "min_age": 18}]
        assert reel.recommend("fan")[0]["source"] == "preferences"
        assert reel.count("reel_core.profiles WHERE user_id = 'cat'") == 0
        reel.forget("eve")
        assert reel.count("reel.refusals") == 0
        readers = """SELECT array_agg(grantee::regrole::text) FROM pg_class, aclexplode(relacl)
                     WHERE oid = 'reel.events'::regclass AND grantee <> relowner"""
        assert reel.value(readers) == ["pg_read_all_stats"]


@pytest.mark.one_node
def test_pg_dump_and_restore(reel, server, superuser, tmp_path):
    fill(reel)
    watch(reel, {"dan": "x y"})
    reel.rule("pin", item_id="c")
    server.create_database("restored", replace=True)
    restored_url = make_conninfo(superuser.url, dbname="restored")
    subprocess.run([server.binaries / "pg_dump", "-Fc", "-f", tmp_path / "d", reel.url], check=True)
    subprocess.run(
        [server.binaries / "pg_restore", "-1", "-d", restored_url, tmp_path / "d"], check=True
    )
    with Reel(make_conninfo(reel.url, dbname="restored")) as restored:
        for query in "SELECT * FROM mine", "SELECT * FROM reel.similar_items('x')":
            assert restored.rows(query) == reel.rows(query) != []
        assert restored.record(event("ann", "a"), event("ann", "new"))["stored"] == 1
        restored.refresh()
    superuser.execute("DROP DATABASE restored (FORCE)")


def test_uninstall_takes_all_of_pgreel_and_nothing_else(reel, fast_path):
    fill(reel)
    reel.execute("CREATE TABLE kept (pick reel.recommendation, n integer)")
    assert pgreel("uninstall", "--db", reel.url, input="n\n", check=False).returncode == 1
    refusal = pgreel("uninstall", "--yes", "--db", reel.url, check=False).stderr
    assert "view mine" in refusal and "column pick of table kept" in refusal
    reel.execute("DROP VIEW mine; ALTER TABLE kept DROP pick")
    pgreel("uninstall", "--yes", "--db", reel.url)
    assert reel.count("pg_namespace WHERE nspname ~ '^reel'") == reel.count("kept") == 0
    install(reel.url)


def test_a_table_that_was_attached_before_is_followed_after_an_upgrade(empty_url, tmp_path):
    install_earlier(EARLIER["0002"], empty_url, tmp_path)
    with Reel(empty_url) as reel:
        if reel.count("pg_extension WHERE extname = 'citus'"):
            reel.execute("CALL reel.distribute(4)")
        reel.record(event("1", "sent"))
        reel.execute(f"""
            CREATE TABLE seen (u text, i text, t timestamptz, rating text DEFAULT 'not mapped');
            INSERT INTO seen SELECT '1', unnest('{{sent, kept, deleted}}'::text[]), '{EVENING}';
            SELECT reel.attach('seen', '{{"user_id": "u", "item_id": "i", "at": "t"}}');
            DELETE FROM seen WHERE i <> 'kept';
            INSERT INTO seen VALUES ('1', 'new', now()), ('2', 'new', now())""")
        install(empty_url)
        reel.refresh()
        assert set(reel.ratings()) == {("1", "sent"), ("1", "kept"), ("1", "new"), ("2", "new")}
        assert reel.value("SELECT reel.detach('seen')") == 3
        reel.execute("DROP TABLE seen")
