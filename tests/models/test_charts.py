import pytest
from support.reel import event, views


def scores(reel, model):
    rows = reel.recommend("new", 10, model)
    return [(row["item_id"], row["source"], pytest.approx(row["score"])) for row in rows]


def test_popular_counts_positive_ratings(reel):
    reel.record(
        *views({"1": "b a c", "2": "c"}), event("3", "b", rating=2), event("3", "d", rating=1)
    )
    reel.refresh("popular")
    assert scores(reel, "popular") == [
        ("c", "popular", 2),
        ("a", "popular", 1),
        ("b", "popular", 1),
        ("d", "catalogue", 0),
    ]


def test_trending_halves_a_rating_with_each_half_life(reel, tmp_path):
    reel.record(
        *views({"1": "old", "2": "old", "3": "old"}, "2025-01-01T00:00Z"),
        *views({"1": "new"}, "2025-01-05T00:00Z"),
        *views({"2": "new"}, "2025-01-04T00:00Z"),
        *views({"1": "ancient"}, "1990-01-01T00:00Z"),
    )
    (tmp_path / "undated.csv").write_text("user_id,item_id\n1,undated\n2,undated\n")
    reel.load("events", tmp_path / "undated.csv")
    reel.configure("trending", half_life="2 days")
    reel.refresh("trending")
    assert scores(reel, "trending") == [
        ("new", "trending", 1 + 0.5**0.5),
        ("old", "trending", 0.75),
        ("undated", "popular", 2),
        ("ancient", "popular", 1),
    ]
