"""Each page is a template and its queries, all on the public views and functions."""

import re
from collections.abc import Callable

from flask import Response, abort, request

from pgreel.app.console.tables import render

# Today at the chosen time of the operator's day; without one, now.
CLOCK = """coalesce((
    SELECT ((now() AT TIME ZONE zone)::date + %s::time) AT TIME ZONE zone
    FROM reel.settings, coalesce(value #>> '{}', 'UTC') zone
    WHERE (model, name) = ('operator', 'timezone')), now())"""
ZONE = """(SELECT coalesce(value #>> '{}', 'UTC') FROM reel.settings
           WHERE (model, name) = ('operator', 'timezone'))"""


def health() -> Response:
    return render(
        "health.html",
        {
            "health": ("SELECT * FROM reel.health ORDER BY status = 'ok', status, name",),
            "models": (
                """SELECT model, version, engine, as_of, published_at FROM reel.models
                   WHERE published_at IS NOT NULL ORDER BY model""",
            ),
        },
    )


def household() -> Response:
    user, time = request.args.get("user_id"), request.args.get("time") or None
    if not user:
        some = "SELECT DISTINCT user_id FROM (SELECT user_id FROM reel.events LIMIT 500) e LIMIT 20"
        return render("household.html", {"households": (some,)})
    return render(
        "household.html",
        {
            "screen": (
                f"""SELECT h.*, to_char(starts_at AT TIME ZONE {ZONE}, 'HH24:MI') AS local_start,
                        coalesce(i.genres, series.genres) AS genres, i.runtime_minutes
                    FROM reel.home(%s, 6, {CLOCK}) h JOIN reel.items i USING (item_id)
                    LEFT JOIN reel.items series ON series.item_id = i.series_id
                    ORDER BY row_rank, rank""",
                user,
                time,
            ),
            "history": (
                """SELECT item_id, title, kind, genres, rating, rated_at, slots
                   FROM reel_core.ratings_of(%s) JOIN reel.items USING (item_id)
                   ORDER BY rated_at DESC NULLS LAST, item_id LIMIT 200""",
                user,
            ),
        },
    )


def item() -> Response:
    if not (wanted := request.args.get("item_id")):
        words = request.args.get("title", "")
        found = """SELECT item_id, title, kind, genres FROM reel.items
                   WHERE series_id IS NULL
                       AND strpos(lower(coalesce(title, item_id)), lower(%s)) > 0
                   ORDER BY NOT catalogued, item_id LIMIT 50"""
        return render("item.html", {"items": (found, words)})
    return render(
        "item.html",
        {
            "item": (
                """SELECT item_id, title, kind, genres, year, min_age, packages, available_from,
                       available_until, withdrawn_at, synopsis
                   FROM reel.items WHERE item_id = %s""",
                wanted,
            ),
            "neighbours": (
                """SELECT model, rank, item_id, title, score
                   FROM reel.models, reel.similar_items(%s, 10, model)
                   WHERE published_at IS NOT NULL AND model NOT IN ('auto', 'popular', 'trending')
                       AND source = model
                   ORDER BY model, rank""",
                wanted,
            ),
        },
    )


def models() -> Response:
    return render(
        "models.html",
        {
            "choice": ("SELECT why FROM reel.auto",),
            "quality": (
                """SELECT label, ndcg, ndcg - ndcg_margin AS low, ndcg + ndcg_margin AS high,
                       recall, coverage
                   FROM reel.split_results WHERE ndcg IS NOT NULL AND study_id = (
                       SELECT study_id FROM reel.split_results WHERE ndcg IS NOT NULL
                       ORDER BY for_tuning, study_id DESC LIMIT 1)
                   ORDER BY ndcg DESC""",
            ),
            "long_tail": (
                """SELECT rank, item_id, title, ratings, cumulative_share
                   FROM (SELECT *, count(*) OVER () AS titles FROM reel.long_tail) t
                   WHERE rank <= 10 OR rank = titles OR mod(rank, titles / 200 + 1) = 0
                   ORDER BY rank""",
            ),
        },
    )


def effect() -> Response:
    if not re.fullmatch(r"[1-9][0-9]{0,3}", days := request.args.get("days") or "30"):
        abort(400, "days must be from 1 to 9999.")
    since = "now() - make_interval(days => %s)"
    return render(
        "effect.html",
        {
            "empirical_recall": (f"SELECT * FROM reel.empirical_recall({since})", int(days)),
            "funnel": (
                f"""SELECT *, played::float8 / served AS play_rate
                    FROM reel.funnel({since}) WHERE position <= 10""",
                int(days),
            ),
            "daily_use": (
                f"SELECT * FROM reel.daily_use WHERE day >= {since} ORDER BY day",
                int(days),
            ),
        },
        days=days,
    )


def lift() -> Response:
    return render(
        "lift.html",
        {
            "lifts": (
                """SELECT launch, lift, low AS lift_low, high AS lift_high, validation_error,
                       customer_base, fitted_at FROM reel.lifts ORDER BY lift_id DESC LIMIT 20""",
            ),
            "weeks": (
                """SELECT week, phase, views, forecast, low, high, customers, new_customers
                   FROM reel.lift_weeks WHERE lift_id = (SELECT max(lift_id) FROM reel.lifts)
                   ORDER BY week""",
            ),
        },
    )


def experiments() -> Response:
    name = request.args.get("name") or None
    return render(
        "experiments.html",
        {
            "report": ("SELECT * FROM reel.experiment_report(%s)", name),
            "arms": ("SELECT * FROM reel.experiments ORDER BY started_at DESC, arm LIMIT 200",),
        },
    )


PAGES: dict[str, Callable[[], Response]] = {"/": health} | {
    f"/{page.__name__}": page for page in (household, item, models, effect, lift, experiments)
}
