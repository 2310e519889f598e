import random
from datetime import UTC, datetime

import psycopg
import pytest
from support.oracle import Follows
from support.reel import event, ids
from support.samples import START

BUILT_AT = START + 40 * 86_400
SETTINGS = [{}, {"k": 3, "shrink": 0}, {"max_lag": 2, "recent_views": 3}, {"max_lag": 1, "k": 8}]


def viewing(seed):
    """Plays, some of them repeats or at one time, and a few dislikes and undated ones."""
    chance = random.Random(seed)
    events = [
        event(f"u{user}", f"i{int(45 * chance.random() ** 2)}", START + chance.randrange(90) * 9000)
        for user in range(40)
        for _ in range(chance.choice([1, 3, 8, 20, 70]))
    ]
    return events + [
        event(e["user_id"], e["item_id"], START + 10**6, type="dislike")
        for e in chance.sample(events, 30)
    ]


def first_views(events):
    disliked = {(e["user_id"], e["item_id"]) for e in events if "type" in e}
    begun = {(e["user_id"], e["item_id"]): e["at"] for e in sorted(events, key=lambda e: -e["at"])}
    return {pair: at for pair, at in begun.items() if pair not in disliked}


def expected_for(oracle, events, user):
    own = [e for e in events if e["user_id"] == user]
    begun = {item: at for (_, item), at in first_views(own).items()}
    return begun, oracle.recommend(begun, {e["item_id"] for e in own})


def assert_same(rows, expected):
    rows = [row for row in rows if row["source"] == "follows"]
    assert [row["score"] for row in rows] == pytest.approx([s for _, s in expected], rel=1e-5)
    scores = dict(expected)
    assert all(row["score"] == pytest.approx(scores.get(row["item_id"]), rel=1e-5) for row in rows)


def build(reel, seed, **settings):
    events = viewing(seed)
    for batch in events[:50], events[50:]:  # so that keys are not in the order of ids
        reel.record(*batch)
        reel.update_profiles()
    reel.configure("follows", **settings)
    reel.configure("operator", list_length=4)
    reel.refresh("follows", datetime.fromtimestamp(BUILT_AT, UTC))
    return events, Follows(first_views(events), max(e["at"] for e in events), **settings)


@pytest.mark.parametrize("seed", range(len(SETTINGS)))
def test_neighbours_and_lists_equal_the_dense_oracle(reel, engine, seed):
    events, oracle = build(reel, seed, **SETTINGS[seed])
    assert reel.value("SELECT engine FROM reel.models WHERE model = 'follows'") == engine
    for item in oracle.items:
        assert ids(reel.similar(item, 100, "follows"))[: len(oracle.similar(item))] == [
            other for other, _ in oracle.similar(item)
        ]
        assert_same(reel.similar(item, 100, "follows"), oracle.similar(item))
    for user in {e["user_id"] for e in events}:
        _, expected = expected_for(oracle, events, user)
        assert_same(reel.recommend(user, 4, "follows"), expected[:4])  # from the table
        assert_same(reel.recommend(user, 100, "follows"), expected)  # on the spot


def test_a_view_after_the_build_leads_the_next_list_and_its_reasons(reel):
    events, oracle = build(reel, 7)
    for user in "u1", "u2", "u3", "stranger":
        watched = ids(reel.recommend(user, 3, "follows"))[-1]
        events.append(event(user, watched, BUILT_AT + 5000))
        reel.record(events[-1])
        reel.set_household(user, shared=False)
        begun, expected = expected_for(oracle, events, user)
        for _ in range(2):
            rows = reel.recommend(user, 4, "follows")
            assert_same(rows, expected[:4])
            for row in rows:
                terms, place = oracle.terms(begun), oracle.items.index(row["item_id"])
                assert row["because_item_id"] == max(terms, key=lambda item: terms[item][place])
            reel.update_profiles()


def test_it_knows_which_part_comes_next(reel, engine):
    reel.record(
        *(event(f"u{u}", f"part{n}", START + 86_400 * n) for u in range(9) for n in (1, 2, 3))
    )
    reel.record(event("ann", "part2", START))
    reel.refresh("follows")
    assert ids(reel.recommend("ann", 2, "follows")) == ["part3", "part1"]


def test_an_undated_or_empty_log_falls_back(reel, engine, tmp_path):
    reel.refresh("follows")
    (tmp_path / "log.csv").write_text("user_id,item_id\n1,a\n1,b\n2,a\n")
    reel.load("events", tmp_path / "log.csv")
    reel.refresh("follows")
    assert [(r["item_id"], r["source"]) for r in reel.recommend("2", 1, "follows")] == [
        ("b", "item_knn")
    ]
    with pytest.raises(psycopg.DataError, match="ignores time, which follows needs"):
        reel.execute("CALL reel.evaluate('paper', '{follows}')")
