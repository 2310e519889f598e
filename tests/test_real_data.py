"""Whole third-party data sets. docs/figures.md names them and their makers."""

import csv
import gzip
import math
from collections import defaultdict

import psycopg
import pytest
from support.reel import ids

pytestmark = pytest.mark.slow


def ndcg_at_10(reel, test_file, model, at="now"):
    held_out = defaultdict(set)
    with gzip.open(test_file, "rt") as file:
        for row in csv.DictReader(file):
            held_out[row["user_id"]].add(row["item_id"])
    listed = reel.execute(
        """SELECT user_id, rank, item_id
           FROM unnest(%s::text[]) user_id, reel.recommend(user_id, 10, %s, %s)""",
        [list(held_out), model, at],
    )
    gain = [1 / math.log2(rank + 2) for rank in range(10)]
    ndcg = sum(
        gain[rank - 1] / sum(gain[: len(held_out[user])])
        for user, rank, item in listed
        if item in held_out[user]
    ) / len(held_out)
    print(f"NDCG@10 of {model} on {test_file.parent.name}: {ndcg:.4f}")
    print(reel.value("SELECT why FROM reel.auto"))
    return ndcg


def test_tv_shows_reaches_its_accuracy(reel, data):
    assert reel.load("events", data / "tv-shows/train.csv.gz").stored == 1_321_444
    reel.refresh("item_knn")
    assert ndcg_at_10(reel, data / "tv-shows/test.csv.gz", "item_knn") >= 0.074
    reel.refresh()
    assert ndcg_at_10(reel, data / "tv-shows/test.csv.gz", "auto") >= 0.074
    reel.work()
    assert ndcg_at_10(reel, data / "tv-shows/test.csv.gz", "auto") >= 0.086


def test_movietweetings_reaches_its_accuracy_without_and_with_the_worker(reel, data):
    folder, cut = data / "movietweetings", "2013-08-25T00:00Z"
    reel.load("events", folder / "train.csv.gz")
    reel.refresh(at=cut)
    assert ndcg_at_10(reel, folder / "test.csv.gz", "auto", cut) >= 0.140
    reel.work()
    assert ndcg_at_10(reel, folder / "test.csv.gz", "auto", cut) >= 0.140


def test_movielens_loads_as_published_and_gives_the_same_lists_when_attached(reel, hosted, data):
    folder = data / "movielens-small"
    assert reel.load("events", folder / "ratings.csv.gz").stored == 100_836
    hosted.execute("CREATE TABLE ratings (u int, m int, r numeric, t bigint)")
    with hosted.connection.cursor().copy("COPY ratings FROM STDIN (FORMAT csv, HEADER)") as copy:
        copy.write(gzip.decompress((folder / "ratings.csv.gz").read_bytes()))
    hosted.execute("""SELECT reel.attach(
        'ratings', '{"user_id": "u", "item_id": "m", "rating": "r", "at": "t"}')""")
    for database in reel, hosted:
        assert database.load("items", folder / "movies.csv.gz").stored == 9742
        database.refresh()
    for user in map(str, range(1, 611)):
        assert hosted.recommend(user, 10) == reel.recommend(user, 10)
    assert "Toy Story 2 (1999)" in [row["title"] for row in reel.similar("1", 20)]
    assert reel.load("items", folder / "items.csv.gz").refused == 0
    reel.build("lsa")
    assert [row["title"] for row in reel.similar("1", 2, "lsa")] == [
        "Toy Story 2 (1999)",
        "Toy Story 3 (2010)",
    ]


def test_movietweetings_needs_its_scale(reel, data):
    ratings = data / "movietweetings/ratings.dat.gz"
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="another scale"):
        reel.load("events", ratings)
    assert reel.load("events", ratings, rating_max=10).stored == 100_000
    assert reel.load("items", data / "movietweetings/movies.dat.gz").refused == 0
    reel.refresh()
    hobbit_2012, django_2012 = "0903624", "1853728"
    assert django_2012 in ids(reel.similar(hobbit_2012, 10))


def test_cable_tv_recommends_series_not_episodes(reel, data):
    assert (
        reel.load("events", data / "cable-tv/plays.csv.gz", timezone="Asia/Shanghai").refused == 0
    )
    assert reel.load("items", data / "cable-tv/items.csv.gz").refused == 0
    reel.refresh()
    kinds = reel.value("""
        SELECT array_agg(DISTINCT kind ORDER BY kind)
        FROM (SELECT DISTINCT user_id FROM reel.ratings) boxes, reel.recommend(user_id) r
        JOIN reel.items USING (item_id) WHERE r.source <> 'catalogue'""")
    assert kinds == ["movie", "series"]
