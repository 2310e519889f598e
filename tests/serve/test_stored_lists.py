"""auto's stored lists: the same as those made on the spot, live, and read in a few statements."""

import math
import random
from datetime import UTC, datetime

import pytest
from psycopg.types.json import Jsonb
from support.reel import event, ids
from support.samples import START

DAY = 86_400
NOW = START + 20 * DAY
TIMES = [f"2025-02-01T{hour:02}:00Z" for hour in (8, 15, 20, 2)]
RANKER = {
    "today": 0.7, "lately": 0.2, "age": -0.3, "popularity": 0.1, "mainstream": 0.5,
    "today_by_use": 0.1, "lateness": 0.2, "genre": 1.1, "follows": 0.9, "item_knn": 0.4,
}  # fmt: skip
USERS = [f"u{n}" for n in range(0, 120, 7)]


def operator(reel, weights, seed=0):
    """Returns when each user began each title."""
    chance = random.Random(seed)
    reel.upsert(
        *(
            {"item_id": f"i{n}", "genres": chance.sample("abcde", n % 3), "min_age": n % 4 * 6}
            for n in range(150)
        )
    )
    views = {
        (f"u{user}", f"i{int(150 * chance.random() ** 2)}"): START + chance.randrange(20 * DAY)
        for user in range(120)
        for _ in range(chance.randint(1, 15))
    }
    views["u1", "i149"] = NOW
    reel.record(
        *(
            event(user, item, at, **chance.choice([{}, {}, {"seconds": 400}, {"type": "dislike"}]))
            for (user, item), at in views.items()
        )
    )
    reel.configure("auto", weights=weights)
    reel.configure("operator", worker=False)
    if "svd" in weights:
        reel.build("svd")
    reel.refresh(at=datetime.fromtimestamp(NOW, UTC))
    return views


def answers(reel):
    return [
        row | {"score": pytest.approx(row["score"], rel=1e-4)}
        for user in USERS
        for at in TIMES
        for row in reel.recommend(user, 8, at=at)
    ]


def scores(reel, user, n=20):
    return {row["item_id"]: row["score"] for row in reel.recommend(user, n, at=TIMES[0])}


@pytest.mark.parametrize(
    "weights",
    [RANKER, RANKER | {"slot": 1, "svd": 0.5}, {"item_knn": 1}, {"follows": 1, "trending": 0.5}],
    ids=["ranker", "with slot and svd", "one model", "blend"],
)
def test_stored_lists_and_reasons_are_those_made_on_the_spot(reel, engine, weights):
    views = operator(reel, weights, seed=len(weights))
    reel.execute("SELECT reel.set_household('u7', %s)", [Jsonb({"shared": False})])
    reel.execute("SELECT reel.set_household('u14', %s)", [Jsonb({"max_age": 12})])
    for user, item in views:
        if user == "u21" and int(item[1:]) % 2:
            reel.execute("SELECT reel.dismiss(%s, %s)", [user, item])
    reel.execute("SELECT reel.withdraw_item('i0')")
    stored = answers(reel)
    assert sum(row["because_item_id"] is not None for row in stored) > len(stored) / 5
    reel.execute("DELETE FROM reel_core.top_lists WHERE version = %s", [reel.version("auto")])
    made = [row for user in USERS for at in TIMES for row in reel.recommend(user, 8, at=at)]
    assert made == stored


def test_a_tick_moves_each_score_as_the_titles_own_features_have_moved(reel):
    operator(reel, RANKER)
    likes = "SELECT item_id, date_part('epoch', rated_at) FROM reel.ratings WHERE rating >= 3"

    def sums(moment):
        ages = {}
        for item, at in reel.execute(likes):
            ages.setdefault(item, []).append((moment - at) / DAY)
        return {
            item: 0.7 * math.log(sum(2**-days for days in its) + 0.3)
            + 0.2 * math.log(sum(2 ** (-days / 14) for days in its) + 0.3)
            - 0.3 * math.log(1 + max(its))
            + 0.1 * math.log(1 + len(its))
            for item, its in ages.items()
        }

    before, built = scores(reel, "u7"), sums(NOW)
    falling, *_, rising = list(before)[:11]
    fan = reel.value(
        "SELECT min(user_id) FROM reel.ratings WHERE item_id = %s AND rating >= 3", falling
    )
    reel.record(*(event(f"new{n}", rising, NOW + 3600 * n) for n in range(8)))
    reel.record(event(fan, falling, NOW + 60, type="dislike"))
    assert scores(reel, "u7") == before
    reel.execute("CALL reel.tick()")
    after, live = scores(reel, "u7", 45), sums(NOW + 7 * 3600)
    for item, score in before.items():
        assert after[item] == pytest.approx(score * math.exp(live[item] - built[item]), rel=1e-4)


def test_a_title_that_takes_off_after_the_build_reaches_stored_lists_through_the_gate(reel):
    operator(reel, RANKER | {"follows": 0.3})
    reel.upsert({"item_id": "premiere", "min_age": 16})
    reel.record(*(event(f"fan{n}", "premiere", NOW + n) for n in range(300)))
    reel.execute("CALL reel.tick()")
    for user in "u7", "newcomer":
        first = reel.recommend(user, 1)[0]
        assert (first["item_id"], first["reason"]) == ("premiere", "Trending now")
        assert "premiere" not in ids(reel.recommend(user, max_age=12))
    assert "premiere" not in ids(reel.recommend("fan1"))


