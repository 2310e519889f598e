"""Invented channels with a week's guide, today's clips, and the viewing of both."""

import random
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from pgreel.demo.catalogue import GENRES, Genre

DAYS_BEHIND, DAYS_AHEAD = 3, 4
FORMATS = ["Hour", "Stories", "Club", "Diaries", "Live", "Express"]


def _channel_id(genre: Genre) -> str:
    return genre.name.split()[0].lower() + "-tv"


def channels() -> list[dict[str, Any]]:
    return [
        {"channel_id": _channel_id(genre), "name": f"{genre.name} TV", "min_age": genre.min_age}
        for genre in GENRES
    ]


def invent_guide(today: datetime) -> Iterator[dict[str, Any]]:
    """Each channel has six daily series, whose episodes are repeated every six hours."""
    for place, genre in enumerate(GENRES):
        subjects = genre.endings.split(",")
        for day in range(-DAYS_BEHIND, DAYS_AHEAD):
            for hour in range(24):
                start = today + timedelta(days=day, hours=hour, minutes=10 * place)
                yield {
                    "channel_id": _channel_id(genre),
                    "starts_at": start.isoformat(),
                    "ends_at": (start + timedelta(minutes=60)).isoformat(),
                    "title": f"{subjects[hour % 6]} {FORMATS[hour % 6]}",
                    "genres": [genre.name],
                    "season": 1,
                    "episode": day + DAYS_BEHIND + 1,
                }


def watch_live(
    tastes: list[Genre], today: datetime, chance: random.Random
) -> Iterator[dict[str, Any]]:
    for day in chance.sample(range(1, DAYS_BEHIND + 1), chance.choice([0, 0, 1, 2])):
        start = today - timedelta(days=day, hours=-tastes[0].usual_hour)
        yield {
            "type": "live",
            "channel_id": _channel_id(tastes[0]),
            "at": start.isoformat(),
            "seconds": chance.choice([30, 3400, 3600, 5400]),
        }


def invent_clips(now: datetime) -> Iterator[dict[str, Any]]:
    for genre in GENRES:
        for age, subject in enumerate(genre.endings.split(",")):
            yield {
                "item_id": f"clip-{subject.lower()}",
                "kind": "clip",
                "title": f"{subject} in two minutes",
                "genres": [genre.name],
                "min_age": genre.min_age,
                "runtime_minutes": 2,
                "available_from": (now - timedelta(hours=6 + age)).isoformat(),
            }


def watch_clips(
    clips: list[dict[str, Any]], tastes: list[Genre], now: datetime, chance: random.Random
) -> Iterator[dict[str, Any]]:
    liked = [clip for clip in clips if clip["genres"] == [tastes[0].name]]
    for clip in chance.sample(liked, chance.choice([0, 0, 0, 1, 2])):
        at = now - timedelta(minutes=chance.randint(1, 300))
        yield {"item_id": clip["item_id"], "at": at.isoformat(), "seconds": 120}
