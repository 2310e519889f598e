import pytest
from support.components import missing
from support.reel import Reel, views, wait_for

from pgreel.embedded.server import EmbeddedServer
from pgreel.install import install


@pytest.mark.slow
def test_pg_cron_publishes_a_model(reel, tmp_path):
    if not reel.count("pg_available_extensions WHERE name = 'pg_cron'"):
        missing("the server has no pg_cron")
    server = EmbeddedServer(tmp_path / "home")
    server.start()
    with Reel(server.url("postgres")) as admin:
        admin.execute("ALTER SYSTEM SET shared_preload_libraries = pg_cron")
    # As root, the server's user can reach its socket only from its own working folder.
    host = "/proc/self/cwd" if server.socket_folder == server.data else server.socket_folder
    with (server.data / "postgresql.conf").open("a") as configuration:
        configuration.write(f"cron.host = '{host}'\n")
    server.stop()
    server.start()
    install(server.url("postgres"))
    with Reel(server.url("postgres")) as scheduled:
        scheduled.record(*views({"1": "a b", "2": "a"}))
        scheduled.execute("CREATE EXTENSION pg_cron")
        scheduled.execute("SELECT cron.schedule('pgreel', '* * * * *', 'CALL reel.refresh()')")
        wait_for(lambda: scheduled.count("cron.job_run_details WHERE end_time IS NOT NULL"))
        assert scheduled.recommend("2")[0]["source"] == "item_knn"
