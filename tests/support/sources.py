"""Attached tables."""

from psycopg.types.json import Jsonb

SESSIONS = """
    CREATE TABLE sessions (id serial PRIMARY KEY, user_id integer, item_id text,
        at timestamptz DEFAULT '2025-03-01T20:00Z', seconds interval,
        updated timestamptz DEFAULT now(), revision bigserial);
    CREATE INDEX ON sessions (updated); CREATE INDEX ON sessions (revision)"""


def attach(reel, source, records="events", changed=None, **columns):
    query = "SELECT * FROM reel.attach(%s, %s, records => %s, changed => %s)"
    return reel.rows(query, source, Jsonb(columns), records, changed)[0]


def sync(reel):
    reel.execute("CALL reel.sync()")


def follow(reel):
    """A tick that is not due to compare anything, as with large tables."""
    reel.execute("UPDATE reel_core.sources SET compare_after = NULL, rest_until = NULL")
    reel.tick()
    assert not (error := reel.value("SELECT max(error) FROM reel.sources")), error


def tick_later(reel):
    """A tick for which the short schedule has come round."""
    reel.execute("UPDATE reel_core.sources SET compare_after = compare_after - interval '1 hour'")
    reel.tick()


def plays(reel):
    return sorted(reel.execute("SELECT user_id, item_id, seconds FROM reel.events").fetchall())


def finding(reel, table):
    return reel.health(f"attached public.{table}")
