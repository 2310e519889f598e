import hashlib
import json
import math
from collections import Counter

import numpy as np
import psycopg
import pytest
from support import oracle
from support.reel import event, pgreel
from support.samples import START, profile, random_ratings, record, tribes

CUT, LATER = "2025-03-02T00:00Z", "2025-03-05T20:00Z"


class Popular:
    def __init__(self, ratings):
        counts = Counter(item for (_, item), rating in ratings.items() if rating >= 3)
        self.chart = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))

    def recommend(self, history):
        return [pair for pair in self.chart if pair[0] not in history]


def fold_of(user):
    return int.from_bytes(hashlib.sha256(user.encode()).digest()[:6]) * 10 >> 48


def paper_recalls(ratings, make_model):
    chart = Popular(ratings).chart
    before = np.cumsum([0] + [count for _, count in chart])
    top_10 = {item for item, _ in chart[:10]}
    head = {item for place, (item, _) in enumerate(chart) if 2 * before[place] < before[-1]}
    models = [
        make_model({k: r for k, r in ratings.items() if fold_of(k[0]) != f}) for f in range(10)
    ]
    tests = []
    for (user, item), rating in ratings.items():
        if rating >= 3:
            rest = {other: r for other, r in profile(ratings, user).items() if other != item}
            tests.append((item, item in dict(models[fold_of(user)].recommend(rest)[:5])))
    return [np.mean([hit for item, hit in tests if item not in out]) for out in ((), top_10, head)]


@pytest.mark.parametrize(
    ("model", "label", "make_model"),
    [
        ("popular", "popular", Popular),
        ("item_knn", "item_knn k=10", lambda ratings: oracle.ItemKnn(ratings, k=10)),
        ("svd", "svd factors=5", lambda ratings: oracle.Svd(ratings, 5)),
    ],
)
def test_the_papers_protocol_equals_the_oracle(reel, engine, model, label, make_model):
    ratings = random_ratings(7, users=60)
    record(reel, ratings)
    reel.record(event("u1", "i39", LATER), event("late", "i1", LATER))
    reel.execute("CALL reel.evaluate('paper', %s, at => %s)", [[model], CUT])
    reel.work()
    query = """SELECT recall, recall_not_top_10, recall_long_tail
               FROM reel.paper_results WHERE label = %s"""
    assert reel.execute(query, [label]).fetchone() == pytest.approx(
        paper_recalls(ratings, make_model)
    )


def test_a_split_equals_the_oracle_and_nothing_after_the_cut_leaks(reel, engine):
    past, future = random_ratings(8), random_ratings(9, users=60, items=45)
    record(reel, past)
    reel.record(*(event(user, item, LATER, rating=r) for (user, item), r in future.items()))
    reel.execute("CALL reel.evaluate('split', '{item_knn}', cut => %s, n => 4)", [CUT])

    model, viewers = oracle.ItemKnn(past), dict(Popular(past).chart)
    users = {user for user, _ in past}
    gains = [1 / math.log2(rank + 2) for rank in range(4)]
    measures, shown = {"recall": [], "precision": [], "ndcg": [], "novelty": []}, set()
    for user in users:
        liked = {i for i, r in profile(future, user).items() if r >= 3 and (user, i) not in past}
        if not liked:
            continue
        listed = [item for item, _ in model.recommend(profile(past, user))[:4]]
        hits = [gain for gain, item in zip(gains, listed, strict=False) if item in liked]
        shown.update(listed)
        measures["recall"].append(len(hits) / len(liked))
        measures["precision"].append(len(hits) / 4)
        measures["ndcg"].append(sum(hits) / sum(gains[: len(liked)]))
        if listed:
            measures["novelty"].append(
                np.mean([-math.log2(viewers[i] / len(users)) for i in listed])
            )
    (result,) = reel.rows("SELECT * FROM reel.split_results WHERE label = 'item_knn'")
    assert result["test_users"] == len(measures["ndcg"])
    assert result["coverage"] == pytest.approx(len(shown) / len(viewers))
    for name, values in measures.items():
        margin = 1.96 * np.std(values, ddof=1) / math.sqrt(len(values))
        assert (result[name], result[f"{name}_margin"]) == pytest.approx((np.mean(values), margin))


