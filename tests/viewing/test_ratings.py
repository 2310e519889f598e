import random

import pytest
from support import oracle
from support.reel import event


def rating_after(reel, *events):
    """The rating of (u, x), which must be the same before and after a tick."""
    assert reel.record(*events)["refused"] == 0
    pending = reel.ratings()
    reel.update_profiles()
    assert reel.ratings() == pending
    return pending.get(("u", "x"))


@pytest.mark.parametrize(
    ("item", "seconds", "expected"),
    [
        ({"runtime_minutes": 60}, 32.5 * 60, 4),
        ({"runtime_minutes": 60}, 240, None),
        ({"runtime_minutes": 60}, 300, 3),
        ({"runtime_minutes": 60}, 9000, 5),
        ({"runtime_minutes": 5}, 149, None),
        ({"runtime_minutes": 4}, 180, 4),
        ({"runtime_minutes": 20, "kind": "clip"}, 599, None),
        ({"runtime_minutes": 20, "kind": "clip"}, 600, 3),
        ({"kind": "clip"}, 2, 4),
        ({"runtime_minutes": 0}, 300, 4),
        ({}, 299, None),
    ],
)
def test_time_watched(reel, item, seconds, expected):
    reel.upsert({"item_id": "x"} | item)
    assert rating_after(reel, event("u", "x", seconds=seconds)) == expected


def test_a_purchase_or_an_untimed_play_is_4(reel):
    reel.record(event("u", "x", type="purchase"), event("u", "y"))
    assert reel.ratings() == {("u", "x"): 4, ("u", "y"): 4}


def test_heartbeats_are_one_sitting_and_sittings_add_up(reel):
    reel.upsert({"item_id": "x", "runtime_minutes": 60})
    assert rating_after(reel, event("u", "x", playback_id="a")) is None
    beats = [event("u", "x", playback_id="a", seconds=seconds) for seconds in (100, 200, 150)]
    assert rating_after(reel, *beats) is None
    assert rating_after(reel, event("u", "x", playback_id="b", seconds=1750)) == 4


@pytest.mark.parametrize("playback", ["p", None])
@pytest.mark.parametrize(
    ("reports", "expected"),
    [
        ([(0, 8)], None),
        ([(0, 1950)], 4),
        ([(0, 3000), (8, 3008)], None),
        ([(0, 0), (10, 3500), (20, 3510)], None),
        ([(n, n) for n in range(0, 3601, 30)], 5),
        ([(0, 0), (1500, 1500), (1510, 100), (1960, 550)], 4),
        ([(0, n) for n in range(0, 3601, 30)], 5),
    ],
    ids=["zap", "only report", "resumed", "skipped", "to the end", "rewound", "one time"],
)
def test_a_position_counts_as_far_as_it_moved(reel, playback, reports, expected):
    reel.upsert({"item_id": "x", "runtime_minutes": 60})
    beats = [
        event("u", "x", 1_700_000_000 + after, position=position, playback_id=playback)
        for after, position in reports
    ]
    assert rating_after(reel, *beats) == expected


def test_seconds_beat_positions_and_stops_on_several_days_do_not_add_up(reel):
    reel.upsert({"item_id": "x", "runtime_minutes": 60})
    stops = [event("u", "x", f"2025-01-0{n}T20:00Z", position=100 + n) for n in range(1, 9)]
    assert rating_after(reel, *stops) is None
    bare = event("u", "x", 1_700_000_000, playback_id="q")
    assert rating_after(reel, bare, bare | {"at": 1_700_000_010, "position": 3000}) is None
    start = event("u", "x", playback_id="p", position=3000)
    assert rating_after(reel, start, start | {"seconds": 20, "position": 3020}) is None


def test_the_latest_opinion_beats_any_viewing(reel):
    reel.upsert({"item_id": "x", "runtime_minutes": 10})
    assert rating_after(reel, event("u", "x", "2025-01-02T00:00Z", type="dislike")) == 1
    assert rating_after(reel, event("u", "x", "2025-01-03T00:00Z", seconds=600)) == 1
    assert rating_after(reel, event("u", "x", "2025-01-01T00:00Z", type="like")) == 1
    assert rating_after(reel, event("u", "x", "2025-01-04T00:00Z", rating=3.7)) == 3.7


def test_an_undated_opinion_comes_before_all_dated_ones(reel, tmp_path):
    reel.record(event("u", "x", "1980-01-01T00:00Z", rating=2))
    (tmp_path / "old.csv").write_text("user_id,item_id,rating\nu,x,5\nu,y,5\n")
    reel.load("events", tmp_path / "old.csv")
    assert reel.rows("SELECT rating, slots FROM reel.ratings ORDER BY item_id") == [
        {"rating": 2, "slots": ["night"]},
        {"rating": 5, "slots": []},
    ]


