import bz2
import csv
import gzip
import lzma
import random
import sys
import tarfile
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import pyarrow
import pytest
from support.files import as_csv, as_parquet, as_workbook, as_zip, causes, column, stored
from support.guide import schedule

from pgreel.batch.loaders.options import Dialect
from pgreel.errors import PgreelError

EVENING = datetime(2025, 3, 1, 20, tzinfo=UTC)
VIEWS = b"user_id,item_id\na,b\n"
GUIDE = b'<tv><programme start="202503010100" channel="c"><title>T</title></programme></tv>'
PACKINGS = {
    "none": bytes,
    "gzip": gzip.compress,
    "xz": lzma.compress,
    "bz2": bz2.compress,
    "zip": lambda content: as_zip({"d/": "", "d/file": content, "__MACOSX/d/._file": "x"}),
}


@pytest.mark.parametrize("packing", PACKINGS)
def test_a_file_is_known_by_its_content_not_its_name(reel, load, packing):
    pack = PACKINGS[packing]
    assert load(pack(VIEWS), name="views.gz").stored == 1
    assert load(pack(as_workbook([["user_id", "item_id"], ["a", "b"]]))).unchanged == 1
    assert load(pack(as_parquet({"user_id": ["a"], "item_id": ["b"]}))).unchanged == 1
    assert load(pack(GUIDE), "guide", "guide.csv").stored == 1
    table = b"channel_id,starts_at,title\nc,2025-03-01T01:00Z,T\n"
    assert load(pack(table), "guide", "guide.txt").unchanged == 1
    assert (stored(reel), schedule(reel)) == ([("a", "b", None, None, None)], [("c", "T", 1, 2)])


UNREADABLE = {
    "not a whole xz": lzma.compress(VIEWS)[:-20],
    "not a whole bz2": bz2.compress(VIEWS)[:-20],
    "not a whole zip": as_zip({"a": VIEWS})[:-20],
    "2 files, not one: a, b": as_zip({"a": VIEWS, "b": VIEWS}),
    "a tar archive": gzip.compress(tarfile.TarInfo("views.csv").tobuf() + bytes(1024)),
    "not a whole xlsx": as_zip({"xl/workbook.xml": "<"}),
    "Parquet": as_parquet({"user_id": ["a"], "item_id": ["b"]})[:-20],
    "a pdf file": b"%PDF-1.4\n\xe2\xe3\xcf\xd3",
    "no text": b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600),
    "line 3 has a broken character": ("user_id,item_id\na," + "é" * 20).encode() + b"\nb,\xc3\n",
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_an_unreadable_file_names_its_cause_and_not_the_encoding(reel, load, cause):
    with pytest.raises(PgreelError, match=cause) as error:
        load(UNREADABLE[cause])
    assert "--encoding" not in str(error.value)
    assert stored(reel) == []


def test_parquet_names_its_extra(load, monkeypatch):
    content = as_parquet({"user_id": ["a"], "item_id": ["b"]})
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(PgreelError, match=r"pgreel\[parquet\]"):
        load(content)


def test_a_workbooks_cells_are_read_by_their_types_on_every_sheet(reel, load):
    at = EVENING.replace(tzinfo=None)
    march = [["Viewing"], [], ["User ID", "item_id", "at", "seconds"]]
    march += [[7, 1.0, at, time(0, 25)], [], [8, "a", date(2025, 3, 1), 1.234, "a note"]]
    april = [["item_id", "user_id", "minutes"], ["b", "c", timedelta(hours=25)], ["no user"]]
    content = as_workbook(march, [["Notes"]], april, formats=[("A4", "000")])
    report = load(content, timezone="UTC", decimal="comma")
    assert stored(reel) == [
        ("007", "1", EVENING, 1500, None),
        ("8", "a", EVENING.replace(hour=0), pytest.approx(1.234), None),
        ("c", "b", None, 90_000, None),
    ]
    assert list(causes(report).values()) == ["user_id is missing"]
    assert "'Sheet2'" in report.warnings[0]


def test_parquet_columns_are_read_by_their_types(reel, load):
    nanoseconds = int(EVENING.timestamp()) * 10**9 + 1
    events = {
        "userId": [1.0, float("nan")],
        "item_id": [b"x", b"y"],
        "at": pyarrow.array([nanoseconds, None], pyarrow.timestamp("ns", "UTC")),
        "seconds": [timedelta(minutes=20), None],
        "poster": [b"\xff", b""],
    }
    assert causes(load(as_parquet(events))) == {2: "user_id is missing"}
    assert stored(reel) == [("1", "x", EVENING, 1200, None)]
    items = {"item_id": ["x"], "genres": [["a, b", "c"]], "attributes": [{"hd": True}]}
    load(as_parquet(items | {"runtime_minutes": [Decimal("92.50")]}), "items")
    found = column(reel, "jsonb_build_array(genres, attributes, runtime_minutes)")
    assert found == [[["a, b", "c"], {"hd": True}, 92.5]]


