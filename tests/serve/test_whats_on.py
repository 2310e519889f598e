import psycopg
import pytest
from support.guide import airing, channels, hour, load, stay, titles
from support.reel import STORED_LISTS, event, ids


def on(reel, user="ann", at=20, n=9, **context):
    return reel.screen("whats_on", user, n, hour(at), **context)


def test_windows_and_nothing_that_has_ended_or_is_nearly_over(reel):
    load(
        reel,
        airing("a", 14, 15, "ended"),
        airing("a", 15, 16, "running"),
        airing("a", 16, 17, "next on a"),
        airing("a", 20, 22, "evening"),
        airing("a", 24, 25, "after midnight"),
        airing("b", 13, 15.3, "nearly over"),
        airing("b", 15.3, 19.1, "next on b"),
    )
    assert titles(on(reel, at=15.2)) == ["running"]
    assert titles(on(reel, at=15.2, window="next")) == ["next on b", "next on a"]
    assert titles(on(reel, at=15.2, window="tonight")) == ["evening"]
    assert titles(on(reel, at=24.1, window="tonight")) == ["after midnight"]
    window = {"from": hour(10), "until": hour(16.5)}
    assert set(titles(on(reel, at=15.2, **window))) == {"running", "next on a", "next on b"}
    assert on(reel, at=30, **window | {"until": hour(16)}) == []
    for bad in {"window": "soon"}, {"from": "today"}, {"until": hour(999)}:
        with pytest.raises(psycopg.errors.InvalidParameterValue):
            on(reel, **bad)


def test_one_tile_per_programme_with_its_best_airing_in_the_households_packages(reel):
    channels(reel, {"channel_id": "one hd", "packages": ["hd"]})
    film = {"synopsis": "A heist."}
    load(reel, airing("one", 19, 21, "Film", **film), airing("one+1", 20, 22, "Film", **film))
    load(reel, airing("one hd", 19, 21, "Film", **film), airing("one hd", 21, 22, "Only in HD"))
    assert [row["channel_id"] for row in on(reel)] == ["one+1"]
    assert titles(on(reel, at=21)) == ["Film"]
    reel.set_household("ann", packages=["basic"])
    assert titles(on(reel, at=21, packages=["hd"])) == ["Film"]
    reel.set_household("ann", packages=["hd"])
    assert titles(on(reel, at=21)) == ["Only in HD", "Film"]


def test_ages_come_from_the_airing_else_the_channel(reel):
    channels(reel, {"channel_id": "kids", "min_age": 0}, {"channel_id": "kids late", "min_age": 0})
    load(
        reel,
        airing("kids", 20, 21, "by default"),
        airing("kids late", 20, 21, "labelled", min_age="TV-14"),
        airing("plain", 20, 21, "unrated"),
    )
    reel.set_household("ann", max_age=12)
    assert titles(on(reel, max_age=18)) == ["by default"]


def test_habit_follows_the_series_the_regular_and_the_time_slot(reel):
    for day in range(0, 24 * 5, 24):
        for start in day + 8, day + 20:
            load(
                reel,
                airing("a", start, start + 1, "Filler"),
                airing("kids", start, start + 1, "Otter", season=1, episode=start),
                airing("news", start, start + 1, "Journal", synopsis="The day's events."),
            )
        if day < 96:
            reel.record(stay("ann", "kids", day + 8, 60), stay("ann", "news", day + 20, 60))
    assert titles(on(reel, at=96 + 8)) == ["Otter", "Journal", "Filler"]
    assert titles(on(reel, at=96 + 20)) == ["Journal", "Otter", "Filler"]
    assert [row["source"] for row in on(reel, at=96 + 20)] == ["habit", "habit", "guide"]
    reel.refresh()
    assert (on(reel, "new", 96 + 20)[0]["title"], on(reel, "new", 96 + 20)[0]["source"]) == (
        "Journal",
        "trending",
    )


def test_a_finished_episode_or_film_is_left_out_but_not_its_series(reel):
    reel.upsert({"item_id": "heat", "title": "Heat", "runtime_minutes": 100})
    load(
        reel,
        *(
            airing("a", s, s + 1, "Soap", season=1, episode=e)
            for s, e in ((9, 1), (20, 1), (21, 2))
        ),
    )
    load(reel, airing("b", 20, 22, None, item_id="heat"), airing("c", 20, 22, "Bad"))
    bad = reel.value("SELECT item_id FROM reel.airings WHERE title = 'Bad'")
    reel.record(stay("ann", "a", 9, 58), event("ann", "heat", hour(1), seconds=5900))
    reel.record(event("ann", bad, hour(1), type="dislike"))
    assert on(reel) == []
    assert [(r["title"], r["starts_at"].hour) for r in on(reel, window="tonight")] == [("Soap", 21)]
    assert set(titles(on(reel, "bob"))) == {"Soap", "Heat", "Bad"}


