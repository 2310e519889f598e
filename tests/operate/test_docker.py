"""No Docker engine is needed, or used: this is what can be checked without one."""

import os
import re
import subprocess

import pytest
import yaml
from psycopg.conninfo import make_conninfo
from support.components import CHECKOUT, missing
from support.http import fetch
from support.processes import serving
from support.reel import event, pgreel
from support.servers import own_server

FOLDER = CHECKOUT / "docker"


def test_no_service_runs_as_root_has_a_default_password_or_lacks_a_health_check():
    for service in yaml.safe_load((FOLDER / "compose.yaml").read_text())["services"].values():
        image = (CHECKOUT / service["build"]["dockerfile"]).read_text()
        assert re.findall(r"^USER (\S+)", image, re.MULTILINE)[-1] in ("postgres", "65534:65534")
        passwords = [value for name, value in service["environment"].items() if "PASSWORD" in name]
        assert passwords and all(re.fullmatch(r"\$\{\w+:\?.*\}", value) for value in passwords)
        assert ("healthcheck" in service) == ("restart" in service)


@pytest.mark.slow
def test_the_setup_script_leaves_roles_that_the_api_and_the_worker_can_run_with(reel):
    if not reel.count("pg_available_extensions WHERE name = 'pg_cron'"):
        missing("the server has no pg_cron")
    with own_server(shared_preload_libraries="pg_cron", cron__host="{socket}") as server:
        url = server.url("postgres")
        pgreel("init", "--db", url)
        passwords = {"API_PASSWORD": "it's", "WORKER_PASSWORD": "other"}
        for _ in range(2):
            command = [server.binaries / "psql", "-X", "--file", FOLDER / "setup.sql", url]
            subprocess.run(command, env=os.environ | passwords, check=True)
        api, worker = (make_conninfo(url, user=f"pgreel_{name}") for name in ("api", "worker"))
        key = pgreel("key", "create", "k", "--scope", "admin", "--db", worker).stdout.strip()
        with serving("serve", "--db", api, "--workers", 1) as (_, address):
            assert fetch(f"{address}/v1/events", key, [event("ann", "a")])[0] == 200
            pgreel("worker", "--once", "--db", worker)
            for path in "readyz", "v1/home?user_id=ann", "v1/users?user_id=ann", "console/":
                assert fetch(f"{address}/{path}", key)[0] == 200
        assert "pg_cron refreshes" in pgreel("status", "--db", worker).stdout