def test_a_quote_in_an_unquoted_tsv_is_text(reel, load):
    titles = ["Plain", '"Dance" teacher', '"Open', '"Half', "Lost", 'Vinyl 12"', '"Heroes"']
    rows = "".join(f"t{n}\t{title}\t{2000 + n}\n" for n, title in enumerate(titles))
    assert load("item_id\ttitle\tyear\n" + rows, "items").stored == 7
    assert (column(reel, "title"), column(reel, "year")) == (titles, list(range(2000, 2007)))

    plays = ['"Pilot\tu\ti1\t60', "Two\tu\ti2\t70", 'Size 12"\tu\ti3\t80', '"Al" X\tu\ti4\t-1']
    report = load("\n".join(plays), columns=["name", "user_id", "item_id", "seconds"])
    assert ([row[3] for row in stored(reel)], list(causes(report))) == ([60, 70, 80], [4])


def test_a_quoted_tab_before_an_empty_cell_and_two_quotes_in_copy(reel, load):
    load('item_id\ttitle\tyear\na\t"x\ty"\t\n', "items")
    load('item_id\ttitle\tyear\nb\t""\t\\N\n', "items")
    assert column(reel, "title") == ["x\ty", '""']


def test_a_quote_that_closes_in_another_row_costs_one_line(reel, load):
    report = load('item_id,title,year\na,"Half,2001\nb,Lost,2002\nc,Last,2003"\nd,D,2004', "items")
    assert (column(reel, "item_id"), list(causes(report))) == (["b", "d"], [2, 4])


def test_quotes_around_whole_rows_need_the_option_unless_the_file_quotes_elsewhere(reel, load):
    content = 'item_id,title,year\na,"Half,2001\nb,Lost,2002\nc,Vinyl 12",2003\n'
    with pytest.raises(PgreelError, match=r"lines 2 to 4 .* --dialect"):
        load(content, "items")
    assert load(content, "items", dialect=Dialect.PLAIN).read == 3
    assert load(content, "items", dialect=Dialect.CSV).read == 1
    assert load(content + 'd,"One, two",2004\n', "items").read == 2


def test_copys_nulls_are_empty_in_every_field(reel, load):
    rows = ["a\t1\t\\N", "a\t2\t\\N", "\\N\t1\t\\N", "b\t\\N\t\\N", "a\t3\t\\N"]
    report = load("\n".join(["user_id\titem_id\tevent_id", *rows]))
    assert causes(report) == {4: "user_id is missing", 5: "item_id is missing"}
    assert column(reel, "event_id", "events") == [None] * 3
    load("item_id,title,series_id,packages\n1,\\N,\\N,\\N\n2,NULL,NULL,NULL\n", "items")
    found = column(reel, "jsonb_build_array(title, series_id, packages)")
    assert found[:2] == [[None, None, None], ["NULL", None, None]]


def test_a_backslash_is_an_escape_only_in_a_file_of_copy(reel, load):
    def title(cells, **options):
        load(f"item_id\ttitle\tyear\nx\t{cells}\n", "items", **options)
        return reel.item("x")["title"]

    assert title("AC\\\\DC\\nLive\t\\N") == "AC\\DC\nLive"
    assert title("AC\\DC\\nLive\t\\N") == "AC\\DC\\nLive"
    with pytest.raises(PgreelError, match=r"line 2: .* --dialect"):
        title("C:\\new\t1999")
    assert title("C:\\new\t1999", dialect=Dialect.PLAIN) == "C:\\new"
    assert title("C:\\new\t1999", dialect=Dialect.COPY) == "C:\new"


PIECES = [*"abNnt0é剧 ,;|\t\n\"'\\", '""', "\\N", "NULL", "::", "[x]"]
FIELDS = ["item_id", "title", "year", "studio", "synopsis"]
WRITERS = [
    *({"dialect": name} for name in ("excel", "excel-tab", "unix")),
    *({"delimiter": mark} for mark in ";|"),
    {"delimiter": "\t", "quoting": csv.QUOTE_NONNUMERIC, "lineterminator": "\n"},
    "FORMAT text",
    "FORMAT csv",
    "FORMAT csv, DELIMITER E'\\t'",
]


def random_items(chance, prefix):
    def text():
        cell = "".join(chance.choices(PIECES, k=chance.randrange(7))).strip()
        return None if cell in ("", "\\N") else cell

    years = [None, 1999, 2024]
    return [(f"{prefix}{n:02}", text(), chance.choice(years), text(), text()) for n in range(25)]


@pytest.mark.parametrize("writer", WRITERS, ids=str)
def test_random_records_come_back_as_they_were_written(reel, load, writer):
    for seed in range(8):
        items = random_items(random.Random(seed), prefix := f"{seed}-")
        if isinstance(writer, dict):
            content = as_csv([FIELDS, *items], **writer)
        else:
            values = ", ".join(["(%s, %s, %s::integer, %s, %s)"] * len(items))
            table = f"SELECT * FROM (VALUES {values}) AS items ({', '.join(FIELDS)})"
            statement = f"COPY ({table}) TO STDOUT ({writer}, HEADER)"
            with reel.connection.cursor().copy(statement, sum(items, ())) as copy:
                content = b"".join(map(bytes, copy))
        assert load(content, "items").stored == len(items)
        query = f"SELECT {', '.join(FIELDS)} FROM reel.items WHERE item_id ^@ %s ORDER BY 1"
        assert reel.execute(query, [prefix]).fetchall() == items
