import json

import psycopg
import pytest
from support.guide import airing, load, stay
from support.realtime import NOON, clips, stored_state
from support.reel import event, pgreel, views


def test_opting_out_stops_collection_and_personalisation_and_outlasts_erasure(reel, client):
    reel.upsert(*({"item_id": name, "min_age": 0} for name in "abc"), {"item_id": "adult"})
    reel.record(*views({"ann": "a b adult", "bob": "a", "cat": "c adult"}))
    reel.set_household("bob", max_age=12)
    reel.refresh()
    personal = reel.recommend("bob")
    assert client.put("/v1/consent", json={"user_id": "bob", "given": False}).status_code == 200
    assert reel.recommend("bob") == reel.recommend("stranger", max_age=12) != personal
    assert reel.screen("home", "bob") == reel.screen("home", "stranger", max_age=12)

    assert reel.record(event("bob", "c"), event("bob", "c", at="soon"))["refused"] == 2
    client.get("/v1/home?user_id=bob")
    client.application.extensions["impressions"].flush()
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="not consented"):
        reel.prefer("bob", genres=["Crime"])
    assert (
        reel.count("reel.impressions") == reel.count("reel.refusals WHERE record IS NOT NULL") == 0
    )

    reel.execute("SELECT reel.set_consent('bob', true)")
    assert reel.recommend("bob") == personal
    reel.execute("SELECT reel.set_consent('bob', false), reel.forget_user('bob')")
    assert reel.value("SELECT reel_core.has_consented('bob')") is False


def learned(reel):
    reel.refresh(at="2025-03-02T00:00Z", force=True)
    for model in "svd", "ease":
        reel.refresh(model, "2025-03-02T00:00Z", force=True)
    reel.work()
    models = "item_knn", "svd", "ease", "popular", "trending", "realtime"
    lists = [reel.recommend("bob", 9, model) for model in models]
    lists += [reel.similar("x", 9, "realtime"), reel.screen("whats_on", "bob")]
    return [[(row["item_id"], round(row["score"], 4)) for row in rows] for rows in lists]


@pytest.mark.parametrize("way", ["set_consent", "require_opt_in"])
def test_a_history_leaves_the_models_until_its_user_opts_in_again(reel, hosted, way):
    """`hosted` hears of ann only at the end."""
    anns = [*views({"ann": "a c d x z"}, NOON), stay("ann", "two", 20, 60)]
    for database in reel, hosted:
        database.upsert(*({"item_id": name} for name in "abcd"), *clips("x", "y", "z"))
        load(database, airing("one", 20, 21, "News"), airing("two", 20, 21, "Quiz"))
        database.record(*views({"bob": "a x", "cat": "a b x y"}, NOON), stay("cat", "one", 20, 30))
    reel.record(*anns)
    with_ann = learned(reel)
    if way == "set_consent":
        reel.execute("SELECT reel.set_consent('ann', false)")
        assert "ann" not in str(stored_state(reel))
    else:
        reel.execute("SELECT reel.set_consent('bob', true), reel.set_consent('cat', true)")
        reel.configure("operator", require_opt_in=True)
    assert "ann" not in str(reel.ratings())
    assert learned(reel) == learned(hosted) != with_ann
    assert len(reel.value("SELECT reel.export_user('ann')")["events"]) == len(anns)

    reel.execute("SELECT reel.set_consent('ann', true)")
    hosted.record(*anns)
    assert reel.ratings() == hosted.ratings()
    assert learned(reel) == with_ann


def test_an_operator_can_require_opting_in(reel):
    reel.configure("operator", require_opt_in=True)
    reel.execute("SELECT reel.set_consent('ann', true)")
    assert reel.record(event("ann", "a"), event("bob", "a"))["stored"] == 1
    assert reel.ratings() == {("ann", "a"): 4}


def test_an_export_has_all_of_a_user_and_nothing_of_others(reel):
    load(reel, airing("one", 20, 21, "News"))
    reel.record(
        event("ann", "a"), stay("ann", "one", 20, 60), event("bob", "b"), event("ann", "", "x")
    )
    reel.set_household("ann", max_age=12)
    reel.prefer("ann", genres=["Crime"])
    reel.execute("SELECT reel.dismiss('ann', 'a'), reel.log_impressions('ann', '{a}')")
    reel.tick()
    exported = json.loads(pgreel("export", "ann", "--db", reel.url).stdout)
    assert {name: len(part) for name, part in exported.items() if isinstance(part, list)} == {
        **dict.fromkeys(["preferences", "impressions", "live_views", "dismissals", "refusals"], 1),
        **{"events": 2, "ratings": 2, "summaries": 0, "places": 0},
    }
    assert exported["household"]["max_age"] == 12
    assert "bob" not in str(exported)
