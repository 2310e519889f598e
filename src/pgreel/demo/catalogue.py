"""Invented titles, by genre."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any


@dataclass(frozen=True)
class Genre:
    name: str
    min_age: int
    usual_hour: int
    openings: str
    endings: str


GENRES = [
    Genre(
        "Animation",
        0,
        15,
        "Little,Bouncy,Sleepy,Captain,Tiny,Brave",
        "Otter,Robot,Dragon,Puffin,Comet,Badger",
    ),
    Genre(
        "Comedy",
        7,
        20,
        "Awkward,Accidental,Second,Borrowed,Unlucky,Perfect",
        "Wedding,Uncle,Holiday,Landlord,Reunion,Picnic",
    ),
    Genre(
        "Thriller",
        16,
        21,
        "Silent,Midnight,Cold,Final,Hidden,Broken",
        "Witness,Signal,Harbour,Alibi,Ledger,Verdict",
    ),
    Genre(
        "Science fiction",
        12,
        20,
        "Outer,Quantum,Orbital,Distant,Frozen,Solar",
        "Colony,Drift,Beacon,Frontier,Engine,Archive",
    ),
    Genre(
        "Romance",
        12,
        19,
        "Summer,Last,Secret,Golden,Autumn,Unsent",
        "Letters,Waltz,Promise,Postcard,Vineyard,Serenade",
    ),
    Genre(
        "Documentary",
        0,
        9,
        "Wild,Ancient,Deep,Vanishing,Living,Unseen",
        "Rivers,Oceans,Glaciers,Forests,Deserts,Islands",
    ),
]
SERIES_PER_GENRE = 6
EPISODES = 6


@dataclass(frozen=True)
class Title:
    genre: Genre
    appeal: float
    record: dict[str, Any]
    episodes: list[dict[str, Any]]


def invent_titles(chance: random.Random) -> Iterator[Title]:
    for genre in GENRES:
        names = list(map(" ".join, product(genre.openings.split(","), genre.endings.split(","))))
        chance.shuffle(names)
        for place, name in enumerate(names):
            item_id = name.lower().replace(" ", "-")
            record: dict[str, Any] = {
                "item_id": item_id,
                "title": name,
                "genres": [genre.name],
                "min_age": genre.min_age,
                "year": chance.randint(1995, 2025),
            }
            episodes = []
            if place % (len(names) // SERIES_PER_GENRE) == 1:
                record["kind"] = "series"
                episodes = [_episode(item_id, name, number) for number in range(1, EPISODES + 1)]
            else:
                record["runtime_minutes"] = chance.randint(80, 130)
            yield Title(genre, 1 / (place + 3), record, episodes)


def _episode(series_id: str, name: str, number: int) -> dict[str, Any]:
    return {
        "item_id": f"{series_id}-{number}",
        "kind": "episode",
        "title": f"{name}, episode {number}",
        "series_id": series_id,
        "season": 1,
        "episode": number,
        "runtime_minutes": 45,
    }
