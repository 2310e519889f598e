import json
from collections import Counter

import numpy as np
import psycopg
import pytest
import scipy.stats
from support import samples
from support.guide import airing, hour, load, stay, titles
from support.reel import event, ids

HALVES = [{"name": "a", "share": 0.5}, {"name": "b", "share": 0.5}]


def start(reel, arms, name="x"):
    return reel.value("SELECT reel.start_experiment(%s, %s)", name, json.dumps(arms))


def arms_of(reel, count):
    query = "SELECT 'u' || n, reel.arm('u' || n) FROM generate_series(0, %s - 1) n"
    return dict(reel.execute(query, [count]).fetchall())


@pytest.fixture
def built(reel):
    samples.record(reel, samples.random_ratings(1))
    reel.refresh()
    return reel


def test_assignment_is_stable_follows_the_shares_and_is_new_for_each_experiment(built):
    assert start(built, [{"name": "a", "share": 0.6}, {"name": "b", "share": 0.1}]) == "running"
    first = arms_of(built, 3000)
    built.refresh()
    assert arms_of(built, 3000) == first
    assert Counter(first.values()) == pytest.approx({"a": 1800, "b": 300, None: 900}, abs=80)
    built.execute("SELECT reel.stop_experiment()")
    assert set(arms_of(built, 50).values()) == {None}
    start(built, HALVES, "y")
    second = arms_of(built, 3000)
    assert 110 < sum(second[user] == "a" for user in first if first[user] == "b") < 190


def test_arms_get_their_model_or_parameters_once_these_are_built(built):
    built.configure("item_knn", k=2)
    built.refresh()
    narrow = {f"u{n}": built.recommend(f"u{n}", model="item_knn") for n in range(30)}
    built.configure("item_knn", k=None)
    arms = [
        {"name": "k2", "share": 0.3, "model": "item_knn", "params": {"k": 2}},
        {"name": "svd", "share": 0.3, "model": "svd", "params": {"factors": 3}},
        {"name": "mix", "share": 0.4, "params": {"weights": {"popular": 1}}},
    ]
    assert start(built, arms) == "waiting"
    built.refresh()
    assert built.health("experiment")["status"] == "warning"
    built.work()
    built.build()
    assigned = arms_of(built, 30)
    assert set(assigned.values()) == {"k2", "svd", "mix"}
    for user, arm in assigned.items():
        if arm == "k2":
            assert built.recommend(user) == narrow[user]
        else:
            assert built.recommend(user)[0]["source"] == {"svd": "svd", "mix": "popular"}[arm]
    assert any(built.recommend(user, model="item_knn") != narrow[user] for user in narrow)
    built.execute("SELECT reel.stop_experiment()")
    built.refresh()
    assert built.count("reel_core.versions WHERE arm_id IS NOT NULL") == 0


def test_a_holdout_gets_nothing_personal_but_its_own_limits_and_places(built):
    load(built, airing("a", 19, 21, "Other"), airing("b", 10, 21, "Seen"), airing("b", 21, 22, "x"))
    load(built, airing("a", 20, 21, "First"), airing("b", 20, 21, "Seen"))
    built.record(stay("u1", "b", 10, 170), event("u1", "i39", hour(1), position=600))
    assert titles(built.screen("whats_on", "u1")) == ["Seen", "First"]
    start(built, [{"name": "h", "share": 0.999, "holdout": True}, {"name": "a", "share": 0.001}])
    built.execute("UPDATE reel.home_rows SET model = 'item_knn'")
    tiles = built.screen("home", "u1", 3)
    assert {tile["source"] for tile in tiles} == {"resume", "trending", "guide"}
    assert titles(built.screen("whats_on", "u1")) == ["First", "Seen"]
    assert not set(ids(built.recommend("u1", 40))) & {i for u, i in built.ratings() if u == "u1"}


@pytest.mark.parametrize(
    ("arm", "cause"),
    [
        ({"name": "b", "share": 0.6}, "together"),
        ({"name": "a", "share": 0.1}, "two arms"),
        ({"name": "b", "share": 0.1, "model": "magic"}, "unknown model"),
        ({"name": "b", "share": 0.1, "model": "svd", "params": {"factors": 0}}, "factors must"),
        ({"name": "b", "share": 0.1, "holdout": True, "model": "svd"}, "a holdout has no"),
        ("b", "JSON object"),
    ],
)
def test_a_bad_arm_is_refused(reel, arm, cause):
    with pytest.raises(psycopg.errors.InvalidParameterValue, match=cause):
        start(reel, [HALVES[0], arm])