def test_a_view_changes_the_next_list_and_a_tick_stores_that(reel):
    operator(reel, RANKER)
    stored = "SELECT array_agg(item_id ORDER BY rank) FROM reel.top_lists WHERE user_id = 'u7'"
    first = reel.value(stored)
    assert first[:20] == list(scores(reel, "u7"))
    reel.record(event("u7", first[0], NOW))
    changed = list(scores(reel, "u7", 5))
    assert first[0] not in changed and changed != first[1:6]
    assert reel.value(stored) == first
    reel.execute("CALL reel.tick()")
    assert reel.value(stored)[:5] == changed
    assert reel.count("reel_core.stale_lists") == 0


def test_stored_lists_wait_while_one_of_their_models_is_another(reel):
    reel.configure("auto", slot_weight=0)
    operator(reel, {"item_knn": 1})
    before = scores(reel, "u7")
    reel.configure("item_knn", shrink=0)
    reel.refresh("item_knn")
    assert scores(reel, "u7") != before
    assert reel.recommend("u7") == reel.recommend("u7", model="item_knn")
    reel.execute("SELECT reel.rollback()")
    assert scores(reel, "u7") == before


def test_the_view_has_no_household_that_has_withdrawn_its_consent(reel):
    operator(reel, RANKER)
    own = "reel.top_lists WHERE user_id = 'u7'"
    assert reel.count(own) == 50
    assert reel.count(f"{own} AND because_item_id IS NOT NULL") > 0
    with reel.another() as ticker, ticker.connection.transaction():
        ticker.execute("SELECT reel_core.lock('profiles')")
        reel.execute("SELECT reel.set_consent('u7', false)")
        assert reel.count(own) == 0 < reel.count("reel.top_lists")


@pytest.mark.one_node
def test_a_list_takes_two_statements_and_a_home_screen_a_few_for_each_row(reel, superuser):
    operator(reel, RANKER)
    reel.record(*(event("u7", f"i{n}", NOW, position=100, seconds=100) for n in range(20, 30)))
    reel.upsert(*({"item_id": f"e{n}", "series_id": f"i{n}"} for n in range(20)))
    reel.execute("CALL reel.tick()")
    superuser.execute("""LOAD 'auto_explain'; SET auto_explain.log_nested_statements = on;
        SET auto_explain.log_level = notice; SET auto_explain.log_min_duration = 0""")

    def statements(call):
        superuser.execute(f"SELECT * FROM reel.{call}")
        superuser.notices.clear()
        assert superuser.rows(f"SELECT * FROM reel.{call}")
        return len(superuser.notices) - 1  # the call itself

    assert statements("recommend('u14')") == statements("recommend('newcomer')") == 2
    assert statements("home('u7')") <= 30


def test_the_trend_takes_back_those_who_leave_and_counts_them_once_when_they_return(reel):
    operator(reel, RANKER)
    before, fans = scores(reel, "u7"), [f"fan{n}" for n in range(20)]
    reel.record(*(event(fan, next(iter(before)), NOW) for fan in fans))
    reel.execute("CALL reel.tick()")
    risen = scores(reel, "u7")
    for given, expected in (False, before), (True, risen):
        reel.execute("SELECT reel.set_consent(unnest(%s::text[]), %s)", [fans, given])
        reel.execute("CALL reel.tick()")
        assert scores(reel, "u7") == pytest.approx(expected, rel=1e-4)
    for fan in fans:
        reel.forget(fan)
    assert scores(reel, "u7") == pytest.approx(before, rel=1e-4) != risen


def test_an_arm_follows_the_trend_by_its_own_weights(reel):
    operator(reel, RANKER)
    arms = [{"name": name, "share": 0.5, "params": {"weights": {"today": 3}}} for name in "ab"]
    reel.execute("SELECT reel.start_experiment('x', %s)", [Jsonb(arms)])
    reel.refresh(at=datetime.fromtimestamp(NOW, UTC))
    reel.record(*(event(f"fan{n}", list(scores(reel, "u7"))[15], NOW) for n in range(6)))
    reel.execute("CALL reel.tick()")
    live = scores(reel, "u7")
    reel.refresh(at=datetime.fromtimestamp(NOW, UTC))
    best = max(live.values())
    assert {item: score / best for item, score in live.items()} == pytest.approx(
        scores(reel, "u7"), rel=1e-4
    )


def test_a_list_goes_with_the_last_of_its_households_viewing(reel, tmp_path):
    operator(reel, RANKER)
    (tmp_path / "log.csv").write_text(f"user_id,item_id,at\nzed,i1,{NOW}\n")
    load = reel.load("events", tmp_path / "log.csv").load_id
    for expected in 50, 0:
        reel.execute("CALL reel.tick()")
        assert reel.count("reel.top_lists WHERE user_id = 'zed'") == expected
        if expected:
            reel.execute("SELECT reel.undo_load(%s::integer)", [load])
    assert reel.recommend("zed") == reel.recommend("newcomer")


def test_a_trial_view_today_leaves_an_older_logs_lists_as_they_were(reel):
    operator(reel, RANKER)
    before = [ids(reel.recommend(user, 3)) for user in ("u7", "newcomer")]
    reel.record(event("tester", "i148", datetime.now(UTC).isoformat()))
    reel.refresh()
    assert [ids(reel.recommend(user, 3)) for user in ("u7", "newcomer")] == before


def test_a_log_too_small_to_fit_gets_the_usual_weights_and_a_live_trend(reel):
    chance = random.Random(1)
    reel.record(
        *(
            event(f"u{n % 60}", f"i{chance.randrange(40)}", START + chance.randrange(3 * DAY))
            for n in range(300)
        )
    )
    reel.refresh()
    assert "needs 100 users" in reel.value("SELECT why FROM reel.auto")
    reel.record(*(event(f"fan{n}", "premiere", START + 3 * DAY) for n in range(100)))
    reel.execute("CALL reel.tick()")
    assert "premiere" in set(ids(reel.recommend("u1", 20))) & set(ids(reel.recommend("newcomer")))
