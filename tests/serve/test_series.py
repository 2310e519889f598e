import pytest
from support.guide import hour
from support.reel import event, ids


def episode(name, season, number, **fields):
    return {
        "item_id": name,
        "kind": "episode",
        "series_id": "show",
        "season": season,
        "episode": number,
        "runtime_minutes": 50,
    } | fields


@pytest.fixture
def show(reel):
    reel.upsert(
        {"item_id": "show", "kind": "series", "min_age": 12},
        {"item_id": "film", "runtime_minutes": 100},
        episode("special", 0, 1),
        episode("extra", 1, None),
        *(episode(f"s{s}e{e}", s, e) for s in (1, 2) for e in (1, 2, 10)),
    )
    return reel


def row(reel, **context):
    tiles = reel.screen("continue_watching", "ann", **context)
    return [(tile["item_id"], tile["source"], tile["position"]) for tile in tiles]


def play(reel, item, at, seconds=3000, **fields):
    reel.record(event("ann", item, hour(at), seconds=seconds, **fields))


def test_the_position_is_the_last_reported_else_the_time_watched(show):
    play(show, "film", 1, 600)
    play(show, "film", 2, 300)
    assert row(show) == [("film", "resume", 900)]
    for seconds, position in (120, 1500), (60, 4000), (180, 1200):
        play(show, "film", 3, seconds, playback_id="p", position=position)
    assert row(show) == [("film", "resume", 1200)]
    play(show, "film", 3.5, 300)
    assert row(show) == [("film", "resume", 1500)]
    play(show, "film", 4, 100, position=5500)
    assert row(show) == []


def test_a_position_alone_is_enough_and_a_zap_is_not(show):
    show.record(event("ann", "film", hour(1), playback_id="p", position=700))
    play(show, "s1e1", 2, 20)
    assert row(show) == [("film", "resume", 700)]


def test_episodes_follow_by_season_and_number(show):
    order = ["s1e1", "s1e2", "s1e10", "extra", "s2e1", "s2e2", "s2e10"]
    for at, (seen, following) in enumerate(zip(order, [*order[1:], None], strict=True)):
        play(show, seen, at)
        assert row(show) == ([(following, "next_episode", None)] if following else [])


def test_specials_never_block_and_resume_wins(show):
    play(show, "s1e1", 1)
    play(show, "special", 2)
    assert row(show) == [("s1e2", "next_episode", None)]
    play(show, "s1e2", 3, 600)
    assert row(show) == [("s1e2", "resume", 600)]


def test_progress_outlives_the_asset(show):
    play(show, "s1e1", 1)
    play(show, "s1e2", 2, 600)
    show.execute("SELECT reel.withdraw_item('s1e2')")
    assert row(show) == [("s1e10", "next_episode", None)]
    show.upsert(episode("new cut", 1, 2))
    assert row(show) == [("new cut", "resume", 600)]


def test_a_copy_of_a_finished_episode_does_not_come_next(show):
    show.upsert(episode("s1e1 in HD", 1, 1))
    play(show, "s1e1", 1)
    assert row(show) == [("s1e2", "next_episode", None)]
    for name, at in ("s1e1", -2), ("s1e1 part 2", -1):
        show.upsert(episode(name, 1, 1, available_from=hour(at)))
    assert row(show) == [("s1e1 part 2", "next_episode", None)]


def test_a_dismissal_lasts_until_the_next_play(show):
    play(show, "s1e1", 1)
    play(show, "film", 2, 600)
    show.value("SELECT reel.dismiss('ann', 's1e2', %s)", hour(3))
    assert row(show) == [("film", "resume", 600)]
    play(show, "s1e2", 4, 600)
    assert row(show) == [("s1e2", "resume", 600), ("film", "resume", 600)]


