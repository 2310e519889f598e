"""load, and looking at or undoing what was loaded."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import psycopg
import rich.progress
import typer

from pgreel.batch.loaders.lists import LIST_FIELDS
from pgreel.batch.loaders.load import load_file, update_profiles
from pgreel.batch.loaders.options import DateOrder, DecimalMark, Dialect, Kind, LoadOptions
from pgreel.batch.loaders.staging import Progress
from pgreel.cli.load_report import summarise
from pgreel.cli.output import AsJson, describe_error, messages, say, show_json, show_rows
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
    constants: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="FIELD=VALUE", help="Give every record this value."),
    ] = None,
    translations: Annotated[
        list[str] | None,
        typer.Option("--translate", metavar="FIELD:FROM=TO", help="Read one value as another."),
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
    list_separator: Annotated[
        list[str] | None,
        typer.Option(metavar="[FIELD=]MARK", help="What stands between a list's values in a cell."),
    ] = None,
    dialect: Annotated[
        Dialect | None,
        typer.Option(help="csv has quotes, copy has PostgreSQL's escapes, plain has neither."),
    ] = None,
    reading: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Keep this beside another load of the same events file."),
    ] = None,
    db: Database = None,
    as_json: AsJson = False,
) -> None:
    """Load CSV, TSV, JSON, xlsx, Parquet, MovieLens or XMLTV files, packed or not."""
    options = LoadOptions(
        kind,
        dict(map(_split_mapping, column_map or [])),
        [name.strip() for name in columns.split(",")] if columns else None,
        encoding,
        date_order,
        decimal,
        timezone,
        rating_max,
        dialect,
        dict(map(_split_separator, list_separator)) if list_separator else None,
        dict(map(_split_constant, constants)) if constants else None,
        _by_field(translations) if translations else None,
        reading,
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
                summarise(path, kind, report)
            all_refused |= report.refused > 0 and report.stored + report.unchanged == 0
    raise typer.Exit(all_refused)


def _split_mapping(mapping: str) -> tuple[str, str]:
    column, equals, field = mapping.rpartition("=")
    if not (column and equals):
        raise typer.BadParameter(f"--map takes COLUMN=FIELD, not {mapping!r}")
    return column, field.strip()


def _split_constant(constant: str) -> tuple[str, str]:
    field, _, value = constant.partition("=")
    if not value.strip():
        raise typer.BadParameter(f"--set takes FIELD=VALUE, not {constant!r}")
    return field.strip(), value.strip()


def _split_separator(given: str) -> tuple[str, str]:
    field, _, mark = given.partition("=")
    if not (field and mark):
        return "*", given
    if field not in LIST_FIELDS:
        raise typer.BadParameter(f"--list-separator: {field!r} is no field that holds a list")
    return field, mark


def _by_field(translations: list[str]) -> dict[str, dict[str, str]]:
    words: dict[str, dict[str, str]] = {}
    for translation in translations:
        field, _, pair = translation.partition(":")
        theirs, equals, ours = pair.rpartition("=")
        if not equals:
            raise typer.BadParameter(f"--translate takes FIELD:FROM=TO, not {translation!r}")
        words.setdefault(field.strip(), {})[theirs.strip()] = ours.strip()
    return words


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
        update_profiles(connection, progress)
    say(f"Load {load_id} is undone: {count:,} records taken back. Next: pgreel refresh")
