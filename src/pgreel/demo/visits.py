"""The last days of the simulated operator: households are served real lists, under an experiment,
and play some of what suits their taste."""

import random
from datetime import UTC, datetime, timedelta
from typing import Any

from psycopg.types.json import Jsonb

from pgreel.database import Connection, fetch_rows

DAYS, HOUSEHOLDS = 6, 900
ARMS = [
    {"name": "holdout", "share": 0.2, "holdout": True},
    {"name": "auto", "share": 0.4},
    {"name": "content only", "share": 0.4, "model": "lsa"},
]
VISIT = """
    WITH list AS (SELECT * FROM reel.recommend(%(user)s, 5, at => %(at)s))
    SELECT item_id, genres, runtime_minutes, (
        SELECT reel.log_impressions(%(user)s, array_agg(item_id), array_agg(source), at => %(at)s)
        FROM list)
    FROM list JOIN reel.items USING (item_id) ORDER BY rank"""


def simulate_visits(connection: Connection) -> None:
    chance, now = random.Random(2010), datetime.now(UTC)
    connection.execute("SELECT reel.start_experiment('simulated', %s)", [Jsonb(ARMS)])
    connection.execute("UPDATE reel_core.experiments SET started_at = %s", [now - timedelta(DAYS)])
    households = fetch_rows(
        connection,
        """SELECT user_id, array_agg(DISTINCT genres[1]) AS tastes
           FROM reel.ratings JOIN reel.items USING (item_id) WHERE rating >= 4
           GROUP BY user_id ORDER BY user_id DESC LIMIT %s""",
        HOUSEHOLDS,
    )
    events: list[dict[str, Any]] = []
    with connection.transaction():
        for household in households:
            user, at = household["user_id"], now - timedelta(chance.uniform(0.1, DAYS))
            later = {"user_id": user, "at": (at + timedelta(minutes=5)).isoformat()}
            tiles = connection.execute(VISIT, {"user": user, "at": at}).fetchall()
            for rank, (item, genres, minutes, request) in enumerate(tiles, start=1):
                if genres[0] in household["tastes"] and chance.random() < 0.25 / rank:
                    seconds = (minutes or 45) * chance.choice([20, 60, 60])
                    events.append(
                        later | {"item_id": item, "seconds": seconds, "request_id": request}
                    )
                    break
            else:
                events.append(later | {"type": chance.choice(["search", "browse", "browse"])})
    connection.execute("SELECT reel.record_events(%s)", [Jsonb(events)])
    connection.execute("CALL reel.tick()")
