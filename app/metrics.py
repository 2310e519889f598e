"""Prometheus metrics. `pgreel serve` gives its workers a folder in which they add them up."""

import os
import time

from flask import Flask, Response, g, request
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    REGISTRY,
    CollectorRegistry,
    Counter,
    Histogram,
    generate_latest,
    multiprocess,
)

REQUESTS = Counter("pgreel_requests", "Requests answered", ["route", "status"])
SECONDS = Histogram(
    "pgreel_request_seconds",
    "Time to answer a request",
    ["route"],
    buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5),
)
DROPPED = Counter("pgreel_impressions_dropped", "Served lists that could not be logged")


def attach(app: Flask) -> None:
    app.before_request(_start)
    app.after_request(_count)
    app.add_url_rule("/metrics", "metrics", _report)


def _start() -> None:
    g.began = time.perf_counter()


def _count(response: Response) -> Response:
    # The rule, not the path, so that no caller can invent labels.
    route = request.url_rule.rule if request.url_rule else "unknown"
    REQUESTS.labels(route, response.status_code).inc()
    SECONDS.labels(route).observe(time.perf_counter() - g.began)
    return response


def _report() -> Response:
    registry = REGISTRY
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        registry = CollectorRegistry()
        multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return Response(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)