def test_content_ranks_programmes_that_nobody_has_seen(reel):
    reel.upsert(
        {"item_id": "f1", "title": "Comet", "genres": ["Space"], "actors": ["Ada"]},
        {"item_id": "f2", "title": "Pasta", "genres": ["Food"], "actors": ["Bo"]},
    )
    reel.record(event("ann", "f1", hour(1)))
    load(
        reel,
        airing("a", 20, 21, "Soup", genres=["Food"]),
        airing("b", 20, 21, "Mars", genres=["space"]),
    )
    assert (on(reel)[0]["title"], on(reel)[0]["source"]) == ("Mars", "genre")
    reel.build("lsa")
    load(
        reel,
        airing("a", 21, 22, "Chat", actors=["Bo"]),
        airing("b", 21, 22, "Quiz", actors=["Ada"]),
    )
    assert (on(reel, at=21)[0]["title"], on(reel, at=21)[0]["source"]) == ("Quiz", "lsa")


def test_programmes_do_not_crowd_films_out_of_precomputed_lists(reel, engine):
    reel.configure("operator", list_length=1)
    load(reel, airing("a", 1, 2, "Show"), airing("a", 2, 3, "Quiz"))
    reel.upsert({"item_id": "film"})
    reel.record(
        *(stay(user, "a", 1, 120) for user in "abc"), event("a", "film"), stay("me", "a", 1, 60)
    )
    reel.refresh("item_knn")
    key = reel.value("SELECT item_key FROM reel_core.items WHERE item_id = 'film'")
    assert reel.value(f"SELECT item_keys FROM {STORED_LISTS} WHERE user_id = 'me'") == [key]
    assert ids(reel.recommend("me")) == ["film"]
    assert reel.recommend("me")[0]["reason"] == "Because you watched Show"


def test_an_age_outlasts_loads_that_lack_it_and_an_unreadable_one_is_for_adults(reel):
    channels(reel, {"channel_id": "b", "min_age": 0}, {"channel_id": "c", "min_age": 0})
    film = {"year": 2004, "genres": ["Film"]}
    load(
        reel, airing("a", 20, 21, "Saw", min_age=18, **film), airing("c", 20, 21, "?", min_age="Z")
    )
    load(reel, airing("b", 20, 21, "Saw", **film))
    assert on(reel, max_age=12) == []
    load(reel, airing("a", 20, 21, "Saw", min_age=6, **film))
    assert titles(on(reel, max_age=12)) == ["Saw"]


def test_catch_up_keeps_to_its_channel_and_to_corrections(reel):
    channels(reel, {"channel_id": "pay", "packages": ["gold"], "min_age": 6})
    channels(reel, {"channel_id": "second", "simulcast_of": "pay"})
    episodes = [airing("pay", n, n + 1, "Soap", season=1, episode=n) for n in (1, 2, 30)]
    load(reel, *episodes, airing("second", 20, 21, "Match"))
    first = reel.rows("SELECT * FROM reel.airings ORDER BY starts_at")[0]
    reel.upsert({"item_id": first["series_id"], "available_from": hour(0)})
    assert reel.recommend("bob") == on(reel) == []
    gold = {"packages": ["gold"], "max_age": 10}
    assert titles(reel.recommend("bob", **gold)) == ["Soap"]

    reel.record(stay("ann", "pay", 1, 60))
    reel.tick()
    assert [tile["source"] for tile in reel.screen("continue_watching", "ann", **gold)] == [
        "next_episode"
    ]
    reel.record(stay("ann", "pay", 2, 60))
    reel.tick()
    assert reel.screen("continue_watching", "ann", **gold) == []  # the next has not aired
    load(reel, episodes[0] | {"min_age": 18})
    assert reel.recommend("bob", **gold) == []


def test_two_of_the_catalogues_films_on_one_channel_get_a_tile_each(reel):
    reel.upsert({"item_id": "a"}, {"item_id": "b"})
    load(reel, airing("one", 20, 21, None, item_id="a"), airing("one", 21, 22, None, item_id="b"))
    assert ids(on(reel, window="tonight")) == ["a", "b"]


def test_editions_of_one_show_get_one_tile_and_a_block_holds_for_one_channel(reel):
    load(reel, *(airing("a", n, n + 1, "Talk", synopsis=f"Guest {n}") for n in (20, 21)))
    load(reel, airing("b", 22, 23, "Talk", synopsis="Guest 20"))
    assert [row["channel_id"] for row in on(reel, window="tonight")] == ["a"]
    reel.upsert({"item_id": on(reel)[0]["item_id"], "available_from": hour(0)})
    reel.rule("block", channel_id="a")
    assert [row["channel_id"] for row in on(reel, window="tonight")] == ["b"]
    assert reel.recommend("ann") == []
