"""API keys. They are random, so a plain hash is enough to store them."""

import hashlib
import secrets
from enum import StrEnum

from pgreel.database import Connection


class Scope(StrEnum):
    """write includes read, analyst opens only the console, and admin includes them all."""

    READ = "read"
    WRITE = "write"
    ANALYST = "analyst"
    ADMIN = "admin"

    def included_in(self) -> list[str]:
        """The scopes of the keys that may do what needs this one."""
        wider = {Scope.ADMIN, Scope.WRITE} if self is Scope.READ else {Scope.ADMIN}
        return sorted(scope.value for scope in {self, *wider})


def digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()


def create_key(connection: Connection, name: str, scope: Scope) -> str:
    key = "reel_" + secrets.token_urlsafe(32)
    connection.execute("SELECT reel_core.add_key(%s, %s, %s)", [name, scope.value, digest(key)])
    return key
