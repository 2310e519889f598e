"""What all routes' parameters have in common."""

from functools import cache
from typing import Annotated, Any

from flask import request
from pydantic import BaseModel, Field, model_validator

Text = Annotated[str, Field(min_length=1, max_length=256, pattern=r"^[^\x00]*$")]


class StrictQuery(BaseModel):
    @classmethod
    @cache
    def model_json_schema(cls, *arguments: Any, **options: Any) -> dict[str, Any]:  # type: ignore[override]
        """flask-openapi3 asks for it on every request, which would take longer than the list."""
        return super().model_json_schema(*arguments, **options)

    @model_validator(mode="before")
    @classmethod
    def refuse_unknown_and_repeated(cls, values: Any) -> Any:
        """A mistyped or doubled max_age must not quietly lift a limit."""
        known = {field.alias or name: field for name, field in cls.model_fields.items()}
        for name, sent in request.args.lists():
            if name not in known:
                raise ValueError(f"unknown parameter {name!r}; known: {', '.join(known)}")
            if len(sent) > 1 and known[name].default != []:
                raise ValueError(f"{name} is given {len(sent)} times")
        return values
