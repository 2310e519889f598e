"""Keys. A blueprint made here has no route that answers without one."""

import psycopg
from flask import Response, current_app, g, request
from flask_openapi3 import APIBlueprint
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Forbidden, HTTPException, Unauthorized

from pgreel.app.pool import call, connection
from pgreel.app.problems import documented
from pgreel.keys import Scope, digest


def scope_of(key: str | None) -> str | None:
    return call("SELECT reel_core.key_scope(%s)", digest(key)) if key else None


def sent_key() -> str:
    sent = request.authorization
    return (sent.token or "") if sent and sent.type == "bearer" else ""


def admit(scope: str | None, needed: Scope) -> None:
    g.key_was_checked = True
    if not scope:
        raise Unauthorized(
            "Send a valid key as `Authorization: Bearer KEY`. `pgreel key create` makes one.",
            www_authenticate=WWWAuthenticate("bearer"),
        )
    if scope not in needed.included_in():
        raise Forbidden(f"This needs a key with the scope {needed}; yours has {scope}.")


def guarded_blueprint(name: str, needed: Scope) -> APIBlueprint:
    """Routes that only read have their key checked in their own call, which saves one. Any answer
    for which that did not happen is held back until it has."""
    api = APIBlueprint(
        name,
        __name__,
        url_prefix="/v1",
        abp_security=[{"key": []}],
        abp_responses=documented(400, 401, 403, 503),
    )

    @api.before_request
    def check_key() -> None:
        if needed is not Scope.READ or not sent_key():
            admit(scope_of(sent_key()), needed)
            connection()  # before the body is read, so that those who wait hold no memory

    @api.after_request
    def check_key_at_last(response: Response) -> Response:
        if "key_was_checked" in g or response.status_code >= 500:
            return response
        try:
            admit(scope_of(sent_key()), needed)
        except (HTTPException, psycopg.Error) as error:
            return current_app.make_response(current_app.handle_user_exception(error))
        return response

    return api
