"""Every test gets its own database, copied from one template, on a real embedded PostgreSQL."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

import psycopg
import pytest
from psycopg.conninfo import make_conninfo
from pytest_postgresql import factories
from support.api import client_of
from support.cluster import Cluster
from support.components import SHARED_DATA, missing
from support.reel import Reel

from pgreel.embedded.server import PORT, SUPERUSER, EmbeddedServer
from pgreel.install import install
from pgreel.keys import Scope, create_key
from pgreel.routines import apply_fast_path

HOME = Path(tempfile.mkdtemp(prefix="pgreel-test-"))
OWNER = "tv_operator"
SERVER = EmbeddedServer(HOME)
atexit.register(shutil.rmtree, HOME, ignore_errors=True)


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")
    parser.addoption("--citus", action="store_true", help="give the tests distributed databases")


def pytest_runtest_setup(item):
    if "slow" in item.keywords and not item.config.getoption("--slow"):
        pytest.skip("slow: run with --slow")


@pytest.fixture(autouse=True)
def apart_from_real_data(monkeypatch, tmp_path):
    monkeypatch.delenv("PGREEL_DB", raising=False)
    monkeypatch.setenv("PGREEL_HOME", str(tmp_path / "home"))
    yield
    EmbeddedServer(tmp_path / "home").stop()


@pytest.fixture(scope="session")
def server():
    SERVER.start()
    with psycopg.connect(SERVER.url("postgres"), autocommit=True) as connection:
        connection.execute("ALTER SYSTEM SET fsync = off")
        connection.execute("SELECT pg_reload_conf()")
    yield SERVER
    SERVER.stop()


def install_in_template(host, port, user, dbname, **_):
    url = make_conninfo(host=host, port=port, user=user, dbname=dbname)
    with psycopg.connect(url, autocommit=True) as admin:
        admin.execute(f"CREATE ROLE {OWNER} LOGIN; GRANT CREATE ON SCHEMA public TO {OWNER}")
        admin.execute(f"GRANT CREATE ON DATABASE {dbname} TO {OWNER}")
    install(make_conninfo(url, user=OWNER))


template = factories.postgresql_noproc(
    host=str(SERVER.socket_folder), port=PORT, user=SUPERUSER, load=[install_in_template]
)
copy_of_template = factories.postgresql("template")


@pytest.fixture
def one_node(server, request):
    """As on hosted PostgreSQL: its owner is no superuser, and there is no extension."""
    copy = request.getfixturevalue("copy_of_template")
    copy.execute(f"ALTER DATABASE {copy.info.dbname} OWNER TO {OWNER}")
    copy.commit()
    with Reel(make_conninfo(server.url(copy.info.dbname), user=OWNER)) as client:
        yield client


@pytest.fixture(scope="session")
def cluster():
    url = os.environ.get("PGREEL_TEST_CITUS_URL") or pytest.skip("PGREEL_TEST_CITUS_URL is not set")
    return Cluster(url, OWNER)


@pytest.fixture(scope="session")
def cluster_database(cluster):
    with cluster.database(cluster.workers) as url:
        yield url


@pytest.fixture
def coordinator(cluster, cluster_database):
    install(cluster_database)
    with Reel(cluster_database) as client:
        yield client
    cluster.clear(cluster_database)


@pytest.fixture
def distributed(coordinator):
    coordinator.execute("CALL reel.distribute(4)")
    return coordinator


@pytest.fixture
def reel(request):
    on_citus = request.config.option.citus and "one_node" not in request.keywords
    return request.getfixturevalue("distributed" if on_citus else "one_node")


@pytest.fixture
def superuser(reel):
    name = reel.value("SELECT rolname FROM pg_roles WHERE oid = 10")  # the one that initdb made
    with Reel(make_conninfo(reel.url, user=name)) as client:
        yield client


@pytest.fixture
def hosted_url(server):
    """An empty database whose owner is no superuser, as on hosted PostgreSQL."""
    with psycopg.connect(server.url("postgres"), autocommit=True) as admin:
        admin.execute('CREATE ROLE "Owner" LOGIN')
        admin.execute('CREATE DATABASE hosted OWNER "Owner"')
        yield make_conninfo(server.url("hosted"), user="Owner")
        admin.execute("DROP DATABASE hosted (FORCE)")
        admin.execute('DROP ROLE "Owner"')


@pytest.fixture
def hosted(hosted_url):
    install(hosted_url)
    with Reel(hosted_url) as client:
        yield client


@pytest.fixture
def fast_path(reel, superuser):
    with superuser.connection.transaction():
        superuser.execute(f"SET LOCAL ROLE {OWNER}")
        apply_fast_path(superuser.connection)
    if obstacle := reel.value("SELECT reel_core.fast_path_obstacle()"):
        missing(obstacle)


@pytest.fixture(params=["sql", "plpython"])
def engine(request, reel):
    if request.param == "plpython":
        request.getfixturevalue("fast_path")
    reel.configure("operator", fast_path=request.param == "plpython")
    return request.param


@pytest.fixture
def data():
    """Third-party data sets, which the project may not carry."""
    folder = Path(os.environ.get("PGREEL_TEST_DATA", SHARED_DATA))
    if not folder.is_dir():
        pytest.skip(f"no real data sets in {folder}; set PGREEL_TEST_DATA")
    return folder


@pytest.fixture
def anonymous(reel):
    yield from client_of(reel.url)


@pytest.fixture
def client(reel, anonymous):
    key = create_key(reel.connection, "writer", Scope.WRITE)
    anonymous.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {key}"
    return anonymous
