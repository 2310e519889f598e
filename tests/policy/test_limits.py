"""Every list, row, reason and verdict, against the rules as support/limits.py states them."""

import pytest
from support.guide import airing, channels, hour, load, titles
from support.limits import NOW, World
from support.reel import event, ids

from pgreel.install import install
from pgreel.uninstall import uninstall

AT = hour(NOW)
SEEDS = range(8)
HOUSEHOLDS = [(None, ["basic", "gold"]), (8, ["basic", "gold"]), (None, None), (12, ["basic"])]


def populate(reel, seed):
    """Returns the world, and what each user has watched."""
    world = World(reel, seed)
    playable = [
        name
        for name in sorted(world.items)
        if name in (world.episodes(world.title_of(name)) or [world.title_of(name)])
    ]
    seen = {f"u{n}": world.chance.sample(playable, len(playable) // 4) for n in range(8)}
    reel.record(
        *(
            event(user, name, hour(18 + place / 1000))
            for user, names in seen.items()
            for place, name in enumerate(names)
        )
    )
    reel.record(*(event(user, "uncatalogued", hour(19)) for user in seen if user != "u1"))
    reel.upsert({"item_id": "episode without a series", "kind": "episode", "min_age": 0})
    reel.execute("""INSERT INTO reel.home_rows (row_name, position, title, content, genre)
                    VALUES ('drama', 15, 'Drama', 'top_picks', 'drama')""")
    reel.refresh()
    return world, seen


def check(reel, world, seen):
    for number, household in enumerate(HOUSEHOLDS * 2):
        user, (max_age, packages) = f"u{number}", household
        for name in user, "newcomer":
            reel.set_household(name, max_age=max_age, packages=packages)
        offered, on_air = world.offered(*household), world.on_air(*household)
        unseen = offered - {world.title_of(name) for name in seen[user]}

        assert set(ids(reel.recommend("newcomer", 1000, at=AT))) == offered
        listed = reel.recommend(user, 1000, at=AT)
        similar = reel.similar(seen[user][0], 1000, at=AT, user_id=user)
        assert set(ids(listed)) == set(ids(similar)) == unseen

        live = reel.screen("whats_on", "newcomer", 100, AT)
        assert {world.title_of(name) for name in ids(live)} == {
            world.title_of(name) for _, name in on_air
        }
        going_on = reel.screen("continue_watching", user, 100, AT)
        screen = reel.screen("home", user, 3, AT)
        for tile in live + going_on + screen:
            if tile["channel_id"]:
                assert (tile["channel_id"], tile["item_id"]) in on_air
            elif tile["source"] == "next_episode":
                assert tile["item_id"] in world.episodes(world.title_of(tile["item_id"]))
                assert world.may_play(tile["item_id"], *household)
            else:
                assert tile["item_id"] in unseen

        named = {row["because_item_id"] for row in listed + similar + screen} - {None}
        assert all(name in world.items and world.may_name(name, max_age) for name in named)
        headings = {tile["row_title"] for tile in screen if "Because" in tile["row_title"]}
        query = "SELECT coalesce(title, item_id) FROM reel.items WHERE item_id = %s"
        assert headings <= {f"Because you watched {reel.value(query, name)}" for name in named}

        if number < len(HOUSEHOLDS):
            check_verdicts(reel, world, offered, on_air)
            check_filters(reel, world, offered, ids(live))


def check_filters(reel, world, offered, on_now):
    def having(field, value):
        return {name for name in offered if world.items[name].get(field) == value}

    for context, expected in (
        ({"kinds": ["clip"]}, having("kind", "clip")),
        ({"genres": ["DRAMA"]}, having("genres", ["Drama"])),
        ({"catalog": "none"}, set()),
    ):
        assert set(ids(reel.recommend("newcomer", 1000, at=AT, **context))) == expected
    row = [tile for tile in reel.screen("home", "newcomer", 99, AT) if tile["row_name"] == "drama"]
    assert set(ids(row)) == having("genres", ["Drama"])
    assert reel.screen("whats_on", "newcomer", 100, AT, exclude=on_now) == []
    assert reel.screen("whats_on", "newcomer", 100, AT, kinds=["clip"]) == []


def check_verdicts(reel, world, offered, on_air):
    for name in sorted(world.items)[::3]:
        if name != world.title_of(name):
            continue
        is_live = world.items[name].get("from_guide")
        allowed = {world.title_of(part) for _, part in on_air} if is_live else offered
        verdict = reel.why("newcomer", name, 1, at=AT)
        assert (verdict["rank"] is not None) == (name in allowed)
        assert name in allowed or not verdict["causes"][0].startswith("it may be shown")


@pytest.mark.parametrize("seed", SEEDS)
def test_every_list_row_reason_and_verdict_keeps_to_the_limits(reel, seed):
    check(reel, *populate(reel, seed))


# Each takes one condition out of a routine.
MUTATIONS = [
    ("permitted_items", "o.is_withdrawn", "false"),
    ("permitted_items", "o.is_over_age", "false"),
    ("permitted_items", "o.is_blocked", "false"),
    ("permitted_items", "o.lacking_packages IS NOT NULL", "false"),
    ("permitted_items", "o.is_unavailable", "false"),
    ("permitted_items", "o.is_uncatalogued", "false"),
    ("nameable_items", "o.is_withdrawn", "false"),
    ("nameable_items", "o.is_over_age", "false"),
    ("nameable_items", "o.is_blocked", "false"),
    ("nameable_items", "o.is_uncatalogued", "false"),
    ("objections", "(needs.age <= gate.max_age) IS NOT TRUE", "needs.age > gate.max_age IS TRUE"),
    ("objections", "(item.offered_from > gate.at) IS TRUE", "false"),
    ("objections", "(item.offered_until <= gate.at) IS TRUE", "false"),
    ("objections", "reel_core.has_aired(item.item_key, gate.at)", "true"),
    ("eligible_items", "i.kind <> 'episode'", "true"),
    ("eligible_items", "i.title_key = i.item_key", "true"),
    ("eligible_items", "reel_core.is_asked_for(gate, i)", "true"),
    ("eligible_items", "i.item_key NOT IN (SELECT unnest(gate.hidden))", "true"),
    ("eligible_items", "NOT i.has_episodes", "true"),
    ("playable", "reel_core.is_asked_for(gate, i)", "true"),
    ("playable", "member.title_key <> ALL (gate.hidden)", "true"),
    ("is_asked_for", "gate.kinds IS NULL", "true"),
    ("is_asked_for", "gate.catalog IS NULL", "true"),
    ("is_asked_for", "gate.genres IS NULL", "true"),
    ("is_asked_for", "gate.required IS NULL", "true"),
    ("needs", "item.needed_age", "NULL"),
    ("needs", "item.age_channels", "NULL"),
    ("needs", "ARRAY[airing.channel_id]", "NULL"),
    ("needs", "channel IS NULL", "true"),
    ("needs", "item.inherited_tags", "'{}'::text[]"),
    ("needs", "('channel:' || channel)", "'{}'::text[]"),
    ("needs", "item.catch_up_of", "NULL"),
    ("channel_terms", "coalesce(age, min_age)", "min_age"),
    ("channel_terms", "coalesce(list, packages)", "packages"),
    ("channel_terms", "id <> ALL (seen)", "seen = '{}'"),
    ("channel_terms", "id <> ALL (seen)", "cardinality(seen) < 2"),
    ("inherited_limits", "greatest(min_age, guide_age)", "min_age"),
    ("inherited_limits", "max(greatest(min_age, guide_age))", "max(guide_age)"),
    ("inherited_limits", "guide_age))", "guide_age)) FILTER (WHERE depth < 2)"),
    ("inherited_limits", "packages IS NOT NULL", "packages IS NOT NULL AND depth < 2"),
    ("inherited_limits", "count(withdrawn_at)", "count(withdrawn_at) FILTER (WHERE depth < 2)"),
    ("inherited_limits", "min(available_until)", "min(available_until) FILTER (WHERE depth = 0)"),
    ("inherited_limits", "max(available_from)", "max(available_from) FILTER (WHERE depth = 0)"),
    ("inherited_limits", "THEN 'infinity'", "THEN NULL"),
    ("settle_limits", "is_episode AND coalesce(min_age, guide_age) IS NULL", "false"),
    ("settle_limits", "WHEN root_key IS NULL THEN", "WHEN false THEN"),
]


def passes_without(reel, world, seen, routine, condition, replacement):
    definition = reel.value("SELECT pg_get_functiondef(%s::regproc)", f"reel_core.{routine}")
    assert condition in definition
    with reel.connection.transaction(force_rollback=True):
        reel.execute(definition.replace(condition, replacement))
        reel.execute("SELECT reel_core.settle_many(ARRAY(SELECT item_key FROM reel_core.items))")
        try:
            check(reel, world, seen)
        except AssertionError:
            return False
    return True


@pytest.mark.slow
@pytest.mark.one_node
def test_that_test_fails_without_any_one_condition(reel):
    unnoticed = MUTATIONS
    for seed in SEEDS:
        uninstall(reel.connection)
        install(reel.url)
        with reel.another() as fresh:
            world, seen = populate(fresh, seed)
            assert passes_without(fresh, world, seen, "needs", "SELECT", "SELECT")
            unnoticed = [one for one in unnoticed if passes_without(fresh, world, seen, *one)]
    assert not unnoticed, str(unnoticed)


def test_an_unrated_episode_has_the_age_of_the_others_and_an_unrated_airing_its_channels(reel):
    channels(reel, {"channel_id": "kids", "min_age": 0}, {"channel_id": "late", "min_age": 18})
    load(reel, airing("kids", 1, 2, "Gore", season=1, episode=1, min_age=18))
    load(reel, airing("kids", 20, 21, "Gore", season=1, episode=2))
    load(reel, airing("late", 20, 21, "Friends", season=1, episode=1))
    load(reel, airing("other", 1, 2, "Friends", season=1, episode=1, min_age=0))
    assert len(reel.screen("whats_on", "ann")) == 2
    assert reel.screen("whats_on", "ann", max_age=8) == []


def test_the_guide_corrects_the_age_of_a_programme_of_any_kind(reel):
    load(reel, airing("one", 1, 2, "Tale", min_age=0))
    name = reel.value("SELECT item_id FROM reel.airings")
    reel.upsert({"item_id": name, "kind": "movie"})
    assert titles(reel.recommend("ann", max_age=8)) == ["Tale"]
    load(reel, airing("one", 1, 2, "Tale", min_age=18))
    assert reel.recommend("ann", max_age=8) == []


def test_catch_up_under_the_operators_own_id_needs_its_channel(reel):
    channels(reel, {"channel_id": "pay", "packages": ["gold"]})
    reel.upsert({"item_id": "match", "kind": "programme", "available_from": hour(2)})
    load(reel, airing("pay", 1, 2, None, item_id="match"))
    assert reel.recommend("ann") == [] != reel.recommend("ann", packages=["gold"])


def test_an_age_outlasts_the_airing_that_gave_it(reel):
    film = {"year": 2004, "genres": ["Film"]}
    load(reel, airing("a", 1, 2, "Saw", min_age=18, **film), airing("b", 999, 1000, "Saw", **film))
    reel.configure("operator", event_retention="7 days")
    reel.execute("CALL reel.upkeep(%s)", [hour(900)])
    load(reel, airing("b", 999, 1000, "Saw", min_age=0, **film))
    assert reel.rows("SELECT min_age FROM reel.airings") == [{"min_age": 18}]


def test_a_film_that_was_aired_by_mistake_gets_its_own_age_back(reel):
    reel.upsert({"item_id": "cartoon", "min_age": 0})
    load(reel, airing("one", 1, 2, None, item_id="cartoon", min_age=18))
    assert reel.item("cartoon")["min_age"] == 18
    load(reel, airing("one", 1, 2, "News"))
    assert reel.item("cartoon")["min_age"] == 0


@pytest.mark.parametrize("season", [{"kind": "season"}, {"kind": "series"}, {"season": 2}])
def test_a_season_that_is_still_empty_is_no_episode(reel, season):
    reel.upsert(
        {"item_id": "show", "kind": "series"},
        {"item_id": "e1", "series_id": "show", "episode": 1, "available_until": hour(2)},
        {"item_id": "next season", "series_id": "show"} | season,
    )
    reel.record(event("ann", "e1", hour(1)))
    assert reel.recommend("bob") == reel.screen("continue_watching", "ann") == []
    assert reel.why("bob", "show")["causes"] == ["none of its episodes may be played"]


def test_series_that_belong_to_each_other_are_shown_nowhere(reel):
    reel.upsert({"item_id": "a", "series_id": "b"}, {"item_id": "b", "series_id": "a"})
    load(reel, airing("one", 20, 21, None, item_id="a"))
    assert reel.screen("home", "ann") == []
    assert "circle" in reel.why("ann", "a")["causes"][0]
    reel.upsert({"item_id": "b", "series_id": None})
    assert ids(reel.recommend("ann")) == ["b"]
