"""Find PostgreSQL's programs, or fetch them."""

import asyncio
import fcntl
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import platformdirs

from pgreel.errors import PgreelError

SUPPORTED_MAJORS = range(15, 19)
PYTHON_PACKAGES = "numba", "scipy"
# Packages keep the server's programs off the PATH: Debian, Red Hat, Homebrew.
PACKAGE_FOLDERS = ("usr/lib/postgresql/*/bin", "usr/pgsql-*/bin", "opt/homebrew/opt/postgres*/bin")
LIBRARY_FOLDERS = "lib", "lib/postgresql", "lib64/pgsql"  # beside their programs


def find_binaries(major: int | None = None, *, for_server: bool = False) -> Path:
    """The folder with initdb and pg_ctl, of the given major version or the newest supported. A new
    server gets one with the fast path."""
    wanted = [major] if major else SUPPORTED_MAJORS
    if chosen := os.environ.get("PGREEL_PG_BIN"):
        found = major_version(Path(chosen))
        if found not in wanted:
            holds = f"PostgreSQL {found}" if found else "no PostgreSQL server"
            needed = f"{major}, like the existing data folder" if major else "15 to 18"
            raise PgreelError(f"PGREEL_PG_BIN ({chosen}) holds {holds}; it must be {needed}.")
        return Path(chosen).absolute()
    found_in = {major_version(folder): folder for folder in installed_folders()}
    usable = [found_in[version] for version in reversed(wanted) if version in found_in]
    if suited := next((f for f in usable if not for_server or has_fast_path(f)), None):
        return suited
    if usable and major and not _prefix(major).exists():
        return usable[0]
    try:
        return fetch_binaries(wanted[-1])
    except PgreelError:
        if not usable:
            raise
        print(f"That failed, so {usable[0]} serves, and builds run in plain SQL.", file=sys.stderr)
        return usable[0]


def has_fast_path(folder: Path) -> bool:
    """Whether these programs have PL/Python, and the system's Python has Numba."""
    python = shutil.which("python3", path=f"{folder}:/usr/bin:/bin")
    if not python or not any(
        any(folder.parent.glob(f"{libraries}/plpython3.*")) for libraries in LIBRARY_FOLDERS
    ):
        return False
    finds_numba = "import importlib.util as u; exit(not u.find_spec('numba'))"
    return subprocess.run([python, "-Ic", finds_numba]).returncode == 0


def installed_folders() -> Iterator[Path]:
    for pattern in PACKAGE_FOLDERS:
        yield from Path("/").glob(pattern)
    if on_path := shutil.which("pg_ctl"):
        yield Path(on_path).resolve().parent


def major_version(folder: Path) -> int | None:
    if not all((folder / name).is_file() for name in ("postgres", "initdb", "pg_ctl")):
        return None
    banner = subprocess.run([folder / "postgres", "--version"], capture_output=True, text=True)
    number = re.search(r"\) (\d+)", banner.stdout)
    return int(number[1]) if number else None


def cache_folder() -> Path:
    # Root's own cache is closed to the unprivileged user who runs the server.
    return (
        Path("/var/cache/pgreel") if os.geteuid() == 0 else platformdirs.user_cache_path("pgreel")
    )


def _prefix(major: int) -> Path:
    return cache_folder() / f"postgresql-{major}"


def fetch_binaries(major: int) -> Path:
    """Install conda-forge's PostgreSQL with PL/Python into the cache, once."""
    prefix = _prefix(major)
    complete = prefix / f".complete-with-{'-'.join(PYTHON_PACKAGES)}"
    umask = os.umask(0o022)
    try:
        prefix.mkdir(parents=True, exist_ok=True)
        with (cache_folder() / "fetch.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not complete.exists():
                print(f"Fetching PostgreSQL {major} from conda-forge, once...", file=sys.stderr)
                asyncio.run(_install(major, prefix))
                complete.touch()
    finally:
        os.umask(umask)
    return prefix / "bin"


async def _install(major: int, prefix: Path) -> None:
    import rattler

    try:
        packages = await rattler.solve(
            ["conda-forge"],
            [f"postgresql-plpython {major}.*", *PYTHON_PACKAGES],
            gateway=rattler.Gateway(cache_dir=cache_folder() / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(
            packages, prefix, cache_dir=cache_folder() / "packages", show_progress=False
        )
    except Exception as error:  # rattler's errors share no narrower base
        raise PgreelError(
            f"Could not fetch PostgreSQL {major} from conda-forge: {error}\n"
            "Install PostgreSQL, set PGREEL_PG_BIN to its programs, or name a database with --db."
        ) from error