def test_episodes_roll_up_to_their_series(reel):
    reel.upsert(
        *({"item_id": f"e{n}", "series_id": "x", "runtime_minutes": 30} for n in range(4)),
        {"item_id": "x", "kind": "series"},
    )
    growth = [rating_after(reel, event("u", f"e{n}", seconds=1800)) for n in range(4)]
    assert growth == pytest.approx([4, 4.2929, 4.4226, 4.5], abs=1e-4)
    assert list(reel.ratings()) == [("u", "x")]
    assert rating_after(reel, event("u", "x", "2020-01-01T00:00Z", type="dislike")) == 1


def test_a_trailer_does_not_rate_its_series(reel):
    reel.upsert({"item_id": "trailer", "kind": "clip", "series_id": "x"})
    assert rating_after(reel, event("u", "trailer", seconds=3)) is None


def test_a_runtime_that_arrives_after_the_plays_counts_at_once(reel):
    assert rating_after(reel, event("u", "x", seconds=3600)) == 4
    reel.upsert({"item_id": "x", "runtime_minutes": 60})
    assert rating_after(reel) == 5


def test_an_episode_that_changes_series_takes_its_viewing_along(reel):
    rating_after(reel, event("u", "e"))
    for series in "old", "x", None:
        reel.upsert({"item_id": "e", "series_id": series})
        rating_after(reel)
        assert reel.ratings() == {("u", series or "e"): 4}


def test_slots_follow_the_operators_zone_and_ignore_zaps(reel):
    rating_after(
        reel,
        event("u", "x", "2025-07-01T16:30Z", seconds=900),
        event("u", "x", "2025-07-02T03:00Z", seconds=900),
        event("u", "x", "2025-07-03T09:00Z", seconds=5),
    )
    assert reel.value("SELECT slots FROM reel.ratings") == ["afternoon", "night"]
    reel.configure("operator", timezone="Europe/Rome")
    assert reel.value("SELECT slots FROM reel.ratings") == ["evening", "night"]
    reel.configure("operator", slots={"late": "18:30", "early": "05:00"})
    assert reel.value("SELECT slots FROM reel.ratings") == ["early", "late"]


def test_searching_and_browsing_rate_nothing(reel):
    assert (
        rating_after(reel, event("u", "x", type="search"), event("u", None, type="browse")) is None
    )
    assert reel.count("reel.events") == 2


def random_event(chance, number):
    item = chance.choice("abcdefgST")
    at = f"2025-01-0{chance.randint(1, 3)}T{chance.choice(['03', '20'])}:00:00Z"
    fields = chance.choice(
        [
            {"seconds": chance.choice([0, 20, 290, 700, 4000])},
            {"seconds": chance.randint(0, 1500), "playback_id": chance.choice("pq")},
            {"seconds": chance.randint(0, 200)},
            {"playback_id": chance.choice("pq")},
            {"playback_id": chance.choice("pr"), "position": chance.randint(0, 4000)},
            chance.choice([{}, {"type": "purchase"}]),
            chance.choice(
                [{"type": "like"}, {"type": "dislike"}, {"rating": chance.randint(1, 10) / 2}]
            ),
        ]
    )
    return event(f"u{chance.randint(1, 8)}", item, at, event_id=f"id{number}", **fields)


@pytest.mark.parametrize("seed", range(8))
def test_any_order_of_events_items_and_ticks_ends_in_the_oracles_ratings(reel, seed):
    chance = random.Random(seed)
    events = [random_event(chance, number) for number in range(150)]
    arrivals = events + chance.choices(events, k=60)
    chance.shuffle(arrivals)
    items, sent = {}, {}
    while arrivals:
        batch, arrivals = arrivals[:15], arrivals[15:]
        assert reel.record(*batch)["refused"] == 0
        sent |= {event["event_id"]: event for event in batch}
        for item_id in chance.sample("abcdefg", 2):
            items[item_id] = {
                "item_id": item_id,
                "kind": chance.choice(["movie", "clip", "episode"]),
                "runtime_minutes": chance.choice([None, 3, 25, 90]),
                "series_id": chance.choice([None, "S", "T"]),
            }
            reel.upsert(items[item_id])
        if chance.random() < 0.5:
            reel.update_profiles()
        assert reel.ratings() == pytest.approx(oracle.ratings(sent.values(), items))
    assert reel.count("reel.events") == len(events)
