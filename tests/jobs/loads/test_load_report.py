import gzip

import psycopg
import pytest
from support.files import column, stored
from support.reel import pgreel

VIEWS = """Profile Name,Start Time,Duration,Title,Stars
Ann,2024-05-01 20:00:00Z,00:00:06,Trailer,1
Ann,2024-05-02 20:00:00Z,00:20:00,Harbour,5
"""
PLAYS = {"Profile Name": "user_id", "Title": "item_id"}
TIMED = PLAYS | {"Start Time": "at", "Duration": "seconds"}


def test_a_load_with_more_columns_replaces_the_first(reel, load):
    first = load(VIEWS, column_map=PLAYS)
    assert load(VIEWS, column_map=TIMED).replaced == [first.load_id]
    assert [row[3] for row in stored(reel)] == [1200, 6]
    assert reel.ratings() == {("Ann", "Harbour"): 4}


def test_so_does_one_of_the_same_log_when_it_is_packed_or_has_grown(reel, tmp_path):
    log, packed = tmp_path / "log.csv", tmp_path / "log.gz"
    log.write_text(VIEWS)
    first = reel.load("events", log, column_map=PLAYS)
    packed.write_bytes(gzip.compress(VIEWS.encode()))
    second = reel.load("events", packed, column_map=PLAYS | {"Start Time": "at"})
    assert second.replaced == [first.load_id]
    log.write_text(VIEWS + "Bo,2024-05-03 20:00:00Z,00:30:00,Harbour,5\n")
    third = reel.load("events", log, column_map=TIMED)
    assert third.replaced == [second.load_id]
    assert sorted(row[3] for row in stored(reel)) == [6, 1200, 1800]

    log.write_text(log.read_text() + "Cy,2024-05-03 20:00:00Z,00:01:00,Harbour,5\n")
    assert reel.load("events", log, column_map=TIMED).replaced == []
    log.write_text(VIEWS.replace("Ann", "Di") * 3)  # another log in its place
    assert reel.load("events", log, column_map=PLAYS).replaced == []


def test_a_reading_that_refuses_everything_replaces_nothing(reel, load):
    load(VIEWS, column_map=TIMED)
    with pytest.raises(psycopg.errors.InvalidParameterValue, match='line 2: at "00:00:06"'):
        load(VIEWS, column_map=PLAYS | {"Duration": "at"})
    assert len(stored(reel)) == 2


def test_readings_with_other_names_stay_side_by_side(reel, load):
    load(VIEWS, column_map=PLAYS)
    assert load(VIEWS, column_map=PLAYS | {"Stars": "rating"}, reading="stars").replaced == []
    load(VIEWS, column_map=TIMED)
    assert sorted(column(reel, "type::text", "events")) == ["play", "play", "rating", "rating"]


def test_the_report_accounts_for_every_line_and_shows_what_was_understood(reel, tmp_path):
    (tmp_path / "items.csv").write_text(
        'Catalogue\nName,type,genres,synopsis\n\nx,Doku,"A, B","two\nlines"\ny,Hörspiel,,\n'
    )
    arguments = "load", "items", tmp_path / "items.csv", "--db", reel.url, "--map", "Name=item_id"
    arguments += "--map", "type=kind", "--translate", "kind:Doku=programme", "--set", "year=1999"
    result = pgreel(*arguments)
    assert result.stdout.splitlines()[1:] == [
        "Read 6 lines: 2 records, 2 header, 1 blank, 1 within quotes.",
        '  line 4: item_id "x", genres ["A", "B"], kind "programme", synopsis "two\\nlines", '
        "year 1999",
    ]
    assert "--translate 'kind:Hörspiel=WORD'" in result.stderr


def plays(seconds, item="film"):
    return "user_id,item_id,seconds\n" + "".join(f"{n},{item},{seconds}\n" for n in range(30))


def catalogue(row):
    return "item_id,runtime_minutes,genres\n" + "".join(row.format(n) + "\n" for n in range(30))


@pytest.mark.parametrize(
    ("kind", "content", "warning"),
    [
        ("events", plays(45), "zap"),
        ("events", plays(45, "clip"), None),
        ("events", plays(2700), None),
        ("events", plays(270_000), "milliseconds"),
        ("events", plays(2700, "FILM"), "catalogue"),
        ("items", catalogue("{},90,Drama"), None),
        ("items", catalogue("{},5400,Drama"), "seconds in place of minutes"),
        ("items", catalogue("same,90,{}"), "repeat an item_id"),
        ("items", catalogue("{},90,Drama + Comedy + Science fiction"), "--list-separator"),
    ],
    ids=lambda value: value if len(str(value)) < 30 else "",
)
def test_an_implausible_result_is_named(reel, load, kind, content, warning):
    reel.upsert({"item_id": "film"}, {"item_id": "clip", "kind": "clip"})
    found = load(content, kind).warnings
    assert [warning in text for text in found] == ([True] if warning else [])
