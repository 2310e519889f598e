"""Loading guides, and serving screens, for a simulated operator."""

import json
import random
import resource
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from bench.harness import (
    PrivateMemory,
    configure,
    percentiles,
    scratch_database,
    simulated_content,
    timed,
    upsert_items,
)
from pgreel.batch.driver import drive
from pgreel.batch.loaders.load import load_file
from pgreel.batch.loaders.options import Kind, LoadOptions
from pgreel.database import Connection, fetch_value, open_connection

DAYS, DAYS_BEHIND = 14, 7
START = datetime.now(UTC).replace(hour=0, minute=0, second=0) - timedelta(days=DAYS_BEHIND)
EVENING = START + timedelta(days=DAYS_BEHIND, hours=20, minutes=10)
FILMS, SERIES, EPISODES, HOUSEHOLDS = 4000, 200, 20, 3000
REQUESTS = {
    "recommend": "SELECT * FROM reel.recommend(%s, 10, at => %s)",
    "whats_on, now": "SELECT * FROM reel.whats_on(%s, 10, %s)",
    "whats_on, tonight": """SELECT * FROM reel.whats_on(%s, 10, %s, '{"window": "tonight"}')""",
    "home": "SELECT * FROM reel.home(%s, 10, %s)",
}


def write_guide(path: Path, channels: int) -> None:
    """Each channel has 25 series; a tenth of its airings are one-offs."""
    with path.open("w") as file:
        file.write("<tv>\n")
        for channel in range(channels):
            chance, start = random.Random(channel), START
            while start < START + timedelta(days=DAYS):
                stop = start + timedelta(minutes=chance.choice([30, 30, 60, 60, 90]))
                title = f"Show {channel}-{start.hour}"
                number = f'<episode-num system="xmltv_ns">0.{start.day}.</episode-num>'
                if chance.random() < 0.1:
                    title, number = f"Film {channel}-{start:%d%H%M}", ""
                genre, actor, synopsis = simulated_content(title)
                file.write(
                    f'<programme channel="c{channel}" start="{start:%Y%m%d%H%M%S} +0000" '
                    f'stop="{stop:%Y%m%d%H%M%S} +0000"><title>{title}</title>'
                    f"<desc>{synopsis}</desc><credits><actor>{actor}</actor></credits>"
                    f"<category>{genre}</category>{number}</programme>\n"
                )
                start = stop
        file.write("</tv>\n")


def load_guide(connection: Connection, channels: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        write_guide(path := Path(folder) / "guide.xml", channels)
        return timed(load_file, connection, path, LoadOptions(Kind.GUIDE))


def guide(channels: int = 200) -> None:
    """Time and peak memory for 14 days of XMLTV, and for ten times the channels."""
    for count in channels, 10 * channels:
        with scratch_database() as url, open_connection(url) as connection:
            peak = PrivateMemory(connection.info.backend_pid)
            seconds = load_guide(connection, count)
            airings = fetch_value(connection, "SELECT count(*) FROM reel.airings")
            client = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(
                f"{count} channels, {airings:,} airings: {seconds:.1f} s; "
                f"{client:.0f} MB in pgreel, {peak.stop():.0f} MB in its backend",
                flush=True,
            )


def _catalogue() -> Iterator[dict[str, Any]]:
    for title in range(FILMS + SERIES):
        genre, actor, synopsis = simulated_content(str(title))
        yield (
            {"item_id": title, "genres": [genre], "actors": [actor], "synopsis": synopsis}
            | ({"kind": "series"} if title < SERIES else {"runtime_minutes": 100})
            | {"available_from": (EVENING - timedelta(days=1 + title % 300)).isoformat()}
        )
        for number in range(EPISODES if title < SERIES else 0):
            episode = {"kind": "episode", "series_id": title, "episode": number}
            yield episode | {"item_id": f"{title}-{number}", "runtime_minutes": 45}


def _viewing(household: int, channels: int) -> Iterator[dict[str, Any]]:
    """25 films, 3 series of 5 episodes, and 14 stays on 4 channels."""
    chance = random.Random(household)

    def some_evening() -> float:
        return (
            START + timedelta(days=chance.randrange(7), hours=chance.uniform(16, 23))
        ).timestamp()

    for _ in range(25):
        film = SERIES + int(FILMS * chance.random() ** 3)
        yield {"item_id": film, "at": some_evening(), "seconds": chance.choice([6000] * 9 + [2000])}
    for series in chance.sample(range(SERIES), 3):
        for number, at in enumerate(sorted(some_evening() for _ in range(5))):
            yield {"item_id": f"{series}-{number}", "at": at, "seconds": 2700}
    for channel in chance.choices(chance.sample(range(channels), 4), k=14):
        yield {"type": "live", "channel_id": f"c{channel}", "at": some_evening(), "seconds": 3000}


def prepare(connection: Connection, channels: int) -> None:
    upsert_items(connection, list(_catalogue()))
    load_guide(connection, channels)
    for first in range(0, HOUSEHOLDS, 100):
        events = [
            e | {"user_id": h} for h in range(first, first + 100) for e in _viewing(h, channels)
        ]
        connection.execute("SELECT reel.record_events(%s)", [json.dumps(events)])
    configure(connection, "operator", worker=False)  # its tuning would only take time
    request = "('refresh', '{auto, lsa}', now(), '{}')"
    drive(connection, fetch_value(connection, f"SELECT reel_core.start_run({request}, true, NULL)"))
    connection.execute("VACUUM ANALYZE")


def compare(connection: Connection) -> None:
    times = defaultdict(list)
    for household in range(500):
        for label, query in REQUESTS.items():
            times[label].append(timed(connection.execute, query, [str(household), EVENING]))
    for label, seconds in times.items():
        ratio = statistics.median(seconds) / statistics.median(times["recommend"])
        print(f"{label}: {percentiles(seconds)}; {ratio:.1f} times recommend")


def screens(channels: int = 200) -> None:
    """whats_on and home beside recommend, with 14 days of guide."""
    with scratch_database() as url, open_connection(url) as connection:
        prepare(connection, channels)
        compare(connection)
