import numpy as np
import pytest
from support import oracle
from support.reel import event, ids, views
from support.samples import assert_close, profile, random_ratings, record

from pgreel.errors import PgreelError

CASES = [
    ("svd", {"factors": 6}, lambda ratings: oracle.Svd(ratings, 6)),
    ("ease", {"lambda": 5, "k": 1000}, lambda ratings: oracle.Ease(ratings, 5, 1000)),
    ("ease", {"lambda": 2, "k": 6}, lambda ratings: oracle.Ease(ratings, 2, 6)),
]


@pytest.mark.parametrize(("model", "params", "make_oracle"), CASES)
def test_scores_equal_the_dense_oracle(reel, engine, model, params, make_oracle):
    ratings = random_ratings(3, users=300, items=30)
    record(reel, ratings)
    reel.configure(model, **params)
    reel.configure("operator", list_length=3)
    reel.build(model)
    expected = make_oracle(ratings)
    for user in (f"u{n}" for n in range(30)):
        best = expected.recommend(profile(ratings, user))
        assert_close(reel.recommend(user, 3, model), best[:3], model)  # from the table
        assert_close(reel.recommend(user, 100, model), best, model)  # on the spot
    assert reel.count(f"reel_core.top_lists WHERE version = {reel.version(model)}") == 300
    for item in expected.items:
        assert_close(reel.similar(item, 100, model), expected.similar(item), model)

    reel.record(event("new", "i1", rating=5), event("new", "i7", rating=1))
    assert_close(reel.recommend("new", 100, model), expected.recommend({"i1": 5, "i7": 1}), model)


@pytest.mark.parametrize("length", [1, 24, 25, 26, 50, 200, 225])
def test_vector_arithmetic_equals_numpys_at_any_length(reel, length):
    chance = np.random.default_rng(length)
    vectors, weights = chance.normal(size=(4, length)).astype("f4"), chance.normal(size=4)
    for key, vector in enumerate(vectors.tolist()):
        reel.execute(
            "INSERT INTO reel_core.item_vectors VALUES (1, %s, 1, false, %s)", [key, vector]
        )
    query = "SELECT reel_core.weighted_sum(1, false, %s, %s)"
    total = reel.value(query, [0, 1, 2, 3, 99], [*weights.tolist(), 7.0])
    assert total == pytest.approx(weights @ vectors)
    assert reel.value(query, [99], [7.0]) is None
    assert reel.value("SELECT reel_core.norm(%s)", total) == pytest.approx(np.linalg.norm(total))
    products = """SELECT array_agg(reel_core.dot(%s, factors) ORDER BY item_key)
                  FROM reel_core.item_vectors"""
    assert reel.value(products, total) == pytest.approx(vectors @ total)


def test_a_large_catalogue_goes_through_lanczos_and_candidates(reel):
    ratings = random_ratings(4, users=1100, items=900)
    record(reel, ratings)
    reel.configure("svd", factors=8)
    reel.build("svd")
    expected = oracle.Svd(ratings, 8)
    assert len(expected.items) > 500
    agreed = 0
    for number in range(30):
        history = profile(ratings, f"u{number}")
        reel.record(*(event(f"copy{number}", item, rating=r) for item, r in history.items()))
        rows, best = reel.recommend(f"copy{number}", 5, "svd"), expected.recommend(history)
        rows = [row for row in rows if row["source"] == "svd"]
        assert_close(rows, [pair for pair in best if pair[0] in ids(rows)], "svd")
        agreed += len(set(ids(rows)) & {item for item, _ in best[:5]})
    assert agreed >= 135


@pytest.mark.parametrize("model", ["svd", "lsa", "ease"])
@pytest.mark.parametrize("histories", [{}, {"u": "a"}, {"u": "a b", "v": "a b", "w": "c"}])
def test_more_factors_than_data_is_a_normal_state(reel, engine, model, histories):
    reel.record(*views(histories))
    names = sorted(set(" ".join(histories.values()).split()))
    reel.upsert(*({"item_id": name, "genres": "Drama"} for name in names))
    reel.build(model)
    assert reel.version(model)
    assert sorted(ids(reel.recommend("new", 5, model))) == names


def test_ease_covers_the_most_watched_items_that_fit_the_budget(reel):
    record(reel, random_ratings(5, users=800, items=600))
    reel.configure("operator", memory_mb=2)
    reel.configure("ease", k=20)
    reel.build("ease")
    covered, least_watched = reel.execute(f"""
        SELECT count(*), max(rank) FROM reel_core.votes JOIN reel_core.items USING (item_key)
        JOIN reel.long_tail USING (item_id) WHERE version = {reel.version("ease")}""").fetchone()
    assert 100 < covered <= least_watched < reel.count("reel.items")


def test_a_factorisation_beyond_the_budget_is_refused_before_it_starts(reel):
    record(reel, random_ratings(5, users=800, items=600))
    reel.configure("operator", memory_mb=1)
    with pytest.raises(PgreelError, match=r"needs about \d+ MB .* memory_mb is 1"):
        reel.build("svd")
    assert reel.version("svd") is None
    assert "memory_mb" in reel.health("worker")["detail"]


def test_recent_ratings_can_weigh_more(reel, engine):
    reel.record(*views({"1": "old x", "2": "new y"}))
    reel.record(event("u", "old", "2025-01-01T20:00Z"), event("u", "new", "2025-01-21T20:00Z"))
    reel.configure("item_knn", recency_half_life="10 days")
    reel.refresh("item_knn")
    for n in 2, 100:
        y, x = reel.recommend("u", n, "item_knn")[:2]
        assert (y["item_id"], x["score"]) == ("y", pytest.approx(y["score"] / 4))
