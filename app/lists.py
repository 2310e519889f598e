"""Recommendations, similar items, what is on, and the home screen."""

import json
import uuid
from typing import Literal

from flask import Response, current_app, request
from pydantic import AwareDatetime, Field

from pgreel.app import list_schemas
from pgreel.app.auth import guarded_blueprint
from pgreel.app.pool import read
from pgreel.app.queries import StrictQuery, Text
from pgreel.keys import Scope

api = guarded_blueprint("lists", Scope.READ)

ITEMS = "SELECT coalesce(array_to_json(array_agg(r)), '[]')::text FROM {} r"
ROWS = """
    SELECT coalesce(json_agg(json_build_object(
        'row_name', row_name, 'title', row_title, 'items', items) ORDER BY row_rank), '[]')::text
    FROM (SELECT row_name, row_title, row_rank,
              jsonb_agg(to_jsonb(r) - 'row_name' - 'row_title' - 'row_rank' ORDER BY rank) AS items
          FROM {} r GROUP BY 1, 2, 3) rows"""


class ListQuery(StrictQuery):
    n: int = Field(5, ge=1, le=1000)
    at: AwareDatetime | None = Field(None, description="The clock; by default, now")
    max_age: int | None = Field(None, ge=0, le=999)
    catalog: Text | None = None
    genres: list[Text] = Field([], description="Any of these; repeat the parameter for each")
    kinds: list[Text] = Field([])
    packages: list[Text] = Field([])
    exclude: list[Text] = Field([], description="Item ids to leave out, such as the last page's")


class UserQuery(ListQuery):
    user_id: Text


class RecommendationsQuery(UserQuery):
    model: Text = "auto"


class SimilarQuery(ListQuery):
    item_id: Text
    model: Text = "auto"
    user_id: Text | None = Field(None, description="Whose history and limits apply")


class WhatsOnQuery(UserQuery):
    window: Literal["now", "next", "tonight"] | None = None
    since: AwareDatetime | None = Field(None, alias="from")
    until: AwareDatetime | None = None


@api.get("/recommendations", responses={200: list_schemas.RecommendationList})
def recommendations(query: RecommendationsQuery) -> Response:
    """The best titles that a user may watch and has not"""
    return _answer("recommend", query, "user_id", "n", "model")


@api.get("/similar", responses={200: list_schemas.RecommendationList})
def similar(query: SimilarQuery) -> Response:
    """The titles most like one item"""
    return _answer("similar_items", query, "item_id", "n", "model")


@api.get("/whats-on", responses={200: list_schemas.TileList})
def whats_on(query: WhatsOnQuery) -> Response:
    """The best programmes that are on now, next, or in a window"""
    return _answer("whats_on", query, "user_id", "n")


@api.get("/continue-watching", responses={200: list_schemas.TileList})
def continue_watching(query: UserQuery) -> Response:
    """What to resume, and next episodes"""
    return _answer("continue_watching", query, "user_id", "n")


@api.get("/home", responses={200: list_schemas.Home})
def home(query: UserQuery) -> Response:
    """A whole screen, with up to n tiles in each row"""
    return _answer("home", query, "user_id", "n")


def _answer(function: str, query: ListQuery, *leading: str) -> Response:
    """`leading` names the arguments before `at`. The other parameters are the context."""
    context = query.model_dump(
        mode="json", by_alias=True, exclude={*leading, "at"}, exclude_defaults=True
    )
    key, statement = ("rows", ROWS) if function == "home" else ("items", ITEMS)
    user_id = getattr(query, "user_id", None)
    rows = statement.format(f"reel.{function}({'%s, ' * len(leading)}coalesce(%s, now()), %s)")
    body, note = read(
        f"SELECT ARRAY[({rows}), reel_core.serving_note(%s, %s)::text]",
        *(getattr(query, name) for name in leading),
        query.at,
        json.dumps(context),
        user_id,
        getattr(query, "model", "auto"),
    )
    answer = f'{{"request_id":"{uuid.uuid4()}","{key}":{body}}}\n'
    if request.method == "GET":
        row_name = request.path.rpartition("/")[2].replace("-", "_")
        current_app.extensions["impressions"].add(user_id, row_name, note, answer)
    return Response(answer, mimetype="application/json", headers={"Cache-Control": "no-store"})
