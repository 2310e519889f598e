import random

import pytest
from support.oracle import ItemKnn
from support.reel import STORED_LISTS, event, ids, views
from support.samples import profile, random_ratings, record

SETTINGS = [
    {},
    {"k": 3, "shrink": 0},
    {"k": 5, "beta": 1, "gamma": 0, "shrink": 0},
    {"k": 4, "beta": 0.2, "gamma": 0.9, "shrink": 2.5},
    {"k": 6, "threshold": 0.25, "shrink": 0},
    {"k": 4, "normalise": True},
    {"k": 5, "alpha": 0.7, "beta": 0.6, "gamma": 0.3, "shrink": 0},
    {"alpha": 1, "shrink": 0.5},
    {"k": 5, "alpha": 0.7, "beta": 0, "gamma": 0.3, "shrink": 0, "shares": True},
    {"k": 4, "shares": True, "normalise": True},
]


def assert_same(rows, expected):
    rows = [row for row in rows if row["source"] == "item_knn"]
    assert ids(rows) == [item for item, _ in expected]
    assert [row["score"] for row in rows] == pytest.approx(
        [score for _, score in expected], rel=1e-6
    )


@pytest.mark.parametrize("seed", range(len(SETTINGS)))
def test_lists_equal_the_dense_oracle(reel, engine, seed):
    ratings = random_ratings(seed)
    record(reel, ratings)
    reel.configure("item_knn", **SETTINGS[seed])
    reel.configure("operator", list_length=4)
    reel.refresh("item_knn")
    used = "citus" if reel.value("SELECT reel_core.has_shards()") else engine
    assert reel.value("SELECT engine FROM reel.models WHERE model = 'item_knn'") == used

    oracle = ItemKnn(ratings, **SETTINGS[seed])
    stored = dict(
        reel.execute(f"""
            WITH lists AS MATERIALIZED (SELECT * FROM {STORED_LISTS})
            SELECT user_id, ARRAY(
                SELECT item_id FROM unnest(item_keys) WITH ORDINALITY k (item_key, n)
                JOIN reel_core.items USING (item_key) ORDER BY n)
            FROM lists""").fetchall()
    )
    for user in {user for user, _ in ratings}:
        expected = oracle.recommend(profile(ratings, user))
        assert stored[user] == [item for item, _ in expected[:4]]
        assert_same(reel.recommend(user, 4, "item_knn"), expected[:4])  # from the table
        assert_same(reel.recommend(user, 100, "item_knn"), expected)  # on the spot
    for item in oracle.items:
        assert_same(reel.similar(item, 100, "item_knn"), oracle.similar(item))


def test_a_changed_profile_is_scored_by_the_frozen_model(reel, engine):
    ratings = random_ratings(10)
    record(reel, ratings)
    reel.refresh()
    oracle = ItemKnn(ratings)
    for user in "u1", "stranger":
        changes = {ids(reel.recommend(user))[0]: 1, "i30": 5}
        reel.record(
            *(event(user, item, "2025-04-01T00:00Z", rating=r) for item, r in changes.items())
        )
        expected = oracle.recommend(profile(ratings, user) | changes)[:5]
        assert_same(reel.recommend(user, model="item_knn"), expected)
        reel.update_profiles()
        assert_same(reel.recommend(user, model="item_knn"), expected)


@pytest.mark.parametrize("seed", range(3))
def test_an_outdated_list_never_limits_the_next(reel, seed):
    """Scores rise, and fall below the old list's last, and filters take its best away."""
    ratings = random_ratings(seed)
    record(reel, ratings)
    reel.configure("operator", list_length=4)
    reel.configure("auto", weights={"item_knn": 1}, slot_weight=0)
    reel.refresh()
    oracle, chance = ItemKnn(ratings), random.Random(seed)
    for user in sorted({user for user, _ in ratings})[:20]:
        before = profile(ratings, user)
        changes = chance.choice([{"i30": 5}, {"i0": 1}, dict.fromkeys(before, 2.625)])
        reel.record(
            *(event(user, item, "2025-04-01T00:00Z", rating=r) for item, r in changes.items())
        )
        expected = oracle.recommend(before | changes)
        best = [item for item, _ in expected[:15]]
        for model in "item_knn", "auto":
            assert_same(reel.recommend(user, 4, model), expected[:4])
            assert_same(reel.recommend(user, 4, model, exclude=best), expected[15:19])