def simulate(reel, households, seed):
    """Households differ widely in visits and appetite, so lists are far from independent."""
    chance = np.random.default_rng(seed)
    visits = 1 + chance.poisson(chance.gamma(1, 3, households))
    plays = chance.binomial(visits, chance.beta(1, 2, households))
    reel.execute(
        """INSERT INTO reel_core.impressions
           SELECT %(noon)s::timestamptz + n * interval '8 days', NULL, 1, 'u' || u - 1, n, 'r',
               ARRAY[(SELECT item_key FROM reel_core.items WHERE item_id = 'i0')],
               NULL, '{m}', '{1}'
           FROM unnest(%(visits)s::integer[]) WITH ORDINALITY h (visits, u),
               generate_series(1, visits) n""",
        {"noon": hour(24 * 10 + 12), "visits": visits.tolist()},
    )
    reel.record(
        *(
            event(f"u{u}", "i0", hour(24 * (18 + 8 * n) + 13))
            for u, p in enumerate(plays)
            for n in range(p)
        )
    )
    return visits, plays


def run(reel, name, arms=HALVES):
    """Lets an experiment cover the simulated log."""
    start(reel, arms, name)
    reel.execute("UPDATE reel_core.experiments SET started_at = %s", [hour(24 * 10)])
    reel.execute("""
        WITH users AS MATERIALIZED (SELECT DISTINCT user_id FROM reel_core.impressions),
        dealt AS MATERIALIZED (SELECT user_id, (reel_core.arm_of(user_id)).arm_id FROM users)
        UPDATE reel_core.impressions i SET arm_id = d.arm_id FROM dealt d
        WHERE d.user_id = i.user_id""")
    return reel.rows("SELECT * FROM reel.experiment_report(%s)", name)


def test_the_report_is_the_oracles(built):
    visits, plays = simulate(built, 400, 0)
    report = run(built, "x")
    in_b = np.array([arm == "b" for arm in arms_of(built, 400).values()])
    expected = scipy.stats.ttest_ind(
        plays[in_b], plays[~in_b], equal_var=False
    ).confidence_interval()
    assert (report[1]["difference_low"], report[1]["difference_high"]) == pytest.approx(
        expected, abs=3e-3
    )
    assert (report[1]["households"], report[1]["warning"]) == (in_b.sum(), None)
    resampled = np.random.default_rng(0).choice(np.flatnonzero(in_b), (5000, in_b.sum()))
    bootstrap = np.quantile(plays[resampled].sum(1) / visits[resampled].sum(1), [0.025, 0.975])
    assert report[3]["value"] == pytest.approx(plays[in_b].sum() / visits[in_b].sum())
    assert (report[3]["low"], report[3]["high"]) == pytest.approx(bootstrap, abs=5e-3)


def test_an_uneven_split_is_flagged(built):
    simulate(built, 600, 0)
    run(built, "x")
    built.execute("""DELETE FROM reel_core.impressions WHERE user_id < 'u3'
                     AND arm_id = (SELECT arm_id FROM reel_core.arms WHERE arm = 'b')""")
    assert "not split" in built.rows("SELECT * FROM reel.experiment_report()")[0]["warning"]


@pytest.mark.slow
def test_aa_experiments_raise_false_alarms_at_about_the_stated_rate(built):
    simulate(built, 500, 1)
    alarms = Counter()
    for number in range(400):
        for row in run(built, f"aa{number}"):
            if row["arm"] == "b":
                alarms[row["metric"]] += not row["difference_low"] < 0 < row["difference_high"]
        alarms["split"] += row["warning"] is not None
        built.execute("SELECT reel.stop_experiment()")
        built.execute("VACUUM reel_core.impressions")
    print(dict(alarms))
    assert 9 <= alarms["conversion"] <= 33 and 9 <= alarms["views per household"] <= 33
    assert alarms["split"] <= 3
