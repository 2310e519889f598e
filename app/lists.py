"""Recommendations, similar items, what is on, and the home screen."""

import json
import uuid
from typing import Literal

from flask import Response, current_app, request
from pydantic import Field

from pgreel.app import list_schemas
from pgreel.app.auth import admit, guarded_blueprint, sent_key
from pgreel.app.pool import read
from pgreel.app.queries import StrictQuery, Text
from pgreel.keys import Scope, digest

api = guarded_blueprint("lists", Scope.READ)

READING_SCOPES = Scope.READ.included_in()
TIME = "reel_core.time_in(%s, 'at')"


class ListQuery(StrictQuery):
    n: int = Field(5, ge=1, le=1000)
    at: Text | None = Field(None, description="The clock: ISO 8601 or Unix time. By default, now")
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
    since: Text | None = Field(None, alias="from")
    until: Text | None = None


@api.get("/recommendations", responses={200: list_schemas.RecommendationList})
def recommendations(query: RecommendationsQuery) -> Response:
    """The best titles that a user may watch and has not"""
    return _answer("recommendations", query)


@api.get("/similar", responses={200: list_schemas.RecommendationList})
def similar(query: SimilarQuery) -> Response:
    """The titles most like one item"""
    return _answer("similar", query)


@api.get("/whats-on", responses={200: list_schemas.TileList})
def whats_on(query: WhatsOnQuery) -> Response:
    """The best programmes that are on now, next, or in a window"""
    return _answer("whats_on", query)


@api.get("/continue-watching", responses={200: list_schemas.TileList})
def continue_watching(query: UserQuery) -> Response:
    """What to resume, and next episodes"""
    return _answer("continue_watching", query)


@api.get("/home", responses={200: list_schemas.Home})
def home(query: UserQuery) -> Response:
    """A whole screen, with up to n tiles in each row"""
    return _answer("home", query)


def _answer(route: str, query: ListQuery) -> Response:
    context = query.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude={"n", "at"})
    user_id, item_id = context.pop("user_id", None), context.pop("item_id", None)
    model = context.pop("model", "auto")
    at, clock = ("%s", None) if query.at is None else (TIME, json.dumps({"at": query.at}))
    scope, body, note = read(
        f"SELECT reel_core.answer(%s, %s, %s, %s, %s, %s, %s, {at}, %s)",
        *(digest(sent_key()), READING_SCOPES),
        *(route, user_id, item_id, query.n, model, clock, json.dumps(context)),
    )
    admit(scope, Scope.READ)
    key = "rows" if route == "home" else "items"
    answer = f'{{"request_id":"{uuid.uuid4()}","{key}":{body}}}\n'
    if request.method == "GET":
        current_app.extensions["impressions"].add(user_id, route, note, answer)
    return Response(answer, mimetype="application/json", headers={"Cache-Control": "no-store"})