def test_auto_is_tuned_before_the_cut_and_serving_is_not_disturbed(reel):
    tribes(reel, 1)
    reel.refresh()
    serving = "SELECT * FROM reel.models, reel.auto ORDER BY model"
    before = reel.rows(serving), reel.recommend("u1"), reel.count("reel_core.top_lists")
    cut = START + 50 * 86_400
    output = pgreel("evaluate", "--model", "auto", "--cut", cut, "--json", "--db", reel.url).stdout
    (result,) = json.loads(output)
    assert (result["model"], result["ndcg"] > 0.1) == ("auto", True)
    nested = f"reel.split_results WHERE for_tuning AND study_id > {result['study_id']}"
    assert reel.count(nested) == reel.count(f"{nested} AND as_of = to_timestamp({cut})") > 0
    assert (reel.rows(serving), reel.recommend("u1"), reel.count("reel_core.top_lists")) == before


def test_later_opinions_change_nothing_in_the_tuning_before_the_cut(reel):
    tribes(reel, 2)
    query = """SELECT cut, label, ndcg FROM reel.split_results
               WHERE study_id = (SELECT max(study_id) FROM reel.split_results) ORDER BY label"""
    results = []
    for _ in range(2):
        reel.execute("CALL reel.evaluate(models => '{auto}', cut => '2025-02-20Z')")
        results.append(reel.rows(query))
        reel.record(
            *(event(u, i, "2025-02-27T00:00Z", type="like") for u, i in list(reel.ratings())[::2])
        )
    assert results[0] == [row | {"ndcg": pytest.approx(row["ndcg"])} for row in results[1]] != []


def test_undated_history_is_split_at_random_the_same_way_each_time(reel, tmp_path):
    rows = "".join(f"{user},{item}\n" for user, item in random_ratings(1, users=500))
    (tmp_path / "views.csv").write_text("user_id,item_id\n" + rows)
    reel.load("events", tmp_path / "views.csv")
    for _ in range(2):
        reel.execute("CALL reel.evaluate(models => '{auto, popular, trending}')")
    results = """SELECT model, cut, round(ndcg::numeric, 12) FROM reel.split_results
                 WHERE NOT for_tuning ORDER BY 1"""
    auto, auto_again, popular, popular_again = reel.execute(results).fetchall()
    assert (auto, popular, popular[1]) == (auto_again, popular_again, None)
    assert "needs 100" not in "".join(reel.notices)


def test_an_evaluation_and_a_refresh_do_not_wait_for_each_other(reel):
    record(reel, random_ratings(1))
    request = "reel_core.evaluation_request('paper', '{popular}', now(), NULL, NULL, NULL)"
    with reel.another() as analyst:
        run_id = analyst.value(f"SELECT reel_core.start_run({request}, false, NULL)")
        for _ in range(6):
            analyst.execute("SELECT reel_core.take_step(%s::integer)", [run_id])
        reel.refresh()
        analyst.execute("CALL reel_core.take_steps(%s::integer)", [run_id])
    assert reel.version("auto")
    assert reel.value("SELECT recall FROM reel.paper_results") == pytest.approx(
        paper_recalls(random_ratings(1), Popular)[0]
    )


def test_the_command_prints_the_papers_table(reel):
    record(reel, random_ratings(1))
    output = pgreel(
        "evaluate", "--protocol", "paper", "--model", "popular", "--db", reel.url
    ).stdout
    assert "long tail" in output
    assert f"{paper_recalls(random_ratings(1), Popular)[0]:.1%}" in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("'best'", "known: split, paper"),
        ("'paper', '{auto}'", "cannot test auto"),
        ("cut => '2999-01-01Z'", "before at"),
        ("models => '{knn}'", "unknown model"),
        ("n => 0", "from 1 to 200"),
        ("", "nothing to test"),
    ],
)
def test_an_evaluation_that_cannot_work_says_why(reel, arguments, message):
    with pytest.raises(psycopg.Error, match=message):
        reel.execute(f"CALL reel.evaluate({arguments})")
