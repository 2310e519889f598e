"""Costs that must not grow with a household's history, or with the catalogue."""

import json
import statistics
import time
from collections.abc import Iterator
from typing import Any

from bench.harness import configure, scratch_database, simulated_content, timed, upsert_items
from pgreel.database import Connection, open_connection

BEAT, BEATS_IN_EPISODE = 10, 250
TITLES = 50_000
LONG_AGO = "2001-01-01T00:00Z"
NARROW: list[dict[str, Any]] = [
    {"genres": ["None"]}, {"kinds": ["clip"]}, {"max_age": 6}, {"genres": ["Rare"]},
    {"genres": ["Genre 3"]}, {"genres": ["Gone"]},
]  # fmt: skip


def record(connection: Connection, events: list[dict[str, Any]]) -> None:
    for start in range(0, len(events), 10_000):
        batch = json.dumps(events[start : start + 10_000])
        connection.execute("SELECT reel.record_events(%s)", [batch])


def beats(box: str, count: int, episodes: int, per_playback: int) -> Iterator[dict[str, Any]]:
    """A box that goes through a series, and starts again at its end."""
    began = time.time() - BEAT * count
    for number in range(count):
        playback, place = divmod(number, per_playback)
        yield {
            "user_id": box,
            "item_id": f"{episodes}-{playback % episodes}",
            "playback_id": playback,
            "at": began + BEAT * number,
            "seconds": BEAT * (place + 1),
            "position": BEAT * (place % BEATS_IN_EPISODE + 1),
        }


def add_series(connection: Connection, episodes: int) -> None:
    episode = {"kind": "episode", "series_id": episodes, "runtime_minutes": 42}
    items = [episode | {"item_id": f"{episodes}-{n}", "episode": n + 1} for n in range(episodes)]
    upsert_items(connection, [{"item_id": episodes, "kind": "series"}, *items])


def add_viewing(connection: Connection, films: int, households: int) -> None:
    now = time.time()
    views = [
        {"user_id": n % households, "item_id": f"f{film}", "at": now - 5 * n}
        for n in range(20 * households)
        for film in [n % films if n % 3 else int(films * (n * 0.618 % 1) ** 4)]
    ]
    record(connection, views)
    configure(connection, "operator", worker=False)
    connection.execute("CALL reel.refresh()")
    connection.execute("VACUUM ANALYZE")


def heartbeats() -> None:
    """One heartbeat, its tick and a home screen, after a short history and after long ones."""
    with scratch_database() as url, open_connection(url) as connection:
        upsert_items(connection, [{"item_id": f"f{n}"} for n in range(1000)])
        for episodes in 1, 10, 2000:
            add_series(connection, episodes)
        add_viewing(connection, 1000, 500)

        def one_round(beat: dict[str, Any]) -> None:
            record(connection, [beat])
            connection.execute("CALL reel.tick()")
            connection.execute("SELECT * FROM reel.home(%s, 10)", [beat["user_id"]])

        least = None
        for history, episodes, per_playback in [
            (500, 10, 250), (50_000, 10, 250), (50_000, 1, 60_000), (500, 2000, 250),
            (50_000, 2000, 25),
        ]:  # fmt: skip
            events = list(beats(f"box {history} {episodes}", history + 100, episodes, per_playback))
            record(connection, events[:history])
            times = [timed(one_round, beat) for beat in events[history:]]
            least = least or statistics.median(times)
            print(
                f"{history:,} events in {episodes:,} episodes, {per_playback:,} a playback: "
                f"{statistics.median(times) * 1000:.1f} ms, {statistics.median(times) / least:.1f} "
                f"times the first; the slowest {max(times) * 1000:.0f} ms",
                flush=True,
            )

        boxes = [list(beats(f"b{n}", 310, 10, 250)) for n in range(500)]
        record(connection, [beat for box in boxes for beat in box[:300]])

        def all_boxes(number: int) -> None:
            for box in boxes:
                record(connection, [box[number]])
            # The ticks' spare time goes to storing lists again, which no box has to wait for.
            connection.execute("SELECT reel_core.update_profiles(NULL)")

        connection.execute("CALL reel.tick()")
        connection.execute("SET synchronous_commit = off")  # to count the core, not the disk
        seconds = statistics.median(timed(all_boxes, number) for number in range(300, 310))
        print(f"one core records and rates {len(boxes) * BEAT / seconds:,.0f} boxes' heartbeats")


def filters() -> None:
    """Lists that hardly any of 50,000 titles may be in, beside the plain one."""
    with scratch_database() as url, open_connection(url) as connection:
        films = [
            {"item_id": f"f{n}", "min_age": 12, "genres": [simulated_content(str(n))[0]]}
            for n in range(TITLES)
        ]
        expired = [film | {"genres": ["Gone"], "available_until": LONG_AGO} for film in films[::50]]
        rare = [film | {"genres": ["Rare"]} for film in films[1::2500]]
        upsert_items(connection, films + expired + rare)
        add_viewing(connection, TITLES, 4000)

        def median(context: dict[str, Any], model: str) -> float:
            query = "SELECT * FROM reel.recommend(%s, 10, %s, context => %s)"
            return statistics.median(
                timed(connection.execute, query, [str(user), model, json.dumps(context)])
                for user in range(100)
            )

        for model in "auto", "item_knn":
            plain = median({}, model)
            times = {json.dumps(context): median(context, model) for context in NARROW}
            with connection.transaction(force_rollback=True):
                connection.execute("""SELECT reel.add_rule('{"action": "pin", "genre": "Gone"}')""")
                times["a pin of 1,000 expired titles"] = median({}, model)
            print(f"{model}: {plain * 1000:.2f} ms")
            for name, seconds in times.items():
                print(f"  {name}: {seconds * 1000:.2f} ms, {seconds / plain:.1f} times", flush=True)
