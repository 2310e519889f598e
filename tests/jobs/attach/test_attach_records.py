"""Items, households, channels and the guide as sources."""

import psycopg
import pytest
from support.guide import hour, stay
from support.reel import event, ids, views
from support.sources import attach, finding, sync, tick_later


def test_columns_come_in_their_own_types(reel):
    reel.execute("""
        CREATE TYPE sort AS ENUM ('movie', 'clip'); CREATE DOMAIN tags AS sort[];
        CREATE TABLE titles ("itemId" bigint, kind sort, title char(9), genres tags, actors jsonb,
            directors text, runtime_minutes interval, released date, min_age text, attributes json,
            available_until timestamptz, synopsis text, studio text);
        INSERT INTO titles VALUES (7, 'clip', 'It''s %s', '{clip, NULL}', '["A, B", null]', 'C|D',
            '1:30', '1999-12-31', 'PG-13', '{"uhd": [true, null]}', 'infinity', '', 'Ignored')""")
    assert attach(reel, "titles", "items", year="released", studio=None)["stored"] == 1
    assert {key: value for key, value in reel.item("7").items() if value is not None} == {
        "item_id": "7", "kind": "clip", "title": "It's %s", "genres": ["clip"], "actors": ["A, B"],
        "directors": ["C", "D"], "runtime_minutes": 90, "year": 1999, "min_age": 13,
        "attributes": {"uhd": [True, None]}, "catalogued": True,
    }  # fmt: skip
    with pytest.raises(psycopg.errors.InvalidParameterValue, match=r"named for user_id.*itemId"):
        attach(reel, "titles")


def test_a_deleted_title_leaves_every_list_and_its_history_stays(reel):
    reel.execute("""CREATE TABLE titles (item_id text, series_id text, runtime_minutes integer);
        INSERT INTO titles VALUES ('a', NULL, 9), ('b', NULL, 9), ('s', NULL, 9), ('e', 's', 90)""")
    attach(reel, "titles", "items")
    reel.record(*views({"ann": "a b", "bob": "a"}), event("bob", "e", seconds=1800))
    reel.refresh()

    def shown():
        lists = reel.screen("home", "bob"), reel.recommend("cat"), reel.similar("a")
        return {item for tiles in lists for item in ids(tiles)}

    ratings = reel.ratings()
    assert shown() == {"a", "b", "e", "s"}
    reel.execute("DELETE FROM titles WHERE item_id IN ('b', 's')")
    tick_later(reel)
    assert shown() == {"a"} and reel.ratings() == ratings
    assert "left an attached table" in str(reel.why("bob", "b"))
    assert reel.health("uncatalogued items")["status"] == "ok"

    reel.execute("SELECT reel.withdraw_item('s'); INSERT INTO titles VALUES ('b'), ('s')")
    sync(reel)
    assert shown() == {"a", "b"}


def test_a_title_that_moves_between_sources_stays_and_a_refused_one_goes(reel):
    reel.execute("""CREATE TABLE archive (item_id text, year text);
        CREATE TABLE films (LIKE archive);
        INSERT INTO films VALUES ('moved'), ('mistyped'), ('twice'), ('same'), ('same')""")
    for table in "archive", "films":
        attach(reel, table, "items")
    reel.execute("""INSERT INTO archive VALUES ('moved'); DELETE FROM films WHERE item_id = 'moved';
        UPDATE films SET year = 'soon' WHERE item_id = 'mistyped';
        INSERT INTO films VALUES ('twice', 2000)""")
    sync(reel)
    assert ids(reel.rows("SELECT * FROM reel.items WHERE catalogued ORDER BY 1")) == [
        "moved", "same",
    ]  # fmt: skip
    assert reel.count("reel.refusals WHERE cause ~ 'in 2 rows'") == 2
    assert "3 refused" in finding(reel, "films")["detail"]
    reel.execute("UPDATE films SET year = NULL")
    sync(reel)
    assert (reel.count("reel.items WHERE catalogued"), reel.count("reel.refusals")) == (4, 0)


def test_the_later_write_wins_and_a_source_clears_only_its_own_settings(reel):
    reel.execute("""CREATE TABLE plans (user_id integer, packages text[], max_age integer);
        INSERT INTO plans VALUES (1, '{a}'), (2, '{}')""")
    attach(reel, "plans", "households")
    reel.set_household("1", max_age=7, packages=["b"])
    stored = "SELECT max_age, packages FROM reel.households ORDER BY user_id"
    for change, expected in [
        ("SELECT", (7, ["b"])),
        ("UPDATE plans SET packages = '{c}' WHERE user_id = 1", (7, ["c"])),
        ("DELETE FROM plans WHERE user_id = 1", (7, None)),
    ]:
        reel.execute(change)
        sync(reel)
        assert reel.execute(stored).fetchall() == [expected, (None, [])]


