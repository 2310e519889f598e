import subprocess
import sys
import time

import psycopg
import pytest
from support.realtime import DAY, HOUR, NOON, clips, cosines, watch
from support.reel import event, ids, pgreel, views, wait_for


def sources(rows):
    return [(row["item_id"], row["source"]) for row in rows]


def test_a_second_viewer_of_one_clip_lowers_the_cosine(reel):
    watch(reel, {"ann": "a b"})
    assert cosines(reel, "a") == {"b": 1}
    watch(reel, {"bob": "a"})
    assert cosines(reel, "b") == {"a": pytest.approx(0.707107)}


def test_a_dislike_after_a_view_takes_the_view_back(reel):
    watch(reel, {"ann": "a b", "bob": "a c"})
    reel.record(event("ann", "b", NOON + 1, type="dislike"))
    reel.tick(NOON + 1)
    assert list(cosines(reel, "a")) == ["c"]


def test_null_means_no_lifetime_and_a_change_rebuilds_from_the_stored_events(reel):
    watch(reel, {"ann": "a b"})
    reel.tick(NOON + 100 * DAY)
    assert cosines(reel, "a") == {}
    assert reel.configure("realtime", feedback_lifetime=None)["feedback_lifetime"] is None
    reel.tick(NOON + 100 * DAY)
    assert cosines(reel, "a") == {"b": 1}
    assert reel.configure("realtime", feedback_lifetime="default")["feedback_lifetime"] is not None


def test_a_tick_in_the_future_is_mended_by_the_next(reel):
    watch(reel, {"ann": "a b"}, int(time.time()))
    reel.tick(time.time() + 400 * DAY)
    assert cosines(reel, "a") == {}
    reel.tick()
    assert cosines(reel, "a") == {"b": 1}


@pytest.mark.parametrize(
    "params",
    [
        {"kinds": ["episode"]},
        {"kinds": "clip"},
        {"half_life": 5},
        {"half_life": {"clip": "1 hour"}},
        {"feedback_lifetime": "-1 day"},
        {"item_lifetime": {"film": "1 day"}},
        {"user_lifetime": {"clip": "soon"}},
    ],
)
def test_a_bad_parameter_is_named(reel, params):
    with pytest.raises(psycopg.errors.InvalidParameterValue, match=next(iter(params))):
        reel.configure("realtime", **params)


def test_films_cost_nothing_until_the_kinds_are_widened(reel):
    reel.record(*views({"ann": "a b"}, NOON))
    reel.tick(NOON)
    assert reel.count("reel_core.feedback") == reel.count("reel_core.pairs") == 0
    reel.configure("realtime", kinds=["clip", "movie"])
    reel.tick(NOON)
    assert cosines(reel, "a") == {"b": 1}


def test_recommend_builds_on_a_view_that_no_tick_has_seen(reel):
    watch(reel, {"ann": "a b", "bob": "a b", "cat": "a c"} | {f"u{n}": "news" for n in range(9)})
    reel.record(event("new", "a", NOON))
    rows = reel.recommend("new", 3, "realtime")
    assert sources(rows) == [("b", "realtime"), ("c", "realtime"), ("news", "trending")]
    assert [row["score"] for row in rows] == pytest.approx(
        [2 / 3 + 0.3 * 2 / 9, 1 / 3 + 0.3 / 9, 0.3]
    )
    assert [row["reason"] for row in rows[1:]] == ["Because you watched A", "Trending now"]


def test_the_newer_of_two_views_counts_more(reel):
    watch(reel, {"ann": "old x", "bob": "new y"})
    reel.record(event("me", "old", NOON - 5 * HOUR), event("me", "new", NOON))
    assert ids(reel.recommend("me", 2, "realtime")) == ["y", "x"]


@pytest.mark.parametrize("model", ["realtime", "auto"])
def test_both_lists_pass_the_gate(reel, model):
    watch(reel, {"ann": "a adult gone open paid seen", "bob": "a seen"})
    reel.upsert(*({"item_id": name, "min_age": 0} for name in ("a", "gone", "open", "seen")))
    reel.upsert({"item_id": "paid", "min_age": 0, "packages": ["news"]})
    reel.execute("SELECT reel.withdraw_item('gone')")
    reel.set_household("bob", max_age=12)
    assert ids(reel.recommend("bob", 9, model)) == ["open"]
    assert ids(reel.similar("a", 9, model, user_id="bob")) == ["open"]


def test_auto_gives_clips_realtime_then_content_then_trending_and_films_the_batch_models(reel):
    reel.upsert(*({"item_id": name} for name in ("f1", "f2")))
    reel.upsert(*(clip | {"genres": ["Goals"]} for clip in clips("goal", "unseen")))
    reel.record(*views({"ann": "f1 f2", "film fan": "f1"}, NOON - DAY))
    reel.refresh(at="2025-03-01T00:00Z")
    reel.work()
    watch(reel, {"bob": "goal save", "clip fan": "goal", "cat": "storm"})
    assert sources(reel.similar("goal", 3)) == [
        ("save", "realtime"),
        ("unseen", "lsa"),
        ("storm", "trending"),
    ]
    assert sources(reel.similar("f1", 1)) == [("f2", "item_knn")]
    assert sources(reel.recommend("clip fan", 1)) == [("save", "realtime")]
    assert sources(reel.recommend("film fan", 1)) == [("f2", "item_knn")]
    assert sources(reel.recommend("film fan", 1, kinds=["clip"])) == [("goal", "trending")]
    reel.record(event("film fan", "goal", NOON))
    assert set(sources(reel.recommend("film fan", 2))) == {("f2", "item_knn"), ("save", "realtime")}


