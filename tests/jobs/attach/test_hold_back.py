import psycopg
import pytest
from support.sources import attach, finding, follow, sync, tick_later

FILL = """INSERT INTO people SELECT n, 'a', 7, now() FROM generate_series(%s::integer, %s) n"""


@pytest.fixture
def people(reel):
    reel.execute(
        "CREATE TABLE people (user_id integer, item_id text, max_age integer, t timestamptz)"
    )
    reel.execute(FILL, [1, 100])


@pytest.mark.parametrize("records", ["events", "households"])
def test_a_reload_wipes_no_history_and_lifts_no_limit(reel, people, records):
    attach(reel, "people", records)
    reel.execute("TRUNCATE people")
    reel.refresh()
    assert "held back: it is empty, and had 100 rows" in reel.notices[0]
    assert finding(reel, "people")["status"] == "warning"
    for first, last in (200, 200), (1, 60), (61, 95):
        reel.execute(FILL, [first, last])
        tick_later(reel)
        assert reel.count(f"reel.{records}") == 101  # new rows still count
    tick_later(reel)  # it has stopped growing
    assert reel.count(f"reel.{records}") == 96
    assert finding(reel, "people")["status"] == "ok"


def test_a_loss_is_followed_once_it_is_confirmed_and_the_next_is_held_again(reel, people):
    attach(reel, "people")
    reel.execute("DELETE FROM people WHERE user_id > 40")
    for read in sync, tick_later, tick_later, tick_later, sync:
        read(reel)
        assert reel.count("reel.events") == 100
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="name the table"):
        reel.execute("CALL reel.sync(confirm => true)")
    reel.execute(finding(reel, "people")["remedy"].split(": ")[1])
    assert reel.count("reel.events") == 40 and finding(reel, "people")["status"] == "ok"
    reel.execute("DELETE FROM people")
    sync(reel)
    assert reel.count("reel.events") == 40


@pytest.mark.parametrize("read", [sync, follow])
def test_limits_that_vanish_from_a_view_are_kept_and_tighter_ones_count(reel, people, read):
    attach(reel, "people", "households", "t")
    reel.execute("UPDATE people SET max_age = CASE user_id WHEN 1 THEN 3 END, t = now()")
    read(reel)
    ages = "SELECT max_age, count(*) FROM reel.households GROUP BY 1"
    assert dict(reel.execute(ages).fetchall()) == {3: 1, 7: 99}
    assert "max_age is lifted in 99 of the 100 rows" in finding(reel, "people")["detail"]


def test_deleting_the_only_titles_with_an_age_is_no_loss_of_limits(reel):
    reel.execute("""CREATE TABLE titles AS
        SELECT n AS item_id, CASE WHEN n <= 20 THEN 18 END AS min_age
        FROM generate_series(1, 99) n""")
    attach(reel, "titles", "items")
    reel.execute("DELETE FROM titles WHERE min_age = 18")
    sync(reel)
    assert reel.count("reel.items WHERE catalogued") == 79


@pytest.mark.parametrize(
    ("field", "value", "fallback"),
    [
        ("min_age", "18", "0"), ("min_age", "'R'", "'G'"), ("packages", "'{gold}'::text[]", "'{}'"),
        ("available_until", "timestamptz '2020-01-01Z'", "NULL"),
    ],
)  # fmt: skip
def test_each_limit_that_a_joined_table_gives_is_held_by_itself(reel, field, value, fallback):
    other = "timestamptz '2010-01-01Z' AS available_from"
    reel.execute(f"""CREATE TABLE terms AS SELECT n, {value} AS given FROM generate_series(1, 8) n;
        CREATE VIEW titles AS SELECT n AS item_id, coalesce(given, {fallback}) AS {field}, {other}
        FROM generate_series(1, 50) n LEFT JOIN terms USING (n)""")
    attach(reel, "titles", "items")
    before = reel.item("1")
    reel.execute("TRUNCATE terms")
    sync(reel)
    assert reel.item("1") == before and f"{field} is lifted in 8 of the 8" in reel.notices[-1]
    reel.execute("CALL reel.sync('titles', confirm => true)")
    assert reel.item("1") != before


@pytest.mark.parametrize("key", ["user_id", None])
def test_rows_that_a_reload_makes_unreadable_keep_their_events(reel, people, key):
    reel.execute("""CREATE TABLE assets AS SELECT 'a' AS asset, 'film' AS item_id;
        CREATE VIEW seen AS SELECT user_id, assets.item_id
        FROM people LEFT JOIN assets ON asset = people.item_id""")
    attach(reel, "seen", user_id="user_id", event_id=key)
    reel.execute("DELETE FROM assets")
    for read in sync, tick_later, tick_later, sync:
        read(reel)
        assert reel.count("reel.events") == 100
    assert "it has 0 usable rows, and had 100" in reel.notices[-1]
    reel.execute("INSERT INTO assets VALUES ('a', 'film')")
    tick_later(reel)
    assert finding(reel, "seen")["status"] == "ok" and reel.count("reel.events") == 100


def test_rows_that_a_policy_hides_do_not_pass_for_deleted(reel, people):
    attach(reel, "people", "households")
    reel.execute("""ALTER TABLE people ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
        CREATE POLICY most ON people USING (user_id > 3)""")
    sync(reel)
    assert reel.count("reel.households") == 100
    assert "row-level security" in finding(reel, "people")["detail"]
