"""Batches of records. The database judges each one alone."""

import json

from flask import Response
from flask_openapi3.models import RequestBody
from pydantic import BaseModel, Field
from werkzeug.exceptions import BadRequest

from pgreel.app import record_schemas
from pgreel.app.auth import guarded_blueprint
from pgreel.app.bodies import read_json
from pgreel.app.pool import change, warnings
from pgreel.app.problems import documented, problem
from pgreel.batch.loaders.records import Unreadable, to_jsonb
from pgreel.keys import Scope

api = guarded_blueprint("ingest", Scope.WRITE)

LARGEST_BATCH = 10_000


class Refusal(BaseModel):
    line: int = Field(description="The record's place in the array, from 1")
    cause: str


class Receipt(BaseModel):
    stored: int
    unchanged: int
    refused: int
    refusals: list[Refusal]


@api.post("/events", responses={200: Receipt} | documented(413))
def record_events() -> Response:
    """Record events; they count from the next list on"""
    return pass_on("record_json_events", read_json())


class ItemReceipt(Receipt):
    warning: str | None = Field(None, description="Names unknown age labels, if there are any")


@api.put("/items", responses={200: ItemReceipt} | documented(413))
def upsert_items() -> Response:
    """Add items, or change the named fields of known ones"""
    return pass_on("upsert_json_items", read_json())


class GuideReceipt(Receipt):
    removed: int
    mended: dict[str, int]
    skipped: dict[str, int]
    unknown_labels: list[str]


@api.put("/guide", responses={200: GuideReceipt} | documented(413))
def load_guide() -> Response:
    """Replace, on each channel, the span that these airings cover"""
    return pass_on("load_json_guide", read_json())


@api.put("/channels", responses={200: Receipt} | documented(413))
def upsert_channels() -> Response:
    """Add channels, or change the named fields of known ones"""
    return pass_on("upsert_json_channels", read_json())


for path, method, record in (
    ("/v1/events", "post", record_schemas.Event),
    ("/v1/items", "put", record_schemas.Item),
    ("/v1/guide", "put", record_schemas.Airing),
    ("/v1/channels", "put", record_schemas.Channel),
):
    schema = {"type": "array", "maxItems": LARGEST_BATCH, "items": record.model_json_schema()}
    getattr(api.paths[path], method).requestBody = RequestBody.model_validate(
        {"required": True, "content": {"application/json": {"schema": schema}}}
    )


def pass_on(function: str, records: object) -> Response:
    if not isinstance(records, list):
        raise BadRequest("The body must be a JSON array. Put a single record in [ ] too.")
    if len(records) > LARGEST_BATCH:
        return problem(413, f"A batch holds at most {LARGEST_BATCH} records, not {len(records)}.")

    texts, faults = [], {}
    for line, text in enumerate(map(to_jsonb, records), start=1):
        if isinstance(text, Unreadable):
            faults[line] = text.cause
            text = text.text_as_json()
        texts.append(text)
    with warnings() as warned:
        receipt = change(
            f"SELECT to_json(reel_core.{function}(%s, %s))::text",
            f"[{','.join(texts)}]",
            json.dumps(faults),
        )
    if warned:
        receipt = json.dumps(json.loads(receipt) | {"warning": warned[-1]})
    return Response(receipt + "\n", mimetype="application/json")
