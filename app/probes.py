"""Probes for load balancers. They need no key, and so tell nothing else."""

from flask_openapi3 import APIBlueprint
from pydantic import BaseModel
from werkzeug.exceptions import ServiceUnavailable

from pgreel.app.pool import read
from pgreel.app.problems import documented
from pgreel.installation import SCHEMA_REVISION
from pgreel.routines import routines_digest

api = APIBlueprint("probes", __name__)

ROUTINES_DIGEST = routines_digest()  # at the start, before an upgrade can replace the files


class Status(BaseModel):
    status: str


@api.get("/healthz", responses={200: Status})
def healthz() -> dict[str, str]:
    """The process is alive"""
    return {"status": "ok"}


@api.get("/readyz", responses={200: Status} | documented(503))
def readyz() -> dict[str, str]:
    """The database answers, and has this pgreel's schema and routines"""
    if read("SELECT reel_core.schema_revision()") != SCHEMA_REVISION:
        raise ServiceUnavailable("The database has the schema of another release of pgreel.")
    if read("SELECT digest FROM reel_core.installed_routines()") != ROUTINES_DIGEST:
        raise ServiceUnavailable("The database has the routines of another release of pgreel.")
    return {"status": "ok"}
