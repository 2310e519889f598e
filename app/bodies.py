"""A request's JSON body."""

import json

from flask import request
from werkzeug.exceptions import BadRequest, RequestEntityTooLarge


def read_json() -> object:
    # A max_age in the query must not pass for a limit that was stored.
    if request.args:
        raise BadRequest("This route takes no query parameters. Put them in the JSON body.")
    body = request.get_data()
    # A chunked body is cut at the limit, not refused.
    if len(body) == request.max_content_length and request.content_length is None:
        raise RequestEntityTooLarge
    try:
        return json.loads(body)
    except (ValueError, RecursionError) as error:
        raise BadRequest(f"The body is not JSON: {error}") from error
