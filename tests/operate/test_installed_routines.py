"""Builds that have the same schema, but differ in what sql/ installs."""

import pytest
from support.builds import another_build
from support.components import CHECKOUT
from support.processes import running
from support.reel import event, pgreel, wait_for

from pgreel.install import install
from pgreel.installation import PACKAGE_VERSION

NEUTRAL = "SELECT reel_core.neutral_rating()"
SCALE = "sql/base/rating_scale.sql"
ONE_ROUTINE = {SCALE: (CHECKOUT / SCALE).read_text().replace("2.5::", "3::")}


def refusal(reel, *command, **build):
    result = pgreel(*command, "--db", reel.url, check=False, **build)
    assert result.returncode == 1
    return result.stderr


def recorded_version(reel):
    return reel.value("SELECT package_version FROM reel_core.installed_routines()")


@pytest.mark.parametrize("version", [None, "100.0"], ids=["same version", "higher version"])
def test_newer_routines_are_noticed_and_stay_unless_forced(reel, anonymous, tmp_path, version):
    newer = another_build(tmp_path, ONE_ROUTINE, version)
    assert "Run `pgreel init`" in refusal(reel, "status", **newer)
    assert anonymous.get("/readyz").status_code == 200

    pgreel("init", "--db", reel.url, **newer)
    assert anonymous.get("/readyz").status_code == 503
    for command in "status", "worker", "init":
        assert "a newer pgreel" in refusal(reel, command)
    assert (reel.value(NEUTRAL), recorded_version(reel)) == (3, version or PACKAGE_VERSION)

    pgreel("init", "--force", "--db", reel.url)
    assert (reel.value(NEUTRAL), recorded_version(reel)) == (2.5, PACKAGE_VERSION)
    assert anonymous.get("/readyz").status_code == 200
    assert pgreel("init", "--db", reel.url, check=False, **newer).returncode == (not version)


def test_a_lower_version_is_older_though_it_was_never_here_and_can_uninstall(reel, tmp_path):
    older = another_build(tmp_path, ONE_ROUTINE, f"{PACKAGE_VERSION}rc1")
    assert "a newer pgreel" in refusal(reel, "init", **older)
    pgreel("uninstall", "--yes", "--db", reel.url, **older)
    assert reel.count("pg_namespace WHERE nspname ~ '^reel'") == 0


def test_releases_with_the_same_routines_work_side_by_side(reel, anonymous, tmp_path):
    pgreel("init", "--db", reel.url, **another_build(tmp_path, {}, "100.0"))
    install(reel.url)
    assert anonymous.get("/readyz").status_code == 200
    assert recorded_version(reel) == "100.0"


@pytest.mark.parametrize(
    "name", ["matrices/lists.py", "sql/models/kernels/plpython/job.py", "sql/store/citus/more.sql"]
)
def test_what_is_installed_indirectly_counts_too(reel, tmp_path, name):
    build = another_build(tmp_path, {name: "\n"})
    assert "Run `pgreel init`" in refusal(reel, "status", **build)


def test_a_running_worker_pauses_while_the_routines_are_anothers(reel, tmp_path):
    newer, log = another_build(tmp_path, ONE_ROUTINE), tmp_path / "log"
    with log.open("w") as file, running("worker", "--db", reel.url, stderr=file):
        reel.record(event("ann", "a"))
        wait_for(lambda: not reel.count("reel_core.pending"))
        pgreel("init", "--db", reel.url, **newer)
        wait_for(lambda: "a newer pgreel" in log.read_text())
        install(reel.url, force=True)
        reel.record(event("bob", "a"))
        wait_for(lambda: not reel.count("reel_core.pending"))


def test_a_layers_citus_files_wait_in_a_procedure(one_node, tmp_path):
    function = "CREATE OR REPLACE FUNCTION reel_core.{}() RETURNS int LANGUAGE sql AS $$ {} $$;"
    view = "CREATE OR REPLACE VIEW reel_core.{} AS {};"
    files = {
        "sql/store/toy.sql": function.format("toy", "SELECT 1"),
        "sql/store/citus/a.view.sql": view.format("low", "SELECT reel_core.kernel()"),
        "sql/store/citus/toy.sql": function.format("toy", "TABLE reel_core.high") + " -- no end",
        "sql/models/kernels/citus/a.view.sql": view.format("high", "TABLE reel_core.low"),
        "sql/models/kernels/citus/kernel.sql": function.format("kernel", "SELECT 2"),
        "sql/store/toy/register.sql": "SELECT 'reel_core.apply_citus_files'::regproc;",
    }
    pgreel("init", "--db", one_node.url, **another_build(tmp_path, files))
    assert one_node.value("SELECT reel_core.toy()") == 1
    assert one_node.value("SELECT to_regclass('reel_core.low')") is None
    one_node.execute("CALL reel_core.apply_citus_files()")
    assert one_node.value("SELECT reel_core.toy()") == 2
