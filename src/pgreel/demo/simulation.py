"""Households with a few tastes each, who watch, zap and sometimes say what they think."""

import json
import random
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import chain
from pathlib import Path
from typing import Any

from pgreel.batch.loaders.options import Kind
from pgreel.demo import broadcasts
from pgreel.demo.catalogue import GENRES, Genre, Title, invent_titles

SEED = 2009
HOUSEHOLDS = 2000
DAYS = 238
LAUNCHED_DAYS_AGO, PLANTED_LIFT = 56, 0.15
DAY_WEIGHTS = [1 + PLANTED_LIFT * (day <= LAUNCHED_DAYS_AGO) for day in range(1, DAYS + 1)]


def write_files(folder: Path) -> dict[Kind, Path]:
    """The items, the guide and the events, as JSON Lines."""
    chance = random.Random(SEED)
    titles = list(invent_titles(chance))
    now = datetime.now(UTC).replace(microsecond=0)
    today = now.replace(hour=0, minute=0, second=0)
    items = [record for title in titles for record in (title.record, *title.episodes)]
    for record in chance.sample([title.record for title in titles[::-7]], 12):
        record["available_from"] = (today - timedelta(days=chance.randint(1, 20))).isoformat()
    clips = list(broadcasts.invent_clips(now))
    events = (
        {"user_id": f"household-{number:04}"} | event
        for number in range(1, HOUSEHOLDS + 1)
        for tastes in [chance.sample(GENRES, chance.choice([1, 2, 2, 3]))]
        for event in chain(
            _on_demand(titles, tastes, today, chance),
            broadcasts.watch_live(tastes, today, chance),
            broadcasts.watch_clips(clips, tastes, now, chance),
        )
    )
    return {
        Kind.ITEMS: _write(folder / "simulated-items.jsonl", items + clips),
        Kind.GUIDE: _write(folder / "simulated-guide.jsonl", broadcasts.invent_guide(today)),
        Kind.EVENTS: _write(folder / "simulated-events.jsonl", events),
    }


def _on_demand(
    titles: list[Title], tastes: list[Genre], today: datetime, chance: random.Random
) -> Iterator[dict[str, Any]]:
    weights = [title.appeal * (25 if title.genre in tastes else 1) for title in titles]
    for title in chance.choices(titles, weights, k=2 + int(chance.expovariate(1 / 12))):
        liked = title.genre in tastes
        (days_ago,) = chance.choices(range(1, DAYS + 1), DAY_WEIGHTS)
        start = today - timedelta(days=days_ago, hours=-title.genre.usual_hour)
        watched = title.episodes[: chance.randint(1, len(title.episodes))] if title.episodes else []
        for days_before, item in enumerate(reversed(watched or [title.record])):
            share = min(1, chance.uniform(0.6, 2)) if liked else chance.uniform(0, 0.1)
            at = start - timedelta(days=days_before, minutes=-chance.randint(0, 59))
            seconds = round(item["runtime_minutes"] * 60 * share)
            yield {"item_id": item["item_id"], "at": at.isoformat(), "seconds": seconds}
        if chance.random() < 0.1:
            opinion = "like" if liked else "dislike"
            yield {"item_id": title.record["item_id"], "at": start.isoformat(), "type": opinion}


def _write(path: Path, records: Iterable[dict[str, Any]]) -> Path:
    with path.open("w") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
    return path
