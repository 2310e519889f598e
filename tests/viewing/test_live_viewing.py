import itertools
import json
import random
from collections import defaultdict

import pytest
from support import oracle
from support.guide import airing, load, rated_titles, stay

EVENING = [airing("one", 20, 21, "News"), airing("one", 21, 23, "Film")]


@pytest.mark.parametrize("ticked", [False, True])
def test_a_stay_is_cut_at_the_boundaries_and_each_part_rated_by_eq_1(reel, ticked):
    load(reel, *EVENING)
    reel.record(stay("ann", "one", 21 - 32.5 / 60, 32.5 + 120), stay("bob", "one", 21 - 4 / 60, 9))
    if ticked:
        reel.tick()
    assert rated_titles(reel, "ann") == {"News": 4, "Film": 5}
    assert rated_titles(reel, "bob") == {"Film": 3}


def test_zapping_never_adds_up_but_pieces_and_heartbeats_do(reel):
    load(reel, *EVENING)
    reel.record(*(stay("zapper", "one", 20 + n / 30, 0.8) for n in range(25)))
    reel.record(*(stay("pieces", "one", 20 + n / 120, 0.5) for n in range(65)))
    reel.record(*(stay("beats", "one", 20, minutes, playback_id="p") for minutes in (0, 10, 32.5)))
    assert rated_titles(reel, "zapper") == {}
    assert rated_titles(reel, "pieces") == rated_titles(reel, "beats") == {"News": 4}


@pytest.mark.parametrize("pieces", [1, 10])
def test_a_box_left_on_all_night_rates_only_the_evening(reel, pieces):
    load(reel, *(airing("one", n, n + 1, f"at {n}") for n in range(21, 31)))
    for piece in reversed(range(pieces)):
        reel.record(stay("ann", "one", 21 + piece, 600 / pieces))
        reel.tick()
    assert rated_titles(reel, "ann") == {"at 21": 5, "at 22": 5, "at 23": 5}


@pytest.mark.parametrize("ticked", [False, True])
def test_the_guide_may_come_or_be_corrected_after_the_viewing(reel, ticked):
    reel.record(stay("ann", "one", 20, 60))
    for guide, expected in (
        (EVENING, {"News": 5}),
        (
            [airing("one", 20, 20.5, "News"), airing("one", 20.5, 21, "Quiz")],
            {"News": 5, "Quiz": 5},
        ),
        ([airing("one", 20, 21, "Match")], {"Match": 5}),
    ):
        reel.tick()
        load(reel, *guide)
        if ticked:
            reel.tick()
        assert rated_titles(reel, "ann") == expected


def test_undoing_a_load_takes_its_live_viewing_back(reel, tmp_path):
    load(reel, *EVENING)
    (tmp_path / "live.jsonl").write_text(json.dumps(stay("ann", "one", 20, 60)))
    reel.undo(reel.load("events", tmp_path / "live.jsonl"))
    assert rated_titles(reel, "ann") == {}
    reel.tick()
    assert reel.count("reel_core.live_views") == 0


def test_live_episodes_roll_up_to_their_series(reel):
    load(reel, *(airing("one", n, n + 0.5, "Soap", season=1, episode=n) for n in (1, 9, 17, 25)))
    reel.record(*(stay("ann", "one", n, 30) for n in (1, 9, 17, 25)))
    assert rated_titles(reel, "ann") == {"Soap": 4.5}


def expected_ratings(stays, guide):
    """Minute by minute."""
    minutes, lengths = defaultdict(int), {}
    for channel in "ab":
        on = {m for c, start, length in stays if c == channel for m in range(start, start + length)}
        for minute in on:
            began = next(m for m in range(minute, -2, -1) if m - 1 not in on)
            for c, start, end, title in guide:
                counts = minute < began + 240 and start < began + 180
                if c == channel and start <= minute < end and counts:
                    minutes[title] += 1
                    lengths[title] = end - start
    rated = {t: oracle.watch_rating(m, {"runtime_minutes": lengths[t]}) for t, m in minutes.items()}
    return {title: rating for title, rating in rated.items() if rating}


@pytest.mark.parametrize("seed", range(5))
def test_any_order_of_viewing_guides_and_ticks_gives_the_oracles_ratings(reel, seed):
    chance, stays, guides = random.Random(seed), [], {}
    for step in range(25):
        channel = chance.choice("ab")
        if chance.random() < 0.3:
            cuts = [0, *sorted(chance.sample(range(5, 1440, 5), 14)), 1440]
            guides[channel] = [
                (channel, a, b, f"{step} at {a}") for a, b in itertools.pairwise(cuts)
            ]
            load(reel, *(airing(c, a / 60, b / 60, title) for c, a, b, title in guides[channel]))
        else:
            stays.append((channel, chance.randrange(1440), chance.choice([2, 7, 45, 130, 400])))
            reel.record(stay("ann", channel, stays[-1][1] / 60, stays[-1][2]))
        if chance.random() < 0.5:
            reel.tick()
        expected = expected_ratings(stays, [row for guide in guides.values() for row in guide])
        assert rated_titles(reel, "ann") == pytest.approx(expected, abs=1e-3)
    assert expected
