import json
from urllib.error import HTTPError
from urllib.request import Request, urlopen


def fetch(url, key="", body=None, method=None):
    """The status, and the answer as JSON where it is that."""
    data = body if isinstance(body, bytes | None) else json.dumps(body).encode()
    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
    try:
        response = urlopen(Request(url, data, headers, method=method), timeout=30)
    except HTTPError as error:
        response = error
    with response:
        text = response.read().decode()
    return response.status, json.loads(text) if "json" in response.headers["Content-Type"] else text
