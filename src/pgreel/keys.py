"""API keys. They are random, so a plain hash is enough to store them."""

import hashlib
import secrets
from enum import StrEnum

from pgreel.database import Connection


class Scope(StrEnum):
    """Each scope includes those before it."""

    READ = "read"
    WRITE = "write"
    ADMIN = "admin"

    def allows(self, needed: "Scope") -> bool:
        return list(Scope).index(self) >= list(Scope).index(needed)


def digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()


def create_key(connection: Connection, name: str, scope: Scope) -> str:
    key = "reel_" + secrets.token_urlsafe(32)
    connection.execute("SELECT reel_core.add_key(%s, %s, %s)", [name, scope.value, digest(key)])
    return key
