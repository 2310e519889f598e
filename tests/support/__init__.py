import pytest

pytest.register_assert_rewrite("support.realtime", "support.reel", "support.samples")
