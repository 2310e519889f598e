"""pgreel beside its peers, on Linux: `uv run --group bench python -m bench --help`."""

import typer

from bench.citus import citus
from bench.drill import drill
from bench.flat import filters, heartbeats
from bench.live import guide, screens
from bench.next_view import next_view
from bench.realtime import million, throughput
from bench.replay import replay
from bench.reports import reports
from bench.sources import sources
from bench.suite import compare

cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    compare, next_view, throughput, million, replay, guide, screens, heartbeats, filters, reports,
    sources, citus, drill,
):  # fmt: skip
    cli.command()(command)
cli()
