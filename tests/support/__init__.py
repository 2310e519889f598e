import pytest

pytest.register_assert_rewrite("support.reel", "support.samples")
