import random

import psycopg
import pytest
from psycopg.types.json import Jsonb
from support.guide import airing, hour, load, titles
from support.reel import event, ids, views


@pytest.fixture
def chart(reel):
    """A newcomer's list is a0, a1, ... a5, b6, ... b11."""
    names = [f"{'ab'[n // 6]}{n}" for n in range(12)]
    reel.upsert(
        *({"item_id": n, "genres": [n[0].upper()], "catalog": n, "min_age": 0} for n in names)
    )
    reel.record(*(event(f"u{u}", name) for n, name in enumerate(names) for u in range(12 - n)))
    reel.refresh()
    return reel


def top(reel, n=4, **options):
    return " ".join(ids(reel.recommend("new", n, **options)))


@pytest.mark.parametrize(
    ("action", "fields", "expected"),
    [
        ("pin", {"item_id": "b11"}, "b11 a0 a1 a2"),
        ("pin", {"item_id": "a0", "position": 3}, "a1 a2 a0 a3"),
        ("pin", {"genre": "b", "position": 2}, "a0 b6 a1 a2"),
        ("pin", {"catalog": "b9", "position": 5}, "a0 a1 a2 a3"),
        ("boost", {"item_id": "b8"}, "a0 a1 b8 a2"),
        ("boost", {"genre": "B", "factor": 4}, "a0 b6 b7 a1"),
        ("bury", {"genre": "A"}, "b6 b7 b8 b9"),
        ("bury", {"catalog": "a1"}, "a0 a2 a3 a4"),
        ("block", {"item_id": "a0"}, "a1 a2 a3 a4"),
        ("cap", {"genre": "A", "share": 0.5}, "a0 a1 b6 b7"),
    ],
)
def test_a_rule_acts_on_the_next_request_and_only_between_its_dates(
    chart, action, fields, expected
):
    chart.rule(action, **fields, starts_at=hour(20), ends_at=hour(21))
    assert top(chart) == expected
    assert top(chart, at=hour(19)) == top(chart, at=hour(21)) == "a0 a1 a2 a3"


def test_a_promoted_row_says_so(chart):
    chart.rule("pin", item_id="b11")
    chart.rule("boost", item_id="a2")
    rows = chart.recommend("new", 3)
    assert [(row["promoted"], row["reason"][:8]) for row in rows] == [
        (True, "Promoted"),
        (True, "Promoted"),
        (False, "Trending"),
    ]


def test_what_is_buried_or_capped_still_fills_a_list_but_not_what_is_blocked(chart):
    chart.rule("bury", genre="A")
    chart.rule("cap", genre="B", share=0.1)
    assert len(chart.recommend("new", 20)) == 12
    chart.rule("block", genre="B")
    assert top(chart, 20) == "a0 a1 a2 a3 a4 a5"


def test_rules_by_channel(reel):
    load(reel, *(airing(channel, 20, 21, channel) for channel in "abcd"))
    reel.rule("pin", channel_id="d")
    reel.rule("block", channel_id="a")
    reel.rule("bury", channel_id="b")
    rows = reel.screen("whats_on", "ann")
    assert titles(rows) == ["d", "c", "b"]
    assert rows[0]["promoted"]


