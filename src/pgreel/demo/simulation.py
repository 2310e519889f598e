"""Households with a few tastes each, who watch, zap and sometimes say what they think."""

import json
import random
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from pgreel.demo.catalogue import GENRES, Title, invent_titles

SEED = 2009
HOUSEHOLDS = 2000
DAYS = 90


def write_files(folder: Path) -> tuple[Path, Path]:
    """The items and the events, as JSON Lines. The viewing ends yesterday."""
    chance = random.Random(SEED)
    titles = list(invent_titles(chance))
    today = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    items = (record for title in titles for record in (title.record, *title.episodes))
    events = (
        {"user_id": f"household-{number:04}"} | event
        for number in range(1, HOUSEHOLDS + 1)
        for event in _household_events(titles, today, chance)
    )
    return (
        _write(folder / "simulated-items.jsonl", items),
        _write(folder / "simulated-events.jsonl", events),
    )


def _household_events(
    titles: list[Title], today: datetime, chance: random.Random
) -> Iterator[dict[str, Any]]:
    tastes = chance.sample(GENRES, chance.choice([1, 2, 2, 3]))
    weights = [title.appeal * (25 if title.genre in tastes else 1) for title in titles]
    for title in chance.choices(titles, weights, k=2 + int(chance.expovariate(1 / 12))):
        liked = title.genre in tastes
        start = today - timedelta(days=chance.randint(1, DAYS), hours=-title.genre.usual_hour)
        watched = title.episodes[: chance.randint(1, len(title.episodes))] if title.episodes else []
        for days_before, item in enumerate(reversed(watched or [title.record])):
            share = chance.uniform(0.6, 1) if liked else chance.uniform(0, 0.1)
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
