"""Probes for load balancers. They need no key, and so tell nothing else."""

from flask_openapi3 import APIBlueprint
from pydantic import BaseModel

from pgreel.app.pool import call
from pgreel.app.problems import documented

api = APIBlueprint("probes", __name__)


class Status(BaseModel):
    status: str


@api.get("/healthz", responses={200: Status})
def healthz() -> dict[str, str]:
    """The process is alive"""
    return {"status": "ok"}


@api.get("/readyz", responses={200: Status} | documented(503))
def readyz() -> dict[str, str]:
    """The database answers, and has pgreel installed"""
    call("SELECT reel_core.key_scope(NULL)")
    return {"status": "ok"}