def test_a_hit_is_served_from_a_shortlist_with_exact_cosines(reel):
    watch(reel, {f"u{n}": f"hit side{n}" for n in range(1500)})
    watch(reel, {f"v{n}": "hit sequel" for n in range(100)})
    assert reel.value("SELECT max(cardinality(item_keys)) FROM reel_core.shortlists") <= 400
    best, *others = cosines(reel, "hit").items()
    assert best == ("sequel", pytest.approx(100 / (1600 * 100) ** 0.5))
    assert [score for _, score in others] == pytest.approx([1 / 40] * len(others))
    assert len(others) >= 149
    assert ids(reel.recommend("u1", 1, "realtime")) == ["sequel"]


def test_a_hits_shortlist_is_refilled_when_its_partners_expire(reel):
    reel.configure("realtime", half_life=None, feedback_lifetime="1 day")
    watch(reel, {f"u{n}": f"hit old{n % 250}" for n in range(500)})
    watch(reel, {f"v{n}": f"hit new{n}" for n in range(1500)}, NOON + HOUR)
    assert all(name.startswith("old") for name in cosines(reel, "hit"))
    reel.tick(NOON + DAY)
    assert len(cosines(reel, "hit")) >= 75


def test_health_shows_the_backlog_and_its_age(reel):
    watch(reel, {"ann": "a"})
    reel.record(event("bob", "a"), event("bob", "b"))
    reel.execute("UPDATE reel_core.pending SET queued_at = now() - interval '10 minutes'")
    backlog = reel.health("backlog")
    assert backlog["status"] == "warning"
    assert backlog["detail"].startswith("2 events") and "waited 00:10:0" in backlog["detail"]
    pgreel("tick", "--db", reel.url)
    assert reel.health("backlog")["status"] == "ok"


def test_the_worker_ticks(reel):
    command = [sys.executable, "-m", "pgreel", "worker", "--db", reel.url]
    with subprocess.Popen(command) as worker:
        try:
            reel.upsert(*clips("a", "b"))
            reel.record(*views({"ann": "a b"}, int(time.time())))
            wait_for(lambda: cosines(reel, "a"))
        finally:
            worker.terminate()
    assert cosines(reel, "a") == {"b": 1}


def test_auto_lets_no_batch_model_bring_expired_clips_back(reel):
    reel.upsert({"item_id": "f1"}, {"item_id": "f2"}, *clips("old1", "old2"))
    histories = {"ann": "f1 old1 old2", "bob": "f1 old1 old2 f2", "me": "f1"}
    reel.record(*views(histories, NOON - 30 * DAY), *views({"ex": "old1 old2"}, NOON - 20 * DAY))
    reel.record(event("ex", "f1", NOON - 40 * DAY))
    reel.refresh(at="2025-03-01T00:00Z")
    watch(reel, {"cat": "news"})
    assert sources(reel.recommend("me", 9))[0] == ("f2", "item_knn")
    assert {row["source"] for row in reel.recommend("me", 9)[2:]} == {"catalogue"}
    assert ids(reel.recommend("ex", 1)) == ["f2"]


def test_views_fade_from_the_newest_whatever_the_lifetimes(reel):
    lifetimes = {"clip": "3 days", "movie": "60 days"}
    reel.configure("realtime", kinds=list(lifetimes), feedback_lifetime=lifetimes, trend_weight=0)
    reel.record(event("cat", "film", NOON - 40 * HOUR))
    watch(reel, {"ann": "old x", "bob": "new y"})
    reel.record(event("me", "old", NOON - 2 * HOUR), event("me", "new", NOON))
    assert [row["score"] for row in reel.recommend("me", 2, "realtime")] == pytest.approx([1, 0.5])


def test_a_quiet_hits_shortlist_follows_its_partners_audiences(reel):
    watch(reel, {f"u{n}": f"hit side{n}" for n in range(1500)})
    listed = cosines(reel, "hit")
    watch(reel, {f"{name} fan {n}": name for name in listed for n in range(20)})
    assert max(cosines(reel, "hit").values()) == pytest.approx(1500**-0.5)


def test_a_short_clip_is_dated_by_its_last_real_sitting(reel):
    reel.upsert(*(clip | {"runtime_minutes": 0.5} for clip in clips("again", "started", "other")))
    reel.record(*(event("ann", name, NOON - 9 * DAY, seconds=30) for name in ("again", "started")))
    reel.record(event("ann", "again", NOON, seconds=20), event("ann", "other", NOON))
    reel.record(event("ann", "started", NOON, playback_id="p"))
    reel.tick(NOON)
    assert list(cosines(reel, "other")) == ["again"]
