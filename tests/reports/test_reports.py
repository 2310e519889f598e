from datetime import date

import pytest
from support.guide import airing, channels, hour, load, stay
from support.reel import event, views


def show(reel, user, at, items, sources=None, row="recommendations"):
    query = "SELECT reel.log_impressions(%s, %s, %s, %s, at => %s)"
    return reel.value(query, user, items.split(), sources and sources.split(), row, hour(at))


def test_a_log_worked_out_on_paper_gives_table_3(reel):
    # The crowd is never served. It makes p0..p9 the top 10, and p0 and p1, with 61 and 60 of the
    # 159 views, the head.
    audiences = {"p0": 58, "p1": 59} | {f"p{n}": 4 for n in range(2, 10)}
    reel.record(*(event(f"c{u}", p, hour(0)) for p, size in audiences.items() for u in range(size)))
    reel.upsert(
        {"item_id": "e1", "kind": "episode", "series_id": "show"},
        {"item_id": "x"},
        {"item_id": "y"},
    )
    show(reel, "ann", 10, "p0 p2 x show")
    show(reel, "ann", 11, "p0 y")
    show(reel, "bob", 10, "p1")
    show(reel, "cat", 10, "p0", "resume")
    reel.record(
        event("ann", "p0", hour(11.5), playback_id="p", seconds=0),  # a hit in 2 h, once
        event("ann", "p0", hour(11.6), playback_id="p", seconds=600),
        event("ann", "p2", hour(12.5)),  # a miss in 2 h, since its list is older; then a hit
        event("ann", "p2", hour(40)),  # resumed, and no new view
        event("ann", "y", hour(5), seconds=5),  # a zap does not date the view that follows
        event("ann", "z", hour(13)),  # a miss, just within 2 h
        event("ann", "x", hour(12), seconds=20),  # a zap is no view
        event("ann", "e1", hour(30)),  # its series: a hit in 24 h
        event("ann", "y", hour(100)),  # a hit in 7 days
        event("ann", "x", hour(200)),  # too late for any period
        event("bob", "p0", hour(20)),  # a miss in 24 h
        event("bob", "p1", hour(9)),  # before the list
        event("cat", "p0", hour(11)),  # continue watching is no recommendation
    )
    rows = reel.rows("SELECT * FROM reel.empirical_recall(%s, %s)", hour(-1), hour(300))
    assert [(row["successes"], row["views"]) for row in rows] == [
        # all, top 10, not top 10, head, tail
        *[(1, 3), (1, 2), (0, 1), (1, 1), (0, 2)],
        *[(3, 5), (2, 3), (1, 2), (1, 2), (2, 3)],
        *[(4, 6), (2, 3), (2, 3), (1, 2), (3, 4)],
    ]
    assert (rows[5]["recall"], rows[14]["share_of_successes"]) == (3 / 5, 3 / 4)


def test_the_funnel_credits_each_view_to_one_tile(reel):
    reel.upsert(*({"item_id": name, "runtime_minutes": 100} for name in "abc"))
    load(reel, airing("one", 12, 13, "News"))
    news = reel.value("SELECT item_id FROM reel.airings")
    first = show(reel, "ann", 10, "a b c", "ease ease trending", "top")
    show(reel, "ann", 11, "b a", "lsa lsa", "more")
    show(reel, "bob", 11, f"{news} c", "habit lsa", "more")
    reel.record(
        event("ann", "a", hour(9.99), seconds=3000, request_id=first),
        event("ann", "a", hour(30), seconds=2500, request_id=first),
        event("ann", "b", hour(12), seconds=600),
        event("ann", "c", hour(40)),
        stay("bob", "one", 12, 55),
    )
    reel.tick()
    assert reel.execute("SELECT * FROM reel.funnel(%s, %s)", [hour(0), hour(24)]).fetchall() == [
        ("more", 1, "habit", 1, 1, 1),
        ("more", 1, "lsa", 1, 1, 0),
        ("more", 2, "lsa", 2, 0, 0),
        ("top", 1, "ease", 1, 1, 1),
        ("top", 2, "ease", 1, 0, 0),
        ("top", 3, "trending", 1, 0, 0),
    ]


def test_daily_use_counts_by_the_operators_day(reel):
    reel.configure("operator", timezone="Asia/Tokyo")
    reel.record(
        event("ann", "a"), *({"user_id": u, "type": "search", "at": hour(16)} for u in "ab")
    )
    reel.record({"user_id": "a", "type": "browse", "at": hour(14)})
    show(reel, "ann", 16, "a")
    assert reel.execute("SELECT * FROM reel.daily_use ORDER BY day").fetchall() == [
        (date(2025, 3, 1), 0, 0, 1),
        (date(2025, 3, 2), 1, 2, 0),
    ]


def audience(reel, item):
    return [
        row["user_id"]
        for row in reel.rows("SELECT * FROM reel.audience(%s, 9, %s)", item, hour(21))
    ]


@pytest.mark.parametrize("model", ["item_knn", "lsa"])
def test_a_premieres_audience_likes_its_kind_and_may_watch_it(reel, model):
    space = {"genres": ["Space"], "min_age": 12}
    reel.upsert(
        {"item_id": "s1"} | space, {"item_id": "s2"} | space, {"item_id": "f", "genres": ["Food"]}
    )
    reel.record(*views({"fan": "s1 s2", "some": "s1 f", "cook": "f", "kid": "s1 s2"}))
    reel.set_household("kid", max_age=7)
    reel.build(model)
    reel.upsert({"item_id": "premiere", "available_from": hour(500)} | space)
    assert audience(reel, "premiere") == ["fan", "some"]
    assert audience(reel, "s2")[0] == "some"
    channels(reel, {"channel_id": "pay", "packages": ["gold"]})
    load(reel, airing("pay", 30, 31, "Mars", genres=["Space"]))
    reel.set_household("some", packages=["gold"])
    assert audience(reel, reel.value("SELECT item_id FROM reel.airings")) == ["some"]