def test_a_deleted_channel_or_airing_leaves_the_guide_but_not_the_history(reel):
    reel.execute(f"""
        CREATE TABLE stations AS SELECT unnest('{{one, two}}'::text[]) AS channel_id;
        CREATE TABLE listings AS SELECT channel_id, channel_id || n AS title,
            timestamptz '{hour(0)}' + n * interval '1 hour' AS starts_at
        FROM stations, generate_series(0, 3) n""")
    attach(reel, "stations", "channels")
    assert attach(reel, "listings", "guide")["stored"] == 8
    reel.record(stay("ann", "one", 0, 60))
    reel.tick()
    ratings = reel.ratings()
    reel.execute("DELETE FROM listings WHERE title IN ('one0', 'two0', 'one2', 'two3')")
    sync(reel)
    left = """SELECT title, extract(epoch FROM ends_at - starts_at) / 3600 FROM reel.airings
              ORDER BY 1"""
    assert dict(reel.execute(left).fetchall()) == {
        "one0": 1, "one1": 2, "one3": 1, "two1": 1, "two2": 1,
    }  # fmt: skip
    reel.tick()
    assert reel.ratings() == ratings != {}

    assert len(reel.screen("whats_on", "bob", at=hour(1))) == 2
    reel.execute("DELETE FROM stations WHERE channel_id = 'two'")
    sync(reel)
    assert [tile["title"] for tile in reel.screen("whats_on", "bob", at=hour(1))] == ["one1"]


def test_erasure_and_consent_hold_against_every_source(reel):
    reel.execute("""CREATE TABLE people AS
        SELECT unnest('{ann-x, bob-x}'::text[]) AS user_id, 12 AS max_age, 'p' AS packages,
            'a' AS item_id, now() - interval '1 hour' AS at;
        SELECT reel.set_consent('bob-x', false)""")
    for records in "events", "households":
        attach(reel, "people", records)
    reel.forget("ann-x")
    reel.execute("UPDATE people SET max_age = 6")
    for read in sync, tick_later, sync:
        read(reel)
        assert reel.count("reel.events") == 0
        assert reel.value("SELECT array_agg(user_id) FROM reel.households") == ["bob-x"]
        for table in "source_rows", "refusals":
            assert reel.count(f"reel_core.{table} t WHERE t::text ~ 'ann-x'") == 0
    assert reel.value("SELECT reel.export_user('ann-x') -> 'household' -> 'max_age'") == 6

    reel.execute("SELECT reel.set_consent('bob-x', true)")
    reel.execute("""INSERT INTO people
        SELECT 'ann-x', 6, 'p', 'b', clock_timestamp()""")
    sync(reel)
    sync(reel)
    assert set(reel.ratings()) == {("ann-x", "b"), ("bob-x", "a")}
    assert reel.count("reel.households WHERE packages = '{p}'") == 2


@pytest.mark.parametrize(
    ("field", "sort", "before", "after"),
    [("attributes", "jsonb", '{"w": 1}', '{"w": -1}'), ("title", "bigint", "1", "4294967296"),
     ("title", "numeric", "1", "-1")],
)  # fmt: skip
def test_values_that_postgresql_hashes_alike_are_told_apart(reel, field, sort, before, after):
    reel.execute(f"CREATE TABLE titles AS SELECT 'a' AS item_id, '{before}'::{sort} AS {field}")
    attach(reel, "titles", "items")
    reel.execute(f"UPDATE titles SET {field} = '{after}'")
    sync(reel)
    assert reel.value(f"SELECT {field}::text FROM reel.items") == after


def test_attaching_again_without_columns_keeps_them(reel):
    reel.execute("""CREATE TABLE log AS
        SELECT 1 AS user_id, 'a' AS item_id, timestamp '2025-01-01' AS began, 1 AS n;
        SELECT reel.attach('log', '{"at": "began"}', timezone => 'Asia/Tokyo');
        SELECT reel.attach('log', changed => 'n')""")
    assert reel.count("reel.events WHERE at = '2024-12-31T15:00Z'") == 1
    assert reel.value("SELECT changed FROM reel.sources") == "n"
