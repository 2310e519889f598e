"""A simulated operator that uses every table, and all that can be asked of one."""

import random

from support import samples
from support.guide import airing, hour, load, stay
from support.reel import STORED_LISTS, event

MODELS = ["item_knn", "ease", "svd", "lsa"]
USERS = [f"{name}{number}" for name in ("u", "U", "ü") for number in range(40)]


def fill(reel, items):
    """Past 500 items, svd and lsa score only likely ones."""
    chance = random.Random(0)
    reel.upsert(*samples.random_catalogue(0, items))
    load(reel, airing("one", 20, 21, "News"), airing("one", 21, 22, "Quiz"))
    reel.record(
        *(
            event(
                user, f"i{item}", hour(-chance.randrange(900)), rating=chance.choice([1, 3, 4, 5])
            )
            for user in USERS
            for item in chance.sample(range(items), chance.randint(1, 30))
        )
    )
    reel.record(*(stay(user, "one", 20, chance.randrange(10, 120)) for user in USERS[::3]))
    reel.record(event("u1", "i1", seconds=600, position=600), event("u1", "i2", position=90))
    reel.value("SELECT reel.dismiss('u1', 'i2')")
    reel.set_household("u2", shared=True)
    reel.prefer("u3", genres=["Kids"])
    reel.value(
        "SELECT reel.log_impressions('u1', '{i1, i3}', at => %s, request_id => 'r')", hour(19)
    )
    reel.configure("operator", fast_path=False)
    reel.configure("item_knn", k=20, max_history=12, recency_half_life="20 days")
    reel.configure("svd", factors=25)
    reel.configure("lsa", factors=10, recency_half_life="10 days")


def build(reel, at=None):
    for model in MODELS:
        reel.refresh(model, at, force=True)
    reel.work()


def move_on(reel):
    """Leaves something of each kind pending."""
    reel.forget("u4")
    reel.record(event("u5", "i7"), event("newcomer", "i7"), stay("u7", "one", 21, 50))
    reel.upsert({"item_id": "i1", "runtime_minutes": 12})
    load(reel, airing("one", 20, 22, "Match"))


def stored_lists(reel):
    ids = dict(reel.execute("SELECT item_key, item_id FROM reel_core.items").fetchall())
    query = f"SELECT user_id, item_keys FROM {STORED_LISTS} WHERE version = %s"
    return {
        (model, user): [ids[key] for key in keys]
        for model in MODELS
        for user, keys in reel.execute(query, [reel.version(model)])
    }


def _rounded(rows):
    return [row | {"score": round(row["score"] or 0, 3)} for row in rows]


def answers(reel):
    found = {"ratings": reel.ratings(), "stored": stored_lists(reel)}
    for user in *USERS[:8], "newcomer":
        for model in *MODELS, "trending":
            found[user, model] = _rounded(reel.recommend(user, 10, model))
        for screen in "home", "whats_on", "continue_watching":
            found[user, screen] = _rounded(reel.screen(screen, user))
    for view in "events", "impressions", "preferences", "long_tail", "daily_history", "daily_use":
        found[view] = sorted(map(str, reel.execute(f"TABLE reel.{view}")))
    exported = reel.value("SELECT reel.export_user('u3')")
    found["export"] = {
        part: sorted(map(str, rows)) if isinstance(rows, list) else rows
        for part, rows in exported.items()
    }
    for report in "funnel", "empirical_recall":
        found[report] = reel.rows(f"SELECT * FROM reel.{report}(NULL, %s)", hour(48))
    return found
