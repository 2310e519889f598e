"""Read-only pages for analysts, rendered on the server."""

from flask import Blueprint, Response, redirect, render_template, request, url_for
from werkzeug.wrappers import Response as AnyResponse

from pgreel.app.auth import scope_of
from pgreel.app.console import charts, pages, tables
from pgreel.keys import Scope

COOKIE = "pgreel_console"
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; "
        "frame-ancestors 'none'; base-uri 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}

console = Blueprint(
    "console", __name__, url_prefix="/console", template_folder="templates", static_folder="static"
)
console.add_app_template_filter(tables.cell)
console.add_app_template_global(charts.plot)
console.add_app_template_global(tables.link)
for path, page in pages.PAGES.items():
    console.add_url_rule(path, page.__name__, page, methods=["GET", "POST"])


@console.before_request
def check_key() -> AnyResponse | None:
    """A key comes from the form, a link or a header, and then lives in a cookie."""
    if request.endpoint == "console.static":
        return None
    sent = request.form.get("key") or request.args.get("key")
    bearer = request.authorization.token if request.authorization else None
    scope = scope_of(sent or bearer or request.cookies.get(COOKIE))
    if scope not in Scope.ANALYST.included_in():
        return Response(render_template("login.html", refused=bool(sent)), 401)
    if not sent:
        return None
    query: dict[str, object] = {
        name: value for name, value in request.args.items() if name != "key"
    }
    response = redirect(tables.link(str(request.endpoint), query), 303)
    response.set_cookie(
        COOKIE,
        sent,
        path=url_for("console.health"),
        httponly=True,
        samesite="Lax",
        secure=request.is_secure,
    )
    return response


@console.after_request
def add_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    return response
