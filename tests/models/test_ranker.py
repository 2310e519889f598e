"""Simulated data with a planted answer, and oracles for the formulas. That proves no accuracy."""

import math
import random
from collections import Counter
from datetime import UTC, datetime

import numpy as np
import pytest
from psycopg.types.json import Jsonb
from scipy.optimize import minimize
from scipy.special import log_softmax, logit
from support.oracle import Follows
from support.reel import event, ids
from support.samples import START, tribes

DAY = 86_400
WEIGHTS = {
    "today": 0.7, "lately": -0.2, "age": -0.3, "popularity": 0.4, "today_by_use": 0.2,
    "popularity_by_use": -0.1, "mainstream": 0.5, "lateness": 0.3, "genre": 1.1, "follows": 0.9,
}  # fmt: skip
FOR_NEWCOMERS = {"today": 0.7, "lately": 0.3, "popularity": 0.1}


def choice(reel):
    return reel.rows("SELECT * FROM reel.auto")[0]


def tunings(reel):
    return sum(notice.startswith("hold out") for notice in reel.notices)


def expected_sums(views, genres, follows, own, weights=WEIGHTS):
    """Each title's sum of features times their weights, for a household that began `own`."""
    newest, viewers = max(views.values()), Counter(item for _, item in views)
    ages = {i: [(newest - at) / DAY for (_, j), at in views.items() if j == i] for i in viewers}
    weight = {i: 2 ** -(sum(at > own[i] for at in own.values()) / 20) for i in own}
    total, usual = sum(weight.values()), np.mean([math.log(viewers[i]) for _, i in views])
    use = math.log((1 + len(own)) / 10)
    mainstream = sum(w * (math.log(viewers[i]) - usual) for i, w in weight.items()) / (total + 3)
    lateness = sum(
        w * math.log((1 + max(ages[i]) - (newest - own[i]) / DAY) / 12) for i, w in weight.items()
    ) / (total + 3)

    def affinity(genre):
        share = share_of(genre)
        within = sum(w for i, w in weight.items() if genre in genres[i])
        sureness = 1 + 2 * (within / total) ** 8 * min(total - 1, 1) if own else 1
        return (logit((within + 5 * share) / (total + 5)) - logit(share)) * sureness

    def share_of(genre):
        return sum(genre in genres[i] for _, i in views) / len(views) + 0.0001

    favourite = max(
        "abcde", key=lambda g: affinity(g) * sum(weight[i] for i in own if g in genres[i])
    )
    is_devoted = len(own) > 1 and all(favourite in genres[i] for i in own)
    scores, sums = dict(follows.recommend(own, own)), {}
    for item in viewers.keys() - own.keys():
        today = math.log(sum(2**-days for days in ages[item]) + 0.3)
        age, popularity = math.log(1 + max(ages[item])), math.log(1 + viewers[item])
        features = {
            "today": today,
            "lately": math.log(sum(2 ** (-days / 14) for days in ages[item]) + 0.3),
            "age": age,
            "popularity": popularity,
            "today_by_use": today * use,
            "popularity_by_use": popularity * use,
            "mainstream": popularity * mainstream,
            "lateness": age * lateness,
            "genre": sum(map(affinity, genres[item])) / math.sqrt(len(genres[item]) or 1),
            "follows": math.log(1 + 200 * scores.get(item, 0)),
        }
        sums[item] = sum(weights.get(name, 0) * value for name, value in features.items())
        if is_devoted and share_of(favourite) < 0.25 and favourite in genres[item]:
            sums[item] += 3 / math.sqrt(len(genres[item]))
    return sums


