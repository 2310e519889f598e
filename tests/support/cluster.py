"""Scratch databases on the Citus cluster whose coordinator PGREEL_TEST_CITUS_URL names."""

import uuid
from contextlib import contextmanager

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo


class Cluster:
    def __init__(self, url, owner):
        self.url, self.owner = url, owner
        with self.alone() as admin:
            self.coordinator = admin.info.host, admin.info.port
            self.workers = admin.execute("SELECT * FROM citus_get_active_worker_nodes()").fetchall()
            if not admin.execute("SELECT FROM pg_roles WHERE rolname = %s", [owner]).rowcount:
                admin.execute(f"CREATE ROLE {owner} LOGIN")
        assert len(self.workers) >= 2

    @contextmanager
    def alone(self):
        """Roles belong to the whole cluster, and test processes start together."""
        with psycopg.connect(self.url, autocommit=True) as admin:
            admin.execute("SELECT pg_advisory_lock(0)")
            yield admin

    def as_admin(self, url):
        return make_conninfo(self.url, dbname=conninfo_to_dict(url)["dbname"])

    def on_each_node(self, statement, dbname=None):
        for host, port in self.coordinator, *self.workers:
            url = make_conninfo(self.url, host=host, port=port, dbname=dbname)
            with psycopg.connect(url, autocommit=True) as node:
                node.execute(statement)

    @contextmanager
    def database(self, workers):
        """Its owner is no superuser, and its text does not sort as ids do."""
        name = f"pgreel_test_{uuid.uuid4().hex}"
        self.on_each_node(
            f"""CREATE DATABASE {name} OWNER {self.owner}
                TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'"""
        )
        try:
            self.on_each_node("CREATE EXTENSION citus", name)
            with self.alone(), psycopg.connect(self.url, dbname=name, autocommit=True) as admin:
                admin.execute("SELECT citus_set_coordinator_host(%s, %s)", self.coordinator)
                for worker in workers:
                    admin.execute("SELECT citus_add_node(%s, %s)", worker)
                admin.execute(f"CREATE SCHEMA own AUTHORIZATION {self.owner}")  # sends the role
            yield make_conninfo(self.url, dbname=name, user=self.owner)
        finally:
            self.on_each_node(f"DROP DATABASE {name} (FORCE)")

    def clear(self, url):
        """Dropping databases by the hundred would leave Citus's daemons restarting."""
        with psycopg.connect(self.as_admin(url), autocommit=True) as admin:
            admin.execute("""SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                             WHERE datname = current_database() AND usename <> current_user""")
            admin.execute("DROP SCHEMA IF EXISTS reel, reel_core, reel_pseudonymous CASCADE")
            admin.execute(f"DROP OWNED BY {self.owner} CASCADE")
