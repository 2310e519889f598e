"""Another build of pgreel: a real copy of the package, with some files changed."""

import os
import shutil

from support.components import CHECKOUT


def another_build(folder, additions, version=None):
    """Appends to files of the copy. Returns the options with which pgreel() runs it."""
    package = folder / "pgreel"
    shutil.copytree(CHECKOUT / "src/pgreel", package, ignore=shutil.ignore_patterns("__pycache__"))
    for name, text in additions.items():
        (package / name).parent.mkdir(parents=True, exist_ok=True)
        with (package / name).open("a") as file:
            file.write(text)
    if version:
        (metadata := folder / f"pgreel-{version}.dist-info").mkdir()
        (metadata / "METADATA").write_text(f"Name: pgreel\nVersion: {version}\n")
    return {"env": os.environ | {"PYTHONPATH": str(folder)}}
