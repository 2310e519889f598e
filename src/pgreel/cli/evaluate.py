from enum import StrEnum
from typing import Annotated, Any

import typer

from pgreel.cli.output import AsJson, say, show_json, show_rows
from pgreel.cli.runs import run_request
from pgreel.cli.target import Database, writing
from pgreel.cli.times import At, read_time
from pgreel.database import fetch_rows

commands = typer.Typer()


class Protocol(StrEnum):
    SPLIT = "split"
    PAPER = "paper"


ORDER = {Protocol.SPLIT: "ndcg DESC, label", Protocol.PAPER: "model, recall DESC, label"}


@commands.command()
def evaluate(
    context: typer.Context,
    protocol: Annotated[
        Protocol, typer.Option(help="A split at a date, or each rating hidden in turn.")
    ] = Protocol.SPLIT,
    model: Annotated[list[str] | None, typer.Option(help="Default: all.")] = None,
    at: At = None,
    cut: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="The end of training. Default: a week before the end."),
    ] = None,
    n: Annotated[int | None, typer.Option("-n", "--n", help="Default: 10; for paper, 5.")] = None,
    max_tests: Annotated[int | None, typer.Option(help="Users; for paper, ratings.")] = None,
    db: Database = None,
    as_json: AsJson = False,
) -> None:
    """Measure the models on held-out data, without touching what is served."""
    with writing(context, db) as connection:
        run_id = run_request(
            connection,
            "reel_core.evaluation_request(%s, %s, %s, %s, %s::integer, %s::integer)",
            protocol.value,
            model,
            read_time(connection, at),
            read_time(connection, cut, "--cut") if cut else None,
            n,
            max_tests,
        )
        results = fetch_rows(
            connection,
            f"""SELECT r.* FROM reel.{protocol}_results r JOIN reel_core.studies s USING (study_id)
                WHERE s.run_id = %s AND s.protocol = %s ORDER BY {ORDER[protocol]}""",
            run_id,
            protocol.value,
        )
    if as_json:
        show_json(results)
    elif not results:
        say("Nothing was tried: lsa needs a catalogue, and trending needs dated events.")
    else:
        (_show_paper if protocol is Protocol.PAPER else _show_split)(results)
        for verdict in filter(None, (row.get("verdict") for row in results)):
            say(f"\n{verdict}.")
        say(f"\nKept in reel.{protocol}_results as study {results[0]['study_id']}.")


def _show_paper(results: list[dict[str, Any]]) -> None:
    first = results[0]
    say(f"Recall@{first['n']} in {first['tests']:,} tests, as of {first['as_of']:%Y-%m-%d}\n")
    columns = {
        "overall": "recall",
        "not top 10": "recall_not_top_10",
        "long tail": "recall_long_tail",
    }
    show_rows(
        [
            {"model": row["label"]}
            | {name: "" if row[key] is None else f"{row[key]:.1%}" for name, key in columns.items()}
            for row in results
        ]
    )


def _show_split(results: list[dict[str, Any]]) -> None:
    first = results[0]
    held_out = (
        f"viewing after {first['cut']:%Y-%m-%d %H:%M %Z}" if first["cut"] else "a random fifth"
    )
    say(f"Top {first['n']} for {first['test_users']:,} users, against {held_out}; 95% intervals\n")

    def interval(row: dict[str, Any], name: str, digits: int) -> str:
        if row[name] is None:
            return ""
        return f"{row[name]:.{digits}f} ± {row[f'{name}_margin'] or 0:.{digits}f}"

    show_rows(
        [
            {"model": ("auto: " if row["model"] == "auto" else "") + row["label"]}
            | {name: interval(row, name, 4) for name in ("ndcg", "recall", "precision")}
            | {"novelty": interval(row, "novelty", 1), "coverage": f"{row['coverage'] or 0:.1%}"}
            for row in results
        ]
    )
