import numpy as np
import pytest
from support.oracle import ItemKnn, Svd
from support.reel import views
from support.samples import random_ratings, record


def test_neighbours_and_factors_are_those_of_the_serving_versions(reel):
    record(reel, ratings := random_ratings(3))
    reel.refresh("item_knn")
    reel.configure("item_knn", k=4)
    reel.configure("svd", factors=5)
    reel.refresh("item_knn")
    reel.build("svd")
    oracle = ItemKnn(ratings, k=4)
    query = """SELECT neighbour_id, score FROM reel.neighbours
               WHERE model = 'item_knn' AND item_id = %s ORDER BY rank"""
    for item in oracle.items:
        assert reel.execute(query, [item]).fetchall() == [
            (other, pytest.approx(score)) for other, score in oracle.similar(item)
        ]
    factors = dict(reel.execute("SELECT item_id, factors FROM reel.factors WHERE model = 'svd'"))
    svd = Svd(ratings, 5)
    vectors = np.array([factors.get(item, [0] * 5) for item in svd.items])
    assert vectors @ vectors.T == pytest.approx(svd.weights, abs=1e-4)


def test_a_user_who_opts_out_leaves_the_neighbours_at_the_next_refresh(reel):
    reel.record(*views({"ann": "a b", "bob": "a c"}))
    reel.refresh("item_knn")
    assert reel.count("reel.neighbours WHERE item_id = 'a'") == 2
    reel.execute("SELECT reel.set_consent('bob', false)")
    reel.refresh("item_knn")
    assert reel.count("reel.neighbours WHERE item_id = 'a'") == 1


def test_households_shows_settings_until_an_erasure(reel):
    reel.set_household("ann", max_age=12, packages=["basic"])
    reel.prefer("bob", genres=["Drama"])
    assert reel.rows("TABLE reel.households") == [
        {"user_id": "ann", "max_age": 12, "packages": ["basic"], "shared": None}
    ]
    reel.forget("ann")
    assert reel.count("reel.households") == 0
