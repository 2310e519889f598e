import psycopg
import pytest


@pytest.mark.parametrize("way", ["lock", "lock_shared", "try_lock", "try_lock_briefly"])
def test_a_mistyped_lock_name_is_an_error(reel, way):
    reel.execute(f"SELECT reel_core.{way}('catalogue')")
    with pytest.raises(psycopg.errors.UndefinedObject, match="no lock named catalog\n"):
        reel.execute(f"SELECT reel_core.{way}('catalog')")


def test_a_lock_keeps_others_out_of_its_own_name_only(reel):
    with reel.another() as holder, holder.connection.transaction():
        holder.execute("SELECT reel_core.lock('rules')")
        assert not reel.value("SELECT reel_core.try_lock('rules')")
        assert reel.value("SELECT reel_core.try_lock('profiles')")
