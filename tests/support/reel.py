"""A short way to call pgreel's SQL, and its command."""

import subprocess
import sys
import time

from psycopg.types.json import Jsonb

from pgreel.batch.driver import drive
from pgreel.batch.loaders.load import load_file, update_profiles
from pgreel.batch.loaders.options import Kind, LoadOptions
from pgreel.database import fetch_rows, fetch_value, open_connection

EVENING = "2025-03-01T20:00:00Z"
STORED_LISTS = """(
    SELECT version, user_id, list.* FROM reel_core.top_lists, LATERAL (
        SELECT coalesce(array_agg(key), '{}') AS item_keys, array_agg(score) AS scores
        FROM reel_core.unpack_list(item_keys, scores)) list) stored_lists"""


def event(user, item, at=EVENING, **fields):
    return {"user_id": user, "item_id": item, "at": at, **fields}


def views(histories, at=EVENING):
    """Plays from {"user": "item item ..."}."""
    return [event(user, item, at) for user, items in histories.items() for item in items.split()]


def pgreel(*arguments, check=True, command=(sys.executable, "-m", "pgreel"), **options):
    result = subprocess.run(
        [*command, *map(str, arguments)], capture_output=True, text=True, timeout=900, **options
    )
    assert "Traceback" not in result.stderr, result.stderr
    assert result.returncode == 0 or not check, result.stderr
    return result


def wait_for(condition):
    deadline = time.monotonic() + 150
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


class Reel:
    def __init__(self, url):
        self.url = url
        self.connection = open_connection(url)
        self.execute = self.connection.execute
        self.notices = []
        self.connection.add_notice_handler(
            lambda notice: self.notices.append(notice.message_primary)
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.connection.close()

    def another(self):
        return Reel(self.url)

    def value(self, query, *arguments):
        return fetch_value(self.connection, query, *arguments)

    def rows(self, query, *arguments):
        return fetch_rows(self.connection, query, *arguments)

    def count(self, source):
        return self.value(f"SELECT count(*) FROM {source}")

    def record(self, *events):
        return self.rows("SELECT * FROM reel.record_events(%s)", Jsonb(events))[0]

    def upsert(self, *items):
        return self.rows("SELECT * FROM reel.upsert_items(%s)", Jsonb(items))[0]

    def configure(self, model, **params):
        return self.value("SELECT reel.configure(%s, %s)", model, Jsonb(params))

    def set_household(self, user, **settings):
        return self.value("SELECT reel.set_household(%s, %s)", user, Jsonb(settings))

    def load(self, kind, path, **options):
        return load_file(self.connection, path, LoadOptions(Kind(kind), **options))

    def undo(self, report):
        return self.value("SELECT reel.undo_load(%s)", report.load_id)

    def update_profiles(self):
        update_profiles(self.connection)

    def tick(self, at=None):
        self.execute("CALL reel.tick(coalesce(to_timestamp(%s::float8), now()))", [at])

    def forget(self, user):
        return self.value("SELECT reel.forget_user(%s)", user)

    def refresh(self, model=None, at=None, force=False):
        self.execute(
            "CALL reel.refresh(%s, coalesce(%s::timestamptz, now()), %s)", [model, at, force]
        )

    def work(self):
        """Does what `pgreel worker` would, until no job is left."""
        while run_id := self.value("SELECT reel_core.take_job()"):
            drive(self.connection, run_id)

    def build(self, model=None):
        self.refresh(model)
        self.work()

    def prefer(self, user, **preferences):
        return self.value("SELECT reel.set_preferences(%s, %s)", user, Jsonb(preferences))

    def version(self, model):
        return self.value("SELECT version FROM reel.models WHERE model = %s", model)

    def ratings(self):
        found = self.execute("SELECT user_id, item_id, rating FROM reel.ratings").fetchall()
        assert len({row[:2] for row in found}) == len(found)
        return {(user, item): rating for user, item, rating in found}

    def item(self, item_id):
        return self.rows("SELECT * FROM reel.items WHERE item_id = %s", item_id)[0]

    def health(self, name):
        return self.rows("SELECT * FROM reel.health WHERE name = %s", name)[0]

    def recommend(self, user, n=5, model="auto", at=EVENING, **context):
        query = "SELECT * FROM reel.recommend(%s, %s, %s, %s, %s)"
        return self.rows(query, user, n, model, at, Jsonb(context))

    def similar(self, item, n=5, model="auto", at=EVENING, **context):
        query = "SELECT * FROM reel.similar_items(%s, %s, %s, %s, %s)"
        return self.rows(query, item, n, model, at, Jsonb(context))

    def screen(self, function, user, n=5, at=EVENING, **context):
        query = f"SELECT * FROM reel.{function}(%s, %s, %s, %s)"
        return self.rows(query, user, n, at, Jsonb(context))

    def rule(self, action, **fields):
        return self.value("SELECT reel.add_rule(%s)", Jsonb({"action": action} | fields))

    def why(self, user, item, n=5, model="auto", at=EVENING, **context):
        query = "SELECT * FROM reel.why(%s, %s, %s, %s, %s, %s)"
        return self.rows(query, user, item, n, model, at, Jsonb(context))[0]

    def is_blocked(self, other):
        pid = other.connection.info.backend_pid
        return self.value("SELECT pg_blocking_pids(%s) <> '{}'", pid)


def ids(rows):
    return [row["item_id"] for row in rows]