@pytest.mark.parametrize("seed", range(4))
def test_no_rules_let_anything_past_the_gate_and_why_agrees_with_the_list(reel, seed):
    chance = random.Random(seed)
    items = [
        {
            "item_id": f"i{n}",
            "genres": [chance.choice("XYZ")],
            "min_age": chance.choice([0, 0, 0, 16, None]),
            "packages": chance.choice([None, None, ["basic"], ["gold"]]),
            "available_until": chance.choice([None, None, None, hour(1)]),
        }
        for n in range(30)
    ]
    reel.upsert(*items)
    reel.record(event("ann", "i0"), event("ann", "i1", type="dislike"))
    reel.execute("SELECT reel.withdraw_item('i2')")
    reel.set_household("ann", max_age=12, packages=["basic"])
    allowed = {
        item["item_id"]
        for item in items[4:]
        if item["min_age"] == 0 and item["packages"] != ["gold"] and not item["available_until"]
    }
    reel.rule("block", item_id="i3")
    for item in chance.sample(items, 15):
        reel.rule(chance.choice(["pin", "boost", "bury"]), item_id=item["item_id"])
    reel.rule("pin", genre="X", position=2)
    reel.rule("cap", genre="Y", share=0.2)
    wide = {"max_age": 18, "packages": ["basic", "gold"]}
    for n in 1, 4, 30:
        shown = ids(reel.recommend("ann", n, **wide))
        assert len(set(shown)) == len(shown) == min(n, len(allowed))
        assert set(shown) <= allowed
    assert {row["item_id"] for row in reel.screen("home", "ann", 30, **wide)} == allowed
    shown = ids(reel.recommend("ann", 4, **wide))
    for name in ids(items):
        verdict = reel.why("ann", name, 4, **wide)
        assert verdict["shown"] == (name in shown)
        if name not in shown:
            assert verdict["causes"][0].startswith("it may be shown") == (name in allowed)


def test_why_names_the_causes(reel):
    reel.upsert({"item_id": "x", "min_age": 16, "packages": ["gold"], "genres": ["Gore"]})
    load(reel, airing("one", 20, 21, "Now"), airing("one", 21, 22, "Later"))
    now, later = (
        row["item_id"] for row in reel.rows("SELECT * FROM reel.airings ORDER BY starts_at")
    )
    rule = reel.rule("block", genre="gore")
    assert reel.why("ann", "x", max_age=12)["causes"] == [
        "its age is 16, and the limit 12",
        "it needs one of the packages gold",
        f"it is blocked by rule {rule}",
    ]
    assert reel.why("ann", now)["shown"]
    assert reel.why("ann", now, max_age=12)["causes"] == ["it has no age, and the limit is 12"]
    assert "not on in this window" in reel.why("ann", later)["causes"][0]


def test_why_names_the_title_that_a_reason_may_not(reel):
    reel.record(*views({"ann": "a b", "bob": "a"}))
    reel.refresh("item_knn")
    assert reel.why("bob", "b")["causes"] == ["Because you watched a"]
    reel.value("SELECT reel.withdraw_item('a')")
    reason, cause = reel.why("bob", "b")["causes"]
    assert reason == "Watched by viewers with similar taste" and cause.startswith("a adds most")


def test_changes_are_audited(reel):
    rule = reel.rule("boost", genre="Comedy", note="summer")
    reel.value("SELECT reel.change_rule(%s, %s)", rule, Jsonb({"factor": 2, "note": None}))
    assert reel.rows("SELECT rule_id, target, amount FROM reel.rules") == [
        {"rule_id": rule, "target": "Comedy", "amount": 2}
    ]
    with pytest.raises(psycopg.errors.ObjectNotInPrerequisiteState):
        reel.execute("DELETE FROM reel.rules")
    reel.value("SELECT reel.remove_rule(%s)", rule)
    added, changed, removed = reel.rows("SELECT * FROM reel.rule_changes ORDER BY change_id")
    assert (added["before"], added["changed_by"], removed["after"]) == (None, "tv_operator", None)
    assert (changed["before"]["note"], changed["after"]["factor"]) == ("summer", "2")


@pytest.mark.parametrize(
    ("action", "fields", "cause"),
    [
        ("lift", {"genre": "A"}, "unknown action"),
        ("pin", {}, "exactly one"),
        ("pin", {"genre": "A", "item_id": "a"}, "exactly one"),
        ("pin", {"genre": "A", "factor": 2}, "only a pin"),
        ("boost", {"genre": "A", "factor": 0.5}, "above 1"),
        ("cap", {"genre": "A"}, "share must"),
        ("bury", {"genre": "A", "ends_at": "tomorrow"}, "ends_at"),
        ("bury", {"genre": "A", "starts_at": hour(2), "ends_at": hour(1)}, "before"),
        ("bury", {"genres": "A"}, "unknown field"),
    ],
)
def test_a_bad_rule_is_refused_with_its_cause(reel, action, fields, cause):
    with pytest.raises(psycopg.errors.InvalidParameterValue, match=cause):
        reel.rule(action, **fields)
