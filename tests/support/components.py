import os
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
SHARED_DATA = CHECKOUT.parent / "shared" / "data"


def missing(reason):
    """A developer's machine may lack a component; CI must have them all."""
    if os.environ.get("CI"):
        pytest.fail(f"missing in CI: {reason}")
    pytest.skip(reason)
