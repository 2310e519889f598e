"""Every error as application/problem+json (RFC 9457)."""

import json
from http import HTTPStatus
from typing import Any

import psycopg
from flask import Flask, Response, current_app
from pydantic import BaseModel, ValidationError
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from pgreel.app.pool import OUTAGES

MEDIA_TYPE = "application/problem+json"


class Problem(BaseModel):
    title: str
    status: int
    detail: str


def documented(*statuses: int) -> dict[Any, Any]:
    content = {MEDIA_TYPE: {"schema": Problem.model_json_schema()}}
    return {
        status: {"description": HTTPStatus(status).phrase, "content": content}
        for status in statuses
    }


def problem(status: int, detail: str) -> Response:
    body = {"title": HTTPStatus(status).phrase, "status": status, "detail": detail}
    return Response(json.dumps(body), status, mimetype=MEDIA_TYPE)


def invalid_request(error: ValidationError) -> Response:
    faults = (
        ": ".join([*map(str, fault["loc"]), fault["msg"].removeprefix("Value error, ")])
        for fault in error.errors()[:10]
    )
    return problem(400, "; ".join(faults))


def attach(app: Flask) -> None:
    app.register_error_handler(HTTPException, _http_error)
    app.register_error_handler(RequestEntityTooLarge, _too_large)
    app.register_error_handler(psycopg.errors.InvalidParameterValue, _refused_by_database)
    app.register_error_handler(psycopg.errors.ProgramLimitExceeded, _refused_by_database)
    for outage in OUTAGES:
        app.register_error_handler(outage, _unavailable)
    app.register_error_handler(psycopg.errors.InvalidSchemaName, _unavailable)
    app.register_error_handler(psycopg.errors.UndefinedFunction, _unavailable)
    app.register_error_handler(psycopg.errors.ReadOnlySqlTransaction, _unavailable)
    app.register_error_handler(psycopg.errors.InsufficientPrivilege, _beyond_duties)


def _http_error(error: HTTPException) -> Response:
    response = problem(error.code or 500, error.description or "")
    response.headers.extend(header for header in error.get_headers() if header[0] != "Content-Type")
    return response


def _too_large(error: RequestEntityTooLarge) -> Response:
    limit = current_app.config["MAX_CONTENT_LENGTH"] // 2**20
    return problem(413, f"A request may have {limit} MiB at most. Split the batch.")


def _refused_by_database(error: psycopg.Error) -> Response:
    status = 413 if isinstance(error, psycopg.errors.ProgramLimitExceeded) else 400
    return problem(status, f"{error.diag.message_primary}. {error.diag.message_hint or ''}".strip())


def _beyond_duties(error: psycopg.Error) -> Response:
    return problem(403, "This server's database role lacks the duty for that; see reel.set_duties.")


def _unavailable(error: psycopg.Error) -> Response:
    current_app.logger.warning("database unavailable: %s", error)
    response = problem(503, "The database is not available. Sending the request again is safe.")
    response.headers["Retry-After"] = "1"
    return response
