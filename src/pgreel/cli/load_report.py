"""What `pgreel load` says of each file."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from pgreel.batch.loaders.load import GuideReport, LoadReport
from pgreel.batch.loaders.options import Kind
from pgreel.cli.output import say, tell

LONGEST_VALUE = 80
UNKNOWN_WORD = re.compile(r'(?:unknown )?(type|kind) "(.*)"')


def summarise(path: Path, kind: Kind, report: LoadReport) -> None:
    counts = f"stored, {report.unchanged:,} unchanged, {report.refused:,} refused"
    if isinstance(report, GuideReport):
        say(f"{path}: {report.stored:,} airings {counts}, {report.removed:,} old ones removed.")
        for verb, tally in ("Mended", report.mended), ("Skipped", report.skipped):
            say(f"{verb}: " + (", ".join(f"{n:,} ({why})" for why, n in tally.items()) or "none"))
    elif kind is Kind.HOUSEHOLDS:
        say(f"{path}: {report.stored:,} {kind} {counts}.")
    else:
        say(
            f"{path}: {report.stored:,} {kind} {counts}. "
            f"To take it back: pgreel undo {report.load_id}"
        )
    _show_reading(report)
    for load_id in report.replaced:
        tell(f"This replaces load {load_id}, which read the same file in another way.")
    if report.ignored_columns:
        tell(f"Ignored: {', '.join(report.ignored_columns)}. To use one, give --map COLUMN=FIELD.")
    for warning in report.warnings:
        tell(f"Warning: {warning}")
    if report.unknown_labels:
        tell(
            f"Unknown age labels, which count as 18: {', '.join(report.unknown_labels[:20])}. "
            "To say what one means: SELECT reel.set_age_label(system, label, age)"
        )
    _show_refusals(report)


def _show_reading(report: LoadReport) -> None:
    parts = [f"{report.read:,} records", *(f"{n:,} {why}" for why, n in report.other_lines.items())]
    lines = "" if report.lines is None else f"{report.lines:,} lines: "
    choices = f" ({'; '.join(report.choices)})" if report.choices else ""
    say(f"Read {lines}{', '.join(parts)}{choices}.")
    for sample in report.samples:
        say(f"  line {sample['line']}: {_fields(sample)}")


def _fields(sample: Mapping[str, object]) -> str:
    names = sorted(sample.keys() - {"line"}, key=lambda name: (not name.endswith("_id"), name))
    texts = {name: json.dumps(sample[name], ensure_ascii=False) for name in names}
    return ", ".join(
        f"{name} {text[:LONGEST_VALUE]}{'...' * (len(text) > LONGEST_VALUE)}"
        for name, text in texts.items()
    )


def _show_refusals(report: LoadReport) -> None:
    for refusal in report.first_refusals:
        tell(f"Refused line {refusal['line']}: {refusal['cause']}")
    words = (UNKNOWN_WORD.match(refusal["cause"]) for refusal in report.first_refusals)
    if word := next(filter(None, words), None):
        tell(f"To read a word as a known one, give --translate '{word[1]}:{word[2]}=WORD'.")
    if report.refused:
        tell(f"The refused records are kept: pgreel refusals {report.load_id}")
