from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psycopg
import pytest
from support.reel import event, ids, views, wait_for

JANUARY, FEBRUARY = "2025-01-15T20:00Z", "2025-02-15T20:00Z"


def versions(reel):
    return (
        reel.value("SELECT array_agg(version ORDER BY model) FROM reel.models WHERE version > 0")
        or []
    )


@contextmanager
def refresh_stuck_before_its_lists(reel):
    with ThreadPoolExecutor(1) as pool, reel.another() as runner, reel.another() as blocker:
        with blocker.connection.transaction():
            blocker.execute("LOCK reel_core.top_lists IN SHARE MODE")
            running = pool.submit(runner.refresh)
            wait_for(lambda: reel.is_blocked(runner))
            yield runner, running
        running.exception()


def test_readers_see_the_old_models_until_all_are_published(reel, engine):
    reel.record(*views({"1": "a b", "2": "a"}))
    reel.refresh()
    before = reel.recommend("2"), reel.recommend("new"), versions(reel)
    reel.record(*views({"3": "a c", "4": "a c"}))
    with refresh_stuck_before_its_lists(reel) as (_, running):
        assert reel.recommend("2")[0] == before[0][0]
        assert (reel.recommend("new")[:2], versions(reel)) == before[1:]
        assert "fill the top-N table" in reel.health("last refresh")["detail"]
    running.result()
    assert ids(reel.recommend("2")) == ["c", "b"]


def test_an_overlapping_call_skips(reel):
    reel.record(*views({"1": "a b"}))
    with refresh_stuck_before_its_lists(reel):
        reel.refresh()
    assert reel.notices == ["skipped: another refresh is running"]
    assert reel.count("reel_core.runs") == 1


def test_a_call_between_two_steps_of_another_skips(reel):
    with reel.another() as other:
        other.execute("SELECT reel_core.start_run(('refresh', '{auto}', now(), '{}'), false, NULL)")
        reel.refresh()
    assert reel.notices == ["skipped: another refresh is running"]


@pytest.mark.parametrize("stop", ["pg_cancel_backend", "pg_terminate_backend"])
def test_a_stopped_refresh_changes_nothing_and_blocks_no_other(reel, stop):
    reel.record(*views({"1": "a b"}))
    reel.refresh()
    before = versions(reel)
    with refresh_stuck_before_its_lists(reel) as (runner, running):
        pid = runner.connection.info.backend_pid
        reel.execute(f"SELECT {stop}({pid})")
        assert isinstance(running.exception(), psycopg.OperationalError)
    wait_for(lambda: not reel.count(f"pg_stat_activity WHERE pid = {pid}"))
    assert versions(reel) == before
    assert reel.health("last refresh")["status"] == "error"
    reel.refresh()
    assert versions(reel) > before
    assert reel.value("SELECT count(DISTINCT version) FROM reel_core.neighbours") == 2


def test_a_failure_is_recorded_and_raised_with_its_code(reel):
    reel.record(*views({"1": "a b"}))
    reel.execute("ALTER TABLE reel_core.charts ADD CONSTRAINT broken CHECK (false)")
    with pytest.raises(psycopg.errors.CheckViolation):
        reel.refresh()
    assert reel.health("last refresh")["status"] == "error"
    assert versions(reel) == []
    reel.execute("ALTER TABLE reel_core.charts DROP CONSTRAINT broken")
    with reel.another() as other:
        other.refresh()
    assert reel.health("last refresh")["status"] == "ok"


def test_a_model_learns_only_from_events_up_to_at(reel, engine):
    reel.record(
        *views({"1": "a b", "2": "a"}, JANUARY),
        event("1", "b", FEBRUARY, type="dislike"),
        *views({"2": "c", "3": "a c"}, FEBRUARY),
    )
    reel.refresh(at="2025-02-01T00:00Z")
    assert [(row["item_id"], row["source"]) for row in reel.similar("a")] == [
        ("b", "item_knn"),
        ("c", "catalogue"),
    ]
    assert ids(reel.recommend("2")) == ["b"]  # the profile is the current one


def test_older_data_replaces_a_model_only_by_force(reel):
    reel.record(*views({"1": "a"}, JANUARY), *views({"1": "b"}, FEBRUARY))
    reel.refresh()
    reel.refresh(at="2025-03-01T00:00Z")
    before = versions(reel)
    assert before == [5, 6, 7, 8]
    reel.refresh(at=JANUARY)
    assert versions(reel) == before
    assert "skipped" in reel.notices[-1]
    reel.refresh(at=JANUARY, force=True)
    assert versions(reel) > before


