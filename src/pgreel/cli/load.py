"""load, and looking at or undoing what was loaded."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import psycopg
import rich.progress
import typer

from pgreel.batch.files.options import DateOrder, DecimalMark, Kind, LoadOptions
from pgreel.batch.load import GuideReport, LoadReport, Progress, fold, load_file
from pgreel.cli.output import AsJson, describe_error, messages, say, show_json, show_rows, tell
from pgreel.cli.target import Database, reading, writing
from pgreel.database import fetch_rows, fetch_value
from pgreel.errors import PgreelError

commands = typer.Typer()


@commands.command()
def load(
    context: typer.Context,
    kind: Kind,
    files: list[Path],
    column_map: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="COLUMN=FIELD", help="Read a column as this field."),
    ] = None,
    columns: Annotated[
        str | None, typer.Option(metavar="A,B,...", help="The columns of a file without a header.")
    ] = None,
    timezone: Annotated[
        str | None, typer.Option(help="For times without an offset, such as Europe/Rome.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(help="Such as cp1252. Default: UTF-8, or what XML declares.")
    ] = None,
    rating_max: Annotated[
        float | None, typer.Option(help="The top of the file's rating scale, such as 10.")
    ] = None,
    date_order: Annotated[DateOrder | None, typer.Option(help="For 01/02/2025.")] = None,
    decimal: Annotated[DecimalMark | None, typer.Option(help="For 1,234 and 1.234.")] = None,
    db: Database = None,
    as_json: AsJson = False,
) -> None:
    """Load CSV, TSV, JSON Lines, MovieLens or XMLTV files, gzipped or not."""
    options = LoadOptions(
        kind,
        dict(map(_split_mapping, column_map or [])),
        [name.strip() for name in columns.split(",")] if columns else None,
        encoding,
        date_order,
        decimal,
        timezone,
        rating_max,
    )
    all_refused = False
    with writing(context, db) as connection:
        for path in files:
            try:
                with progress_bars() as progress:
                    report = load_file(connection, path, options, progress)
            except (PgreelError, psycopg.Error) as error:
                raise PgreelError(f"{path}: {describe_error(error)}") from error
            if as_json:
                show_json({"file": str(path)} | asdict(report))
            else:
                _summarise(path, kind, report)
            all_refused |= report.refused > 0 and report.stored + report.unchanged == 0
    raise typer.Exit(all_refused)


def _split_mapping(mapping: str) -> tuple[str, str]:
    column, equals, field = mapping.rpartition("=")
    if not (column and equals):
        raise typer.BadParameter(f"--map takes COLUMN=FIELD, not {mapping!r}")
    return column, field.strip()


@contextmanager
def progress_bars() -> Iterator[Progress]:
    tasks: dict[str, rich.progress.TaskID] = {}
    with rich.progress.Progress(
        console=messages, transient=True, disable=not messages.is_terminal
    ) as bars:

        def advance(stage: str, done: float, total: float) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(stage)
            bars.update(tasks[stage], completed=done, total=total)

        yield advance


def _summarise(path: Path, kind: Kind, report: LoadReport) -> None:
    counts = f"stored, {report.unchanged:,} unchanged, {report.refused:,} refused"
    if isinstance(report, GuideReport):
        say(f"{path}: {report.stored:,} airings {counts}, {report.removed:,} old ones removed.")
        for verb, tally in ("Mended", report.mended), ("Skipped", report.skipped):
            say(f"{verb}: " + (", ".join(f"{n:,} ({why})" for why, n in tally.items()) or "none"))
    else:
        say(
            f"{path}: {report.stored:,} {kind} {counts}. "
            f"To take it back: pgreel undo {report.load_id}"
        )
    for load_id in report.replaced:
        tell(f"This replaces load {load_id}, which read the same file with other options.")
    if report.ignored_columns:
        tell(f"Ignored: {', '.join(report.ignored_columns)}. To use one, give --map COLUMN=FIELD.")
    for refusal in report.first_refusals:
        tell(f"Refused line {refusal['line']}: {refusal['cause']}")
    if report.refused:
        tell(f"The refused records are kept: pgreel refusals {report.load_id}")


@commands.command()
def loads(context: typer.Context, db: Database = None, as_json: AsJson = False) -> None:
    """List the files loaded and the tables attached."""
    with reading(context, db) as connection:
        rows = fetch_rows(connection, "SELECT * FROM reel.loads ORDER BY load_id")
    show_rows(rows, as_json=as_json, hide=["finished_at"])


@commands.command()
def refusals(
    context: typer.Context,
    load_id: Annotated[
        int | None, typer.Argument(help="Default: the newest, from any source.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1)] = 100,
    db: Database = None,
    as_json: AsJson = False,
) -> None:
    """Show refused records, with their line and cause."""
    query = """SELECT * FROM reel.refusals WHERE %s::bigint IS NULL OR load_id = %s
               ORDER BY CASE WHEN %s::bigint IS NULL THEN refused_at END DESC, line LIMIT %s"""
    with reading(context, db) as connection:
        rows = fetch_rows(connection, query, load_id, load_id, load_id, limit)
    show_rows(rows, as_json=as_json, hide=["source", "kind", "refused_at"])


@commands.command()
def undo(context: typer.Context, load_id: int, db: Database = None) -> None:
    """Take back a load. What another load or call also sent stays."""
    with writing(context, db) as connection, progress_bars() as progress:
        count = fetch_value(connection, "SELECT reel.undo_load(%s::integer)", load_id)
        fold(connection, progress)
    say(f"Load {load_id} is undone: {count:,} records taken back. Next: pgreel refresh")
