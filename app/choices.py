"""What is chosen for one household or one item."""

from flask import Response, request
from flask_openapi3.models import RequestBody
from pydantic import BaseModel, ConfigDict, Field, RootModel, StrictBool
from werkzeug.exceptions import BadRequest

from pgreel.app.auth import guarded_blueprint
from pgreel.app.bodies import read_json
from pgreel.app.ingest import LARGEST_BATCH, Receipt, pass_on
from pgreel.app.pool import change, warnings
from pgreel.app.problems import documented
from pgreel.app.queries import Text
from pgreel.keys import Scope

api = guarded_blueprint("choices", Scope.WRITE)


@api.before_request
def check_body() -> Response | None:
    """flask-openapi3 takes a body that it cannot read for a missing one."""
    if request.method == "OPTIONS":
        return None
    body = read_json()
    if isinstance(body, list) and request.endpoint == "choices.set_household":
        return pass_on("upsert_json_households", body)
    if not (isinstance(body, dict) and request.is_json):
        raise BadRequest("The body must be one JSON object, with Content-Type: application/json.")
    return None


class StrictBody(BaseModel):
    """An id may come as a number, as it may in an event."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class Dismissal(StrictBody):
    user_id: Text
    item_id: Text


@api.post("/dismissals", responses={200: Dismissal})
def dismiss(body: Dismissal) -> dict[str, object]:
    """Take a title out of continue watching until it is played again"""
    change("SELECT reel.dismiss(%s, %s)", body.user_id, body.item_id)
    return body.model_dump()


class Consent(StrictBody):
    user_id: Text
    given: StrictBool


@api.put("/consent", responses={200: Consent})
def set_consent(body: Consent) -> dict[str, object]:
    """Opt a user in to collection and personalisation, or out"""
    change("SELECT reel.set_consent(%s, %s)", body.user_id, body.given)
    return body.model_dump()


class Preferences(StrictBody):
    """Each list that is given replaces the stored one."""

    user_id: Text
    actors: list[Text] | None = None
    directors: list[Text] | None = None
    genres: list[Text] | None = None


@api.put("/preferences", responses={200: Preferences})
def set_preferences(body: Preferences) -> dict[str, object]:
    """Store what a user says they like; it counts from the next list on"""
    lists = body.model_dump_json(exclude={"user_id"}, exclude_unset=True)
    stored = change("SELECT reel.set_preferences(%s, %s)", body.user_id, lists)
    return {"user_id": body.user_id, **stored}


class Household(StrictBody):
    """Only the named settings change, and a null clears one."""

    user_id: Text
    max_age: int | None = Field(None, ge=0, le=999, strict=True)
    packages: list[Text] | None = None
    shared: StrictBool | None = None


class HouseholdOrReceipt(RootModel[Household | Receipt]):
    """The stored settings of one household, or the receipt for an array."""


@api.put("/households", responses={200: HouseholdOrReceipt} | documented(413))
def set_household(body: Household) -> dict[str, object]:
    """Store the limits of a household, or of an array of them; they apply from the next list on"""
    settings = body.model_dump_json(exclude={"user_id"}, exclude_unset=True)
    stored = change("SELECT reel.set_household(%s, %s)", body.user_id, settings)
    return {"user_id": body.user_id, **stored}


ONE = {"$ref": "#/components/schemas/Household"}
ONE_OR_MANY = {"oneOf": [ONE, {"type": "array", "maxItems": LARGEST_BATCH, "items": ONE}]}
api.paths["/v1/households"].put.requestBody = RequestBody.model_validate(
    {"required": True, "content": {"application/json": {"schema": ONE_OR_MANY}}}
)


class Withdrawal(StrictBody):
    item_id: Text
    withdrawn: StrictBool


class WithdrawalReceipt(Withdrawal):
    warning: str | None = Field(description="Set where the item was not known")


@api.put("/withdrawals", responses={200: WithdrawalReceipt})
def set_withdrawal(body: Withdrawal) -> dict[str, object]:
    """Keep an item out of every list, or let it in again"""
    function = "withdraw_item" if body.withdrawn else "restore_item"
    with warnings() as warned:
        change(f"SELECT reel.{function}(%s)", body.item_id)
    return body.model_dump() | {"warning": warned[-1] if warned else None}
