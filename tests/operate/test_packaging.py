import shutil
import subprocess

import pytest
from support.components import CHECKOUT, missing
from support.reel import pgreel

pytestmark = pytest.mark.slow


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, **options)


@pytest.fixture
def source(tmp_path):
    """The working tree as a repository of its own, so that uncommitted work is tested too."""
    if not (shutil.which("uv") and shutil.which("git")):
        missing("uv and git are needed to build and install")
    folder = tmp_path / "source"
    unbuilt = shutil.ignore_patterns(".*", "build", "dist", "*.egg-info", "__pycache__")
    shutil.copytree(CHECKOUT, folder, symlinks=True, ignore=unbuilt)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in ["init"], ["add", "."], [*identity, "commit", "-m", "test"]:
        run("git", *step, cwd=folder, check=True)
    return folder


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_copy_runs_the_main_job(source, tmp_path, way):
    requirement = f"git+file://{source}"
    if way == "wheel":
        run("uv", "build", "--out-dir", tmp_path, cwd=source, check=True)
        (requirement,) = tmp_path.glob("*.whl")
    run("uv", "venv", tmp_path / "venv", check=True)
    run("uv", "pip", "install", "--python", tmp_path / "venv", requirement, check=True)
    shutil.rmtree(source)
    (top_level,) = tmp_path.glob("venv/lib/*/site-packages/pgreel-*/top_level.txt")
    assert top_level.read_text().split() == ["pgreel"]
    installed = {"command": [tmp_path / "venv/bin/pgreel"], "cwd": tmp_path}
    assert "Because you watched" in pgreel("demo", **installed).stdout
    run(tmp_path / "venv/bin/python", "-c", "import pgreel.app.server", cwd=tmp_path, check=True)


def test_a_checkout_without_symlinks_fails_to_build(source):
    link = source / "src/pgreel/sql"
    link.unlink()
    link.write_text("../../sql")  # what git writes where it has no symlinks
    result = run("uv", "build", "--wheel", cwd=source)
    assert result.returncode != 0
    assert "src/pgreel/sql" in result.stderr