@pytest.mark.parametrize("seed", range(2))
def test_lists_with_given_weights_equal_the_oracle(reel, engine, seed):
    chance = random.Random(seed)
    genres = {f"i{n}": chance.sample("abcde", chance.randrange(3)) for n in range(35)}
    views = {
        (f"u{user}", f"i{int(35 * chance.random() ** 2)}"): START + chance.randrange(20 * DAY)
        for user in range(30)
        for _ in range(chance.randint(1, 12))
    }
    reel.upsert(*({"item_id": item, "genres": its} for item, its in genres.items()))
    reel.record(*(event(user, item, at) for (user, item), at in views.items()))
    reel.configure("auto", weights=WEIGHTS)
    reel.refresh(at=datetime.fromtimestamp(built_at := START + 20 * DAY, UTC))
    follows = Follows(views, max(views.values()))

    def check(user, own):
        sums = expected_sums(views, genres, follows, own, WEIGHTS if own else FOR_NEWCOMERS)
        best = sorted(sums, key=sums.get, reverse=True)[:10]
        assert [(row["item_id"], row["score"]) for row in reel.recommend(user, 10)] == [
            (item, pytest.approx(math.exp(sums[item] - sums[best[0]]), rel=1e-4)) for item in best
        ]
        return best[0]

    assert reel.count(f"reel_core.top_lists WHERE version = {reel.version('auto')}") == 30
    for user in "newcomer", *(f"u{n}" for n in range(12)):
        own = {item: at for (viewer, item), at in views.items() if viewer == user}
        watched = check(user, own)
        reel.record(event(user, watched, built_at + 600))
        check(user, own | {watched: built_at + 600})


@pytest.mark.parametrize("seed", range(3))
def test_the_fit_finds_the_maximum_that_scipy_does(reel, seed):
    chance = np.random.default_rng(seed)
    priors = {"age": -0.3, "follows": 0.9, "item_knn": 0.3, "today": 0.5}
    features = chance.normal(size=(200, 15, 4)).astype("f4") * [1, 2, 1, 4]
    truth = features @ [-1, 0.5, -0.6, 0.8] + chance.gumbel(size=(200, 15))
    watched = (truth >= np.sort(truth)[:, [-2]]) * chance.random((200, 1))
    with reel.connection.cursor().copy("COPY reel_core.ranker_examples FROM STDIN") as copy:
        for case, place in np.ndindex(200, 15):
            copy.write_row((watched[case, place], 1, case, place, features[case, place].tolist()))

    def loss(b):
        distance = np.sum((b - list(priors.values())) ** 2)
        return distance / 2 - np.sum(watched * log_softmax(features @ b, axis=1))

    free, positive = (None, None), (0, None)
    best = minimize(loss, np.zeros(4), bounds=[free, positive, positive, free]).x
    (fit,) = reel.rows("SELECT * FROM reel_core.fit_ranker('{1}', %s)", Jsonb(priors))
    assert "item_knn" not in fit["weights"]
    assert [fit["weights"].get(name, 0) for name in priors] == pytest.approx(best, abs=0.011)
    assert fit["lesson"].startswith("that many began in the last day or two; ")
    assert "that are new" in fit["lesson"]


def test_it_is_fitted_again_once_the_viewing_has_moved_on_by_a_week(reel):
    tribes(reel, 1)
    reel.refresh()
    for days, expected in (62, 1), (66, 2):
        reel.record(*(event(f"u{user}", f"day{days}", START + days * DAY) for user in range(150)))
        reel.refresh()
        assert tunings(reel) == expected
    assert reel.count("reel_core.ranker_examples") == 0


def test_a_new_feature_is_one_registration(reel):
    tribes(reel, 2, fad=True)
    reel.execute("""SELECT reel_core.register_feature('rise', 0, 'that rise', 'that fall',
                        'ln((of_day + 1) / (of_weeks + 1))')""")
    reel.refresh()
    assert choice(reel)["weights"]["rise"] != 0


def test_a_log_of_three_days_is_enough(reel):
    chance = random.Random(1)
    reel.record(
        *(
            event(f"u{u}", f"t{u % 6}-{chance.randrange(30)}", START + chance.randrange(3 * DAY))
            for u in range(300)
            for _ in range(10)
        )
    )
    reel.refresh()
    assert "today" in choice(reel)["weights"]
    assert all(item.startswith("t3-") for item in ids(reel.recommend("u3")))


