"""Next-view hit rates, from a log that is replayed in the database in order of time."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from bench.harness import Log, as_events, read_log, scratch_database, upsert_items
from pgreel.database import Connection, fetch_value, open_connection

DAY, TICK = 86_400, 60
LIST = "SELECT bool_or(item_id = %s) FROM reel.recommend(%s, 10, '{}', to_timestamp(%s))"
REALTIME = {"realtime": LIST.format("realtime")}
RIVALS = {
    "item_knn, nightly": LIST.format("item_knn"),
    "trending, nightly": LIST.format("trending"),
    "realtime's chart alone": """
        SELECT bool_or(item_id = %s) FROM unnest(reel_core.live_chart_pick(NULL, (
            SELECT jsonb_populate_record(gate, jsonb_build_object(
                'hidden', coalesce(((caller).profile).item_keys, '{}')))
            FROM reel_core.open_request(%s, to_timestamp(%s), '{}', false)), 10))
    """,
}


def replay(events: Path, params: str = "{}", first_half: bool = False, every: int = 1) -> None:
    """Hit rates on a log's second half; or of realtime alone on the first, to choose `params`."""
    log = read_log(events)
    half = len(log) // 2
    places = tests(log, 0, half) if first_half else tests(log, half, len(log))
    contenders = REALTIME if first_half else REALTIME | RIVALS
    hits: dict[str, list[bool]] = defaultdict(list)
    with scratch_database() as url, open_connection(url) as connection:
        connection.execute("SET synchronous_commit = off")
        connection.execute("SELECT reel.configure('realtime', %s)", [params])
        stock(connection, log)
        for user, item, at in play(connection, log, places[::every], nightly=not first_half):
            for label, query in contenders.items():
                hits[label].append(bool(fetch_value(connection, query, str(item), str(user), at)))
    for label, results in hits.items():
        error = np.std(results) / len(results) ** 0.5
        print(f"{label}: {np.mean(results):.1%} ± {error:.1%} in {len(results):,} tests")


def tests(log: Log, start: int, end: int) -> list[int]:
    """The places at which a user with a history views an item for the first time."""
    first_of_pair = np.unique(log[:, :2], axis=0, return_index=True)[1]
    first_of_user = np.unique(log[:, 0], return_index=True)[1]
    return [int(p) for p in np.setdiff1d(first_of_pair, first_of_user) if start <= p < end]


def stock(connection: Connection, log: Log) -> None:
    """An item is on offer from its first view, so that no list is padded with the future."""
    items, first_views = np.unique(log[:, 1], return_index=True)
    starts = zip(items.tolist(), log[first_views, 2].tolist(), strict=True)
    upsert_items(
        connection, [{"item_id": i, "kind": "clip", "available_from": t} for i, t in starts]
    )


def play(connection: Connection, log: Log, places: list[int], nightly: bool) -> Iterator[list[int]]:
    """Yields each test's view before it is recorded. It ticks each minute, and builds daily."""
    times, recorded, ticked, built = log[:, 2].copy(), 0, 0, 0

    def record_until(end: int) -> None:
        nonlocal recorded
        while recorded < end:
            batch = log[recorded : min(end, recorded + 10_000)]
            connection.execute("SELECT reel.record_events(%s)", [as_events(batch)])
            recorded += len(batch)

    for place in places:
        midnight, minute = (int(times[place]) // step * step for step in (DAY, TICK))
        if minute > ticked:
            record_until(int(np.searchsorted(times, minute)))
            connection.execute("CALL reel.tick(to_timestamp(%s))", [ticked := minute])
        if midnight > built:
            built = midnight
            if nightly:
                connection.execute("CALL reel.refresh('item_knn', to_timestamp(%s))", [midnight])
            connection.execute("VACUUM reel_core.live_items, reel_core.pending, reel_core.charts")
        record_until(place)
        yield log[place].tolist()