def test_undated_history_can_be_refreshed_again(reel, tmp_path):
    (tmp_path / "views.csv").write_text("user_id,item_id\n1,a\n1,b\n")
    reel.load("events", tmp_path / "views.csv")
    reel.build("svd")
    before = reel.version("svd")
    reel.build("svd")
    assert reel.version("svd") > before
    reel.refresh(at=JANUARY)
    assert reel.version("auto")


def test_health_warns_of_an_empty_model(reel):
    reel.record(*views({"1": "a b"}))
    for threshold, status in (0, "ok"), (9, "warning"):
        reel.configure("item_knn", threshold=threshold)
        reel.refresh()
        assert reel.health("model item_knn")["status"] == status


def test_only_the_serving_and_the_previous_version_stay(reel):
    reel.record(*views({"1": "a b"}))
    for _ in range(4):
        reel.refresh()
    assert reel.count("reel_core.versions") == 8
    assert reel.count("reel_core.top_lists") == 4  # of item_knn and auto


def test_only_what_a_model_needs_is_built(reel):
    reel.refresh("trending")
    assert [bool(reel.version(name)) for name in ("item_knn", "popular", "trending")] == [
        False,
        True,
        True,
    ]


@pytest.mark.parametrize(
    ("model", "params", "message"),
    [
        ("knn", {}, "known: auto, ease, follows, item_knn, .*, operator"),
        ("item_knn", {"kk": 1}, "known: alpha, beta, gamma, k,"),
        ("item_knn", {"k": 0}, "whole number from 1"),
        ("item_knn", {"k": 2.5}, "whole number"),
        ("item_knn", {"beta": "NaN"}, "a number from 0"),
        ("item_knn", {"normalise": 1}, "true or false"),
        ("auto", {"weights": {"best": 1}}, "models with weights"),
        ("auto", {"weights": {"ease": 0}}, "models with weights"),
        ("trending", {"half_life": 3}, "interval"),
        ("trending", {"half_life": "-1 day"}, "interval"),
        ("trending", {"half_life": "soon"}, "interval"),
        ("operator", {"timezone": "CET"}, "Europe/Rome"),
        ("operator", {"slots": {"a": "06:00", "b": "06:00"}}, "distinct starts"),
        ("operator", {"slots": []}, "distinct starts"),
    ],
)
def test_configure_refuses_what_cannot_work(reel, model, params, message):
    with pytest.raises(psycopg.errors.InvalidParameterValue, match=message):
        reel.configure(model, **params)


def test_configure_merges_and_null_restores_the_default(reel):
    reel.configure("item_knn", k=7, shrink=1)
    params = reel.configure("item_knn", shrink=None)
    assert (params["k"], params["shrink"]) == (7, 10)


@pytest.mark.parametrize("procedure", ["refresh", "tune", "evaluate", "tick", "upkeep"])
def test_a_call_inside_a_transaction_names_the_cause(reel, procedure):
    reel.record(*views({"1": "a b", "2": "a"}))
    refusal = psycopg.errors.InvalidTransactionTermination
    with pytest.raises(refusal, match="inside a transaction"), reel.connection.transaction():
        reel.execute(f"CALL reel.{procedure}()")
    with pytest.raises(refusal, match="a statement of its own"):
        reel.execute(f"SELECT 1; CALL reel.{procedure}()")
    assert reel.count("reel.runs") == 0


@pytest.mark.one_node
def test_plain_sql_publishes_first_and_then_stores_the_lists_of_the_latest_viewers_first(reel):
    days = {"z": 30, "m": 20, "a": 1}  # in the reverse order of their ids
    reel.record(
        *(
            event(f"{group}{n}", f"f{(n + step) % 7}", f"2025-03-{day:02}T20:00Z")
            for group, day in days.items()
            for n in range(20 if group != "a" else 4970)
            for step in range(2 if n < 20 else 1)
        )
    )
    reel.configure("auto", weights={"item_knn": 1})
    run = reel.value("SELECT reel_core.start_run(('refresh', '{auto}', now(), '{}'), false, NULL)")
    stored = (
        """SELECT ARRAY(SELECT DISTINCT left(user_id, 1) FROM reel_core.top_lists ORDER BY 1)"""
    )
    while not reel.version("auto"):
        reel.execute("SELECT reel_core.take_step(%s)", [run])
    assert reel.value(stored) == []
    on_the_spot = reel.recommend("z1")
    assert on_the_spot[0]["source"] == "item_knn"

    stages = []
    while reel.value("SELECT reel_core.take_step(%s)", run):
        stages += [found] if (found := "".join(reel.value(stored))) not in stages else []
    assert stages == ["z", "mz", "amz"]
    assert reel.count("reel_core.top_lists") == 2 * 5010
    assert reel.recommend("z1") == on_the_spot
