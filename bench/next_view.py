"""How often a list made just before a first view has that title, in a log replayed in order."""

import csv
import gzip
import json
from collections import Counter, defaultdict
from datetime import UTC, datetime
from pathlib import Path

from bench.harness import configure, scratch_database, upsert_items
from pgreel.database import Connection, fetch_value, open_connection

DAY, TICK = 86_400, 600
HALF_LIVES = 0.5, 1, 2, 3, 7
LIST = "SELECT ARRAY(SELECT item_id FROM reel.recommend(%s, 10, %s, to_timestamp(%s)))"
View = dict[str, str]


class LiveChart:
    """The peer: all views so far, each halved for every half-life of its age."""

    def __init__(self, half_life: float, origin: int) -> None:
        self._seconds, self._origin = half_life * DAY, origin
        self._heat: dict[str, float] = defaultdict(float)

    def add(self, view: View) -> None:
        self._heat[view["item_id"]] += 2 ** ((int(view["at"]) - self._origin) / self._seconds)

    def lists(self, item: str, seen: set[str]) -> bool:
        own = self._heat.get(item)
        return (
            own is not None
            and sum(heat > own and other not in seen for other, heat in self._heat.items()) < 10
        )


def _rows(path: Path) -> list[View]:
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as file:
        return list(csv.DictReader(file))


def _record(connection: Connection, views: list[View], unsent: dict[str, View]) -> None:
    """A title joins the catalogue with its first view, so that no list holds the future."""
    new = [unsent.pop(view["item_id"]) for view in views if view["item_id"] in unsent]
    upsert_items(connection, [item | {"genres": item["genres"].split("|")} for item in new])
    for start in range(0, len(views), 10_000):
        batch = json.dumps(views[start : start + 10_000])
        connection.execute("SELECT reel.record_events(%s)", [batch])


def next_view(views: Path, items: Path, since: datetime, days: int) -> None:
    """With a tick each 10 minutes, a refresh each midnight, and no worker. VIEWS has first views,
    as user_id, item_id and a Unix time in at; ITEMS has item_id and genres, separated by |."""
    start = int(since.replace(tzinfo=UTC).timestamp())
    log = sorted(_rows(views), key=lambda view: int(view["at"]))
    unsent = {item["item_id"]: item for item in _rows(items)}
    charts = {half_life: LiveChart(half_life, start) for half_life in HALF_LIVES}
    seen: dict[str, set[str]] = defaultdict(set)
    hits: Counter[str] = Counter()
    listed: Counter[str] = Counter()
    tests, last = 0, start - 1
    with scratch_database() as url, open_connection(url) as connection:
        connection.execute("SET synchronous_commit = off")
        configure(connection, "operator", worker=False)
        _record(connection, [view for view in log if int(view["at"]) < start], unsent)
        for view in log:
            user, item, at = view["user_id"], view["item_id"], int(view["at"])
            if at >= start + days * DAY:
                break
            if at >= start:
                if at // DAY > last // DAY:
                    connection.execute("CALL reel.refresh(at => to_timestamp(%s))", [at])
                elif at // TICK > last // TICK:
                    connection.execute("CALL reel.tick()")
                if seen[user]:
                    tests += 1
                    own = fetch_value(connection, LIST, user, "auto", at)
                    listed.update(own)
                    hits["auto"] += item in own
                    for half_life, chart in charts.items():
                        hits[f"a live chart, {half_life} days"] += chart.lists(item, seen[user])
                _record(connection, [view], unsent)
                last = at
            seen[user].add(item)
            for chart in charts.values():
                chart.add(view)
        titles = fetch_value(connection, "SELECT count(*) FROM reel.items")
    for name, count in hits.items():
        print(f"{name}: {count / tests:.1%} of {tests:,} views")
    leaders = sum(count for _, count in listed.most_common(24)) / listed.total()
    print(f"auto listed {len(listed):,} of {titles:,} titles; 24 of them filled {leaders:.0%}")
