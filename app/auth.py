"""Keys. A blueprint made here has no route that answers without one."""

from flask import request
from flask_openapi3 import APIBlueprint
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Forbidden, Unauthorized

from pgreel.app.pool import call, read
from pgreel.app.problems import documented
from pgreel.keys import Scope, digest


def scope_of(key: str | None, *, may_lag: bool = False) -> Scope | None:
    scope = key and (read if may_lag else call)("SELECT reel_core.key_scope(%s)", digest(key))
    return Scope(scope) if scope else None


def guarded_blueprint(name: str, needed: Scope) -> APIBlueprint:
    api = APIBlueprint(
        name,
        __name__,
        url_prefix="/v1",
        abp_security=[{"key": []}],
        abp_responses=documented(400, 401, 403, 503),
    )

    @api.before_request
    def check_key() -> None:
        sent = request.authorization
        key = sent.token if sent and sent.type == "bearer" else None
        if not (scope := scope_of(key, may_lag=needed is Scope.READ)):
            raise Unauthorized(
                "Send a valid key as `Authorization: Bearer KEY`. `pgreel key create` makes one.",
                www_authenticate=WWWAuthenticate("bearer"),
            )
        if not scope.allows(needed):
            raise Forbidden(f"This needs a key with the scope {needed}; yours has {scope}.")

    return api