def test_undated_history_gets_a_ranker_and_a_newcomer_the_most_popular(reel, tmp_path):
    chance = random.Random(1)
    rows = {
        f"u{user},t{user % 6}-{int(chance.expovariate(0.1))}\n"
        for user in range(300)
        for _ in range(12)
    }
    (tmp_path / "log.csv").write_text("user_id,item_id\n" + "".join(sorted(rows)))
    reel.load("events", tmp_path / "log.csv")
    reel.refresh()
    assert "popularity" in choice(reel)["weights"] and "follows" not in choice(reel)["weights"]
    assert "last day" not in choice(reel)["why"]
    assert all(item.startswith("t3-") for item in ids(reel.recommend("u3")))
    assert ids(reel.recommend("newcomer")) == ids(reel.recommend("newcomer", model="popular"))


def test_it_learns_that_boxes_have_one_taste_by_day_and_another_by_night(reel):
    chance = random.Random(1)
    reel.record(
        *(
            event(f"u{user}", f"{genre}{user % 4}-{chance.randrange(25)}", START + hour * 3600 + at)
            for user in range(250)
            for genre, hour in (("cartoon", -5), ("thriller", 4))
            for at in chance.sample(range(0, 50 * DAY, DAY), 8)
            if user % 3 == 1 or (genre == "cartoon") == (user % 3 == 0)
        )
    )
    reel.refresh()
    assert "at this time of day" in choice(reel)["why"]
    for at, genre in ("2025-03-01T15:00Z", "cartoon1"), ("2025-03-01T23:59Z", "thriller1"):
        assert sum(item.startswith(genre) for item in ids(reel.recommend("u1", at=at))) >= 4


def test_stated_preferences_still_lead(reel):
    tribes(reel, 3)
    reel.upsert(*({"item_id": f"t{t}-{n}", "genres": f"g{t}"} for t in range(8) for n in range(40)))
    reel.refresh()
    reel.prefer("u3", genres=["g5"])
    first = reel.recommend("u3")[0]
    assert (first["source"], first["item_id"][:2]) == ("preferences", "t5")


def test_stated_preferences_get_a_weight_where_viewing_follows_them(reel):
    chance = random.Random(1)
    reel.upsert(*({"item_id": f"i{n}", "actors": f"star{n % 30}"} for n in range(300)))
    for user in range(200):
        reel.prefer(f"u{user}", actors=[f"star{user % 30}"])
        lately = (f"i{user % 30 + 30 * chance.randrange(10)}", 25 * DAY + chance.randrange(5 * DAY))
        before = [(f"i{chance.randrange(300)}", chance.randrange(20 * DAY)) for _ in range(6)]
        reel.record(*(event(f"u{user}", item, START + at) for item, at in [*before, lately]))
    reel.refresh()
    assert "preferences" not in choice(reel)["weights"]  # all were stated after that viewing
    reel.execute("UPDATE reel_core.preferences SET stated_at = '2025-01-01Z'")
    reel.configure("operator", worker=False)
    reel.execute("CALL reel.tune()")
    assert choice(reel)["weights"]["preferences"] > 0.5


def test_an_evaluation_ends_in_a_verdict(reel):
    tribes(reel, 2, fad=True)
    reel.execute("CALL reel.evaluate(models => '{auto, popular}')")
    (verdict,) = reel.execute("SELECT verdict FROM reel.split_results WHERE verdict IS NOT NULL")
    assert verdict[0].startswith("auto beats the best single model, popular")
    assert reel.notices[-1] == verdict[0]


def test_a_box_of_cartoons_gets_cartoons_that_no_chart_or_neighbour_brings(reel, engine):
    reel.upsert(*({"item_id": f"hit{n}", "genres": "Drama"} for n in range(60)))
    reel.upsert(*({"item_id": f"cartoon{n}", "genres": "Animation"} for n in range(12)))
    reel.record(*(event(f"u{u}", f"hit{n}", START) for u in range(3) for n in range(60)))
    reel.record(*(event(f"child{n}", f"cartoon{n}", START) for n in range(12)))
    reel.record(*(event("box", f"cartoon{n}", START) for n in range(2)))
    reel.configure("auto", weights={"today": 1, "lately": 1, "genre": 0.01, "follows": 0.9})
    reel.refresh()
    assert [
        (row["item_id"][:7], row["source"], row["reason"]) for row in reel.recommend("box")
    ] == [("cartoon", "genre", "Close to your taste")] * 5
