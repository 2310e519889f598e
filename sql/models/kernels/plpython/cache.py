"""Numba keeps what it has compiled beside a module's file, and the server has no file of ours."""

import importlib.util
import os
import sys
from pathlib import Path

# Within the data directory, where a backend works, and only the server's user can write.
KERNEL_FOLDER = "pgreel_kernels"


def import_compiled(name: str, source: str) -> None:
    """The name has the source's digest, so a file is never written twice."""
    if name in sys.modules:
        return
    # An embedded server may not pass through the folders above its own.
    data_directory = Path("/proc/self/cwd") if sys.platform == "linux" else Path.cwd()
    path = data_directory / KERNEL_FOLDER / f"{name}.py"
    if not path.exists():
        path.parent.mkdir(0o700, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_text(source, "utf-8")
        draft.replace(path)
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    sys.modules[name] = module
