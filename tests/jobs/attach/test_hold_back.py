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
    assert "sets 1 ages and package lists, and did set 100" in finding(reel, "people")["detail"]


def test_deleting_the_only_titles_with_an_age_is_no_loss_of_limits(reel):
    reel.execute("""CREATE TABLE titles AS
        SELECT n AS item_id, CASE WHEN n <= 20 THEN 18 END AS min_age
        FROM generate_series(1, 99) n""")
    attach(reel, "titles", "items")
    reel.execute("DELETE FROM titles WHERE min_age = 18")
    sync(reel)
    assert reel.count("reel.items WHERE catalogued") == 79
