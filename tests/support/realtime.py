"""The realtime model from nothing, in plain Python. Times are Unix seconds."""

import math
from collections import defaultdict
from fractions import Fraction

from support.reel import event

NOON = 1_740_830_400  # 2025-03-01T12:00Z
HOUR, DAY = 3600, 86_400


def clips(*names):
    return [{"item_id": name, "kind": "clip", "title": name.upper()} for name in names]


def watch(reel, histories, at=NOON):
    """Catalogues the clips of {"user": "clip clip ..."}, records the views and ticks."""
    reel.upsert(*clips(*{name for names in histories.values() for name in names.split()}))
    reel.record(*(event(u, i, at) for u, names in histories.items() for i in names.split()))
    reel.tick(at)


def cosines(reel, item, **context):
    rows = reel.similar(item, 1000, "realtime", **context)
    return {row["item_id"]: row["score"] for row in rows if row["source"] == "realtime"}


def seconds(lifetime, kind):
    lifetime = lifetime[kind] if isinstance(lifetime, dict) else lifetime
    return math.inf if lifetime is None else int(lifetime.split()[0]) * HOUR


def living_feedback(events, items, params, clock):
    """Each user's {item: time}, for plays without seconds, likes and dislikes at distinct times."""
    rated, born = defaultdict(dict), {}
    for e in sorted(events, key=lambda e: e["at"]):
        born.setdefault(e["item_id"], e["at"])
        opinion, _ = rated[e["user_id"]].get(e["item_id"], (None, None))
        rated[e["user_id"]][e["item_id"]] = e.get("type", opinion), e["at"]
    feedback = {}
    for user, titles in rated.items():
        last_seen, living = max(at for _, at in titles.values()), []
        for name, (opinion, at) in titles.items():
            kind = items.get(name, {}).get("kind")
            if kind in params["kinds"] and opinion != "dislike":
                start = items[name].get("available_from") or born[name]
                if clock < min(
                    at + seconds(params["feedback_lifetime"], kind),
                    start + seconds(params["item_lifetime"], kind),
                    last_seen + seconds(params["user_lifetime"], kind),
                ):
                    living.append((-at, name))
        feedback[user] = {name: -at for at, name in sorted(living)[: params["max_history"]]}
    return feedback


def expected_cosines(feedback, half_life):
    counts = defaultdict(lambda: defaultdict(Fraction))
    for views in feedback.values():
        for one, one_at in views.items():
            for other, other_at in views.items():
                age = (min(one_at, other_at) - NOON) / seconds(half_life, None)
                counts[one][other] += Fraction(2**age)
    return {
        i: {j: math.sqrt(c * c / row[i] / counts[j][j]) for j, c in row.items() if j != i}
        for i, row in counts.items()
    }


def stored_state(reel):
    return [
        reel.execute(f"SELECT t::text FROM reel_core.{table} t ORDER BY 1").fetchall()
        for table in ("feedback", "pairs", "live_items")
    ]


def rebuilt_state(reel):
    clock = reel.value("DELETE FROM reel_core.realtime_state RETURNING date_part('epoch', clock)")
    reel.tick(clock)
    return stored_state(reel)
