"""Seeded, simulated ratings and catalogues."""

import random

import pytest

from support.reel import event


def random_ratings(seed, users=50, items=40):
    chance = random.Random(seed)
    appeal = [1 / (rank + 2) for rank in range(items)]
    return {
        (f"u{user}", f"i{item}"): chance.choice([0.5, 1, 2, 2.5, 3, 3.5, 4, 4, 4, 5])
        for user in range(users)
        for item in chance.choices(range(items), appeal, k=chance.randint(1, 15))
    }


def record(reel, ratings):
    # In two batches, so that keys are not in the order of ids.
    events = [event(user, item, rating=rating) for (user, item), rating in ratings.items()]
    reel.record(*events[:20])
    reel.record(*events[20:])


def profile(ratings, user):
    return {item: rating for (rater, item), rating in ratings.items() if rater == user}


def random_catalogue(seed, items=40):
    chance = random.Random(seed)
    words = ["heist", "ocean", "robot", "wedding", "desert", "ghost", "trial", "island", "circus"]
    return [
        {
            "item_id": f"i{number}",
            "title": " ".join(chance.sample(words, 2)),
            "synopsis": " ".join(chance.choices(words, k=chance.randint(1, 12))),
            "genres": chance.sample(["Drama", "Kids", "Crime", "Sport"], chance.randint(1, 2)),
            "actors": [f"Actor {n}" for n in chance.sample(range(25), 3)],
            "year": chance.randint(2000, 2005),
        }
        for number in range(items)
    ]


def tribes(reel, seed, *, fad=False, users=400):
    """Households of eight tastes over 60 days. With `fad`, all watch what came out that week."""
    chance = random.Random(seed)
    events = []
    for user in range(users):
        for day in chance.sample(range(60), 12):
            item = f"t{user % 8}-{int(chance.expovariate(0.1)) % 40}"
            if fad and chance.random() < 0.8:
                item = f"week{day // 15}-{int(chance.expovariate(0.3))}"
            events.append(event(f"u{user}", item, START + day * 86_400 + user))
    reel.record(*events)


START = 1_735_761_600  # 2025-01-01T20:00Z


def assert_close(rows, expected, source):
    """The same scores, falling, for the same items. Rounding may swap near ties, or decide whether
    a score is above zero."""
    scores = {row["item_id"]: row["score"] for row in rows if row["source"] == source}
    assert list(scores.values()) == sorted(scores.values(), reverse=True)
    for item in scores.keys() | dict(expected).keys():
        assert scores.get(item, 0) == pytest.approx(dict(expected).get(item, 0), abs=2e-5)
