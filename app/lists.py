"""Recommendations and similar items."""

import json
import uuid

from flask import Response
from pydantic import AwareDatetime, BaseModel, Field

from pgreel.app.auth import guarded_blueprint
from pgreel.app.pool import call
from pgreel.app.queries import StrictQuery, Text
from pgreel.keys import Scope

api = guarded_blueprint("lists", Scope.READ)


class ListQuery(StrictQuery):
    n: int = Field(5, ge=1, le=1000)
    model: Text = "auto"
    at: AwareDatetime | None = Field(None, description="The clock; by default, now")
    max_age: int | None = Field(None, ge=0, le=999)
    catalog: Text | None = None
    genres: list[Text] = Field([], description="Any of these; repeat the parameter for each")
    kinds: list[Text] = Field([])
    packages: list[Text] = Field([])
    exclude: list[Text] = Field([], description="Item ids to leave out, such as the last page's")


class RecommendationsQuery(ListQuery):
    user_id: Text


class SimilarQuery(ListQuery):
    item_id: Text
    user_id: Text | None = Field(None, description="Whose history and limits apply")


class Recommendation(BaseModel):
    rank: int
    item_id: str
    title: str | None
    score: float
    source: str = Field(description="The model that gave this row")
    reason: str
    because_item_id: str | None


class RecommendationList(BaseModel):
    request_id: str
    items: list[Recommendation]


@api.get("/recommendations", responses={200: RecommendationList})
def recommendations(query: RecommendationsQuery) -> Response:
    """The best titles that a user may watch and has not"""
    return _answer("recommend", "user_id", query)


@api.get("/similar", responses={200: RecommendationList})
def similar(query: SimilarQuery) -> Response:
    """The titles most like one item"""
    return _answer("similar_items", "item_id", query)


def _answer(function: str, subject: str, query: ListQuery) -> Response:
    context = query.model_dump(exclude={subject, "n", "model", "at"}, exclude_defaults=True)
    items = call(
        f"""SELECT coalesce(array_to_json(array_agg(r)), '[]')::text
            FROM reel.{function}(%s, %s, %s, coalesce(%s, now()), %s) r""",
        getattr(query, subject),
        query.n,
        query.model,
        query.at,
        json.dumps(context),
    )
    return Response(
        f'{{"request_id":"{uuid.uuid4()}","items":{items}}}\n',
        mimetype="application/json",
        headers={"Cache-Control": "no-store"},
    )