@pytest.mark.parametrize(
    "closing",
    [
        """SELECT reel.set_household('ann', '{"max_age": 7}')""",
        "SELECT reel.withdraw_item('show')",
        """SELECT reel.upsert_items('[{"item_id": "show", "packages": ["gold"]}]')""",
        """SELECT reel.upsert_items('[{"item_id": "show", "available_until": 1700000000}]')""",
        """SELECT reel.add_rule('{"action": "block", "item_id": "show"}')""",
        """SELECT reel.record_events('[{"user_id": "ann", "item_id": "show", "type": "dislike",
            "at": "2025-03-01T10:00Z"}]')""",
    ],
)
def test_episodes_inherit_what_closes_their_series(show, closing):
    play(show, "s1e1", 1, 600)
    assert len(row(show, max_age=12)) == 1
    show.execute(closing)
    assert row(show) == []


def test_discovery_shows_a_series_once(show):
    assert ids(show.recommend("bob", 20)) == ["film", "show"]


DAY = 24


def test_a_half_watched_film_outlasts_heartbeats_likes_and_finished_films(show):
    play(show, "film", 1, 100, position=3000)
    show.upsert(*({"item_id": f"f{n}", "runtime_minutes": 60} for n in range(130)))
    show.record(
        *(
            event("ann", "f0", hour(2 + n / 300), playback_id="p", position=12 * n)
            for n in range(301)
        )
    )
    show.record(*(event("ann", f"f{n}", hour(4), type="like") for n in range(60)))
    show.record(*(event("ann", f"f{n}", hour(5), seconds=3600) for n in range(60, 130)))
    for _ in range(2):
        assert row(show) == [("film", "resume", 3000)]
        show.tick()


def test_a_tile_goes_after_60_days_of_other_viewing_and_a_new_episode_brings_it_back(show):
    play(show, "film", 0, 600)
    play(show, "s2e10", 1)
    show.record(event("ann", "other", hour(59 * DAY)))
    show.record(event("ann", "not watched", hour(90 * DAY), type="like"))
    assert row(show, at=hour(400 * DAY)) == [("film", "resume", 600)]
    show.record(event("ann", "other", hour(61 * DAY)))
    show.upsert(episode("s3e1", 3, 1, available_from=hour(70 * DAY)))
    assert row(show, at=hour(69 * DAY)) == []
    assert row(show, at=hour(70 * DAY)) == [("s3e1", "next_episode", None)]
    show.record(event("ann", "other", hour(131 * DAY)))
    assert row(show, at=hour(131 * DAY)) == []
    show.configure("operator", resume_lifetime="1 year")
    assert len(row(show, at=hour(131 * DAY))) == 2


@pytest.mark.parametrize("fields", [{}, {"seconds": None}, {"seconds": None, "position": 3000}])
def test_a_finished_series_can_be_started_again(show, fields):
    order = ["s1e1", "s1e2", "s1e10", "extra", "s2e1", "s2e2", "s2e10"]
    for at, name in enumerate(order):
        play(show, name, at, **fields)
    assert row(show) == []
    play(show, "s1e1", 10, **fields)
    assert row(show) == [("s1e2", "next_episode", None)]
    play(show, "s1e2", 11, 600)
    assert row(show) == [("s1e2", "resume", 600)]
    play(show, "s1e2", 12, 2400)
    assert row(show) == [("s1e10", "next_episode", None)]


def test_in_a_first_run_finished_episodes_are_skipped_and_the_last_minutes_start_nothing(show):
    play(show, "s1e2", 1)
    play(show, "s1e1", 2, 2500)
    play(show, "s1e1", 3, 500)
    assert row(show) == [("s1e10", "next_episode", None)]


def test_episodes_without_numbers_run_as_people_count_and_across_seasons(reel):
    order = [f"{season} ep{n}" for season in ("s2", "s10") for n in (1, 2, 10)]
    reel.upsert(*({"item_id": name, "series_id": name.split()[0]} for name in order))
    reel.upsert(*({"item_id": season, "series_id": "show"} for season in ("s2", "s10")))
    for at, (seen, following) in enumerate(zip(order, [*order[1:], None], strict=True)):
        play(reel, seen, at)
        assert row(reel) == ([(following, "next_episode", None)] if following else [])
    assert list(reel.ratings()) == [("ann", "show")]