def test_the_cosine_of_a_case_worked_by_hand(reel, engine):
    reel.record(
        *views({"1": "a b", "2": "a"}), event("3", "a", rating=1), event("3", "b", rating=1)
    )
    reel.configure("item_knn", shrink=0)
    reel.refresh()
    assert reel.similar("a")[0]["score"] == pytest.approx(0.5**0.5)
    assert reel.recommend("2")[0]["score"] == pytest.approx(1.5 * 0.5**0.5)


def test_only_the_newest_views_of_a_heavy_box_form_pairs(reel, engine):
    reel.record(*(event("hotel", f"i{n}", 1_700_000_000 + n) for n in range(5000)))
    reel.refresh()
    paired = "reel_core.neighbours JOIN reel_core.items USING (item_key)"
    assert set(reel.value(f"SELECT array_agg(item_id) FROM {paired}")) == {
        f"i{n}" for n in range(4500, 5000)
    }
    assert reel.recommend("hotel") == []


@pytest.mark.parametrize("histories", [{}, {"u": "a"}, {"u": "a b"}, {"u": "a", "v": "b"}])
def test_next_to_no_data_is_a_normal_state(reel, engine, histories):
    reel.record(*views(histories))
    reel.refresh()
    assert ids(reel.recommend("new")) == sorted(" ".join(histories.values()).split())


def model_tables(reel):
    return [
        reel.rows(f"""
            SELECT t.{key}, array_agg((k, s) ORDER BY s DESC, k)::text AS entries
            FROM (SELECT * FROM {table}) t JOIN reel_core.models ON serving_version = version,
                unnest(item_keys, scores) AS entry (k, s)
            GROUP BY 1 ORDER BY 1""")
        for table, key in [
            ("reel_core.neighbours", "item_key"),
            ("reel_core.votes", "item_key"),
            ("reel_core.similar_lists", "item_key"),
            (STORED_LISTS, "user_id"),
        ]
    ]


@pytest.mark.parametrize(("users", "items"), [(1200, 60), (250, 900)], ids=["dense", "sparse"])
def test_small_blocks_give_the_tables_of_the_sql_path(reel, fast_path, users, items):
    record(reel, random_ratings(11, users, items))
    reel.configure("item_knn", k=5, beta=0.3)
    reel.configure("operator", memory_mb=1, threads=3, list_length=5)
    reel.refresh()
    assert not any("memory_mb" in notice for notice in reel.notices)
    in_blocks = model_tables(reel)
    reel.configure("operator", fast_path=False)
    reel.refresh()
    assert model_tables(reel) == in_blocks


def test_long_lists_with_many_ties_are_those_of_the_sql_path(reel, fast_path):
    chance = random.Random(3)
    titles = [f"i{n}" for n in range(450)]
    reel.record(*views({f"u{n}": " ".join(chance.sample(titles, 60)) for n in range(80)}))
    reel.configure("item_knn", k=300)
    reel.configure("operator", list_length=200)
    reel.refresh("item_knn")
    compiled = model_tables(reel)
    assert reel.value("SELECT max(cardinality(item_keys)) FROM reel_core.neighbours") == 300
    reel.configure("operator", fast_path=False)
    reel.refresh("item_knn")
    assert model_tables(reel) == compiled


@pytest.mark.one_node
def test_a_build_beyond_the_memory_budget_runs_in_sql(reel, fast_path):
    reel.record(*(event("u", f"i{n}") for n in range(400)))
    reel.configure("operator", memory_mb=1)
    reel.refresh()
    assert reel.value("SELECT engine FROM reel.models WHERE model = 'item_knn'") == "sql"
    assert any("memory_mb" in notice for notice in reel.notices)


def test_health_names_a_missing_package_and_builds_go_on_in_sql(reel, superuser, fast_path):
    superuser.execute("DO $$import sys; sys.modules['numba'] = None$$ LANGUAGE plpython3u")
    assert superuser.health("fast path")["status"] == "warning"
    assert "python3-numba" in superuser.health("fast path")["detail"]
    record(reel, random_ratings(1))
    superuser.refresh("item_knn")
    assert reel.value("SELECT engine FROM reel.models WHERE model = 'item_knn'") != "plpython"
    assert reel.health("fast path")["status"] == "ok"
