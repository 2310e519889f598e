"""Whatever has happened to the tables, a sync leaves what attaching them anew would."""

import random
from contextlib import ExitStack

import pytest
from support.sources import attach, follow, sync, tick_later

SCHEMA = """
    CREATE SEQUENCE revisions;
    CREATE TABLE titles (id integer PRIMARY KEY, item_id text, genres text[], min_age text,
        runtime_minutes integer, revision bigint);
    CREATE TABLE people (id integer PRIMARY KEY, user_id text, max_age integer, packages text[],
        revision bigint);
    CREATE TABLE stations (id integer PRIMARY KEY, channel_id text, min_age integer,
        revision bigint);
    CREATE TABLE listings (id integer PRIMARY KEY, channel_id text, starts_at timestamptz,
        ends_at timestamptz, item_id text, revision bigint);
    CREATE TABLE sessions (id integer PRIMARY KEY, user_id text, item_id text, at timestamptz,
        seconds integer, revision bigint);
    CREATE TABLE log (LIKE sessions)"""
SOURCES = {
    "titles": "items", "people": "households", "stations": "channels", "listings": "guide",
    "sessions": "events", "log": "events",
}  # fmt: skip
# A deleted title keeps its runtime, and a deleted channel its age, which a new installation cannot
# know. So ratings are compared for the titles that are there, and airings without their ages.
STATE = [
    "SELECT user_id, item_id, at, seconds FROM reel.events",
    "SELECT * FROM reel.items WHERE catalogued",
    "SELECT r.* FROM reel.ratings r JOIN reel.items USING (item_id) WHERE catalogued",
    "TABLE reel.households",
    "SELECT * FROM reel.channels WHERE channel_id IN (SELECT channel_id FROM stations)",
    "SELECT channel_id, item_id, starts_at, ends_at FROM reel.airings",
    "SELECT source, cause, record FROM reel.refusals",
    "SELECT source, rows, refused, held, error FROM reel.sources",
]


def some_row(table, key, chance):
    pick = chance.choice
    if table == "titles":
        genres = chance.sample("xyz", chance.randrange(3))
        return f"t{key}", genres, pick([None, "0", "12", "R", "1e99"]), pick([None, 10, 90])
    if table == "people":
        return f"u{key}", pick([None, 6, 12]), pick([None, [], ["a"]])
    if table == "stations":
        return f"c{key}", pick([None, 12])
    if table == "listings":
        start = f"2999-01-{pick([1, 1, 2, 5]):02}T{chance.randrange(4):02}:00Z"
        return f"c{key % 2}", start, pick([None, start[:11] + "05:00Z"]), f"p{key % 5}"
    at = pick([None, "2025-03-01T20:00Z", "2025-03-02T08:00Z"])
    return pick(["u1", "u2", "u3", None]), f"t{chance.randrange(3)}", at, pick([60, 3000, -1])


def change(writer, chance, keys):
    table, key = chance.choice(list(SOURCES)), chance.choice(keys)
    writer.execute(f"DELETE FROM {table} WHERE id = %s", [key])
    if chance.random() < 0.7:
        row = key, *some_row(table, key, chance)
        values = "%s, " * len(row) + "nextval('revisions')"
        writer.execute(f"INSERT INTO {table} VALUES ({values})", row)


def state(reel):
    return [sorted(map(str, reel.execute(query))) for query in STATE]


@pytest.mark.parametrize("seed", range(4))
def test_after_any_changes_a_sync_gives_the_state_of_a_fresh_attach(reel, hosted, seed):
    chance = random.Random(seed)
    reel.execute(SCHEMA)
    for _ in range(15 * seed):
        change(reel, chance, range(8))
    for table, records in SOURCES.items():
        attach(reel, table, records, chance.choice(["revision", "revision", None]))
    for _ in range(6):
        with reel.another() as late, ExitStack() as open_transaction:
            open_transaction.enter_context(late.connection.transaction())
            for _ in range(5):
                change(late, chance, range(8, 12))
            for _ in range(2):
                for _ in range(12):
                    change(reel, chance, range(8))
                chance.choice([follow, follow, tick_later, sync])(reel)
    for table in SOURCES:
        reel.execute("CALL reel.sync(%s, confirm => true)", [table])

    hosted.execute(SCHEMA)
    for table, records in SOURCES.items():
        rows = reel.value(f"SELECT coalesce(jsonb_agg(t), '[]')::text FROM {table} t")
        hosted.execute(
            f"INSERT INTO {table} SELECT * FROM jsonb_populate_recordset(NULL::{table}, %s)", [rows]
        )
        attach(hosted, table, records)
    for query, followed, fresh in zip(STATE, state(reel), state(hosted), strict=True):
        assert followed == fresh != [], query


@pytest.mark.one_node
def test_comparing_unchanged_tables_writes_nothing_but_the_time(reel):
    chance = random.Random(0)
    reel.execute(SCHEMA)
    for _ in range(100):
        change(reel, chance, range(12))
    reel.execute("SELECT reel.set_consent('u1', false), reel.forget_user('u2')")
    for table, records in SOURCES.items():
        attach(reel, table, records, "revision")
    sync(reel)
    reel.tick()

    def written():
        reel.execute("SELECT pg_stat_force_next_flush()")
        query = """SELECT relname, n_tup_ins + n_tup_upd + n_tup_del FROM pg_stat_user_tables
                   WHERE relname NOT IN ('sources', 'tasks')"""
        return dict(reel.execute(query).fetchall())

    before = written()
    reel.execute("SET timezone = 'Asia/Tokyo'; SET datestyle = 'ISO, DMY'")
    sync(reel)
    assert written() == before and before["source_rows"] > 30
