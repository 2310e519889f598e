"""Whole third-party data sets. docs/figures.md names them and their makers."""

import csv
import gzip
import math
from collections import Counter, defaultdict
from datetime import datetime

import psycopg
import pytest
from support.reel import ids

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("fast_path")]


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
    assert ndcg_at_10(reel, data / "tv-shows/test.csv.gz", "auto") >= 0.081
    reel.work()
    assert ndcg_at_10(reel, data / "tv-shows/test.csv.gz", "auto") >= 0.087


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


def test_cable_tvs_next_play_is_often_on_the_home_screen(reel, data):
    """The last fifth of the plays, in order of time, with a refresh each week."""
    reel.configure("operator", timezone="Asia/Shanghai", worker=False)
    reel.load("items", data / "cable-tv/items.csv.gz")
    with gzip.open(data / "cable-tv/plays.csv.gz", "rt") as file:
        plays = sorted(csv.DictReader(file), key=lambda play: play["at"])
    series = {
        row["item_id"]: row["series_id"] or row["item_id"] for row in reel.rows("TABLE reel.items")
    }
    start, week, tally = len(plays) * 4 // 5, None, Counter()
    for first in range(0, start, 5000):
        reel.record(*plays[first : min(start, first + 5000)])
    known = {(play["user_id"], series[play["item_id"]]) for play in plays[:start]}
    for play in plays[start:]:
        user, item, at = play["user_id"], play["item_id"], play["at"] + "+08"
        if week != (week := datetime.fromisoformat(at).isocalendar().week):
            reel.refresh(at=at)
        tiles = reel.screen("home", user, 10, at)
        if (user, series[item]) in known:
            tally["known titles"] += 1
            tally.update(
                tile["source"]
                for tile in tiles
                if tile["item_id"] == item and tile["row_rank"] == 1
            )
            tally["its series"] += any(series[tile["item_id"]] == series[item] for tile in tiles)
        else:
            tally["new titles"] += 1
            tally["discovered"] += series[item] in ids(tiles)
            tally["discovery tiles"] += sum(t["row_name"] != "continue_watching" for t in tiles)
            tally["by popular"] += series[item] in ids(reel.recommend(user, 30, "popular", at))
        known.add((user, series[item]))
        reel.record(play)
        reel.update_profiles()
    print(dict(tally))
    assert tally["next_episode"] > 0.25 * tally["known titles"]
    assert tally["discovered"] > tally["by popular"]
