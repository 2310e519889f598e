import gzip
import json
from datetime import UTC, datetime

import psycopg
import pytest
from support.files import causes, stored

from pgreel.batch.loaders.options import DateOrder, DecimalMark
from pgreel.errors import PgreelError

CLEAN = (
    "user_id,item_id,at,seconds,rating\n"
    "007,Ünï,2025-01-31T20:15:00Z,1234.5,\n"
    "b,a/b%20,2025-02-01T08:05:00Z,,3.5\n"
)
EXPECTED = [
    ("007", "Ünï", datetime(2025, 1, 31, 20, 15, tzinfo=UTC), 1234.5, None),
    ("b", "a/b%20", datetime(2025, 2, 1, 8, 5, tzinfo=UTC), None, 3.5),
]
AS_JSON = [
    {"userId": "007", "item_id": "Ünï", "at": 1738354500, "seconds": 1234.5, "rating": None},
    {"user_id": "b", "ITEM_ID": "a/b%20", "at": "2025-02-01T08:05:00Z", "rating": 3.5, "x": {}},
]


def with_times(first, second):
    return CLEAN.replace("2025-01-31T20:15:00Z", first).replace("2025-02-01T08:05:00Z", second)


SAVED_OTHERWISE = {
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "thousands": CLEAN.replace(",", ";").replace("1234.5", "1.234,5"),
    "quoted thousands": CLEAN.replace("1234.5", '"1,234.5"'),
    "tabs": CLEAN.replace(",", "\t"),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "header case": CLEAN.replace("user_id,item_id,at", " User ID ,movieId,TIMESTAMP"),
    "blank rows": "\n" + CLEAN.replace("\n", "\n,,,,\n  \n"),
    "title": 'sep=,\n"Viewing, January",,,,\n\n' + CLEAN,
    "spaces": CLEAN.replace(",", ", ").replace("\n", " \n"),
    "quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "joined files": CLEAN + "\ufeff" + CLEAN,
    "no final newline": CLEAN.rstrip(),
    "NA": CLEAN.replace(",,", ",NA,"),
    "day first": with_times("31.01.2025 20:15", "01.02.2025 08:05"),
    "month first": with_times("1/31/2025 8:15:00 PM", "2/1/2025 8:05 am"),
    "year first": with_times("2025/01/31 20:15", "2025-2-1 8:05"),
    "month names": with_times("31-Jan-2025 20:15", '"February 1, 2025 08:05"'),
    "json lines": "".join(json.dumps(record) + "\n\n" for record in AS_JSON),
    "json array": "\ufeff" + json.dumps(AS_JSON, indent=2),
}


@pytest.mark.parametrize("how", SAVED_OTHERWISE)
def test_files_as_people_save_them(reel, load, how):
    assert causes(load(SAVED_OTHERWISE[how], timezone="UTC")) == {}
    assert stored(reel) == EXPECTED


def test_gzip_and_a_cut_gzip(reel, load):
    packed = gzip.compress(CLEAN.encode())
    with pytest.raises(PgreelError, match="not a whole gzip"):
        load(packed[:-10], name="file.csv.gz")
    assert stored(reel) == []
    load(packed, name="FILE.CSV.GZ")
    assert stored(reel) == EXPECTED


def test_movielens_files(reel, load):
    load("1::0104257::4::978300760\n", name="ratings.dat")
    load("userId,movieId,rating,timestamp\n2,5,0.5,964982703\n")
    load("3\t5\t2\t881250949\n", columns=["user_id", "item_id", "rating", "at"])
    load('0104257::"A", Few (1992)::Crime|Drama\n', "items", "movies.dat")
    load('movieId,title,genres\n5,"B, The",(no genres listed)\n', "items")
    assert reel.ratings() == {("1", "0104257"): 4, ("2", "5"): 0.5, ("3", "5"): 2}
    assert reel.execute("SELECT title, genres FROM reel.items ORDER BY 1").fetchall() == [
        ('"A", Few (1992)', ["Crime", "Drama"]),
        ("B, The", None),
    ]


def test_an_items_file_keeps_what_its_empty_cells_leave_out(reel, load):
    load('item_id,title,synopsis,attributes\nx,T,"two\r\nlines","{""hd"": 1}"\n', "items")
    load("item_id;title;runtime_minutes\nx;;92,5\n", "items")
    load('{"item_id": "x", "synopsis": null}', "items", "file.jsonl")
    item = reel.item("x")
    assert (item["title"], item["runtime_minutes"], item["attributes"]) == ("T", 92.5, {"hd": 1})
    assert item["synopsis"] is None


RATINGS = "user_id,item_id,rating\n"
NEEDS_AN_OPTION = [
    (
        with_times("01/02/2025 10:00Z", "03/04/2025 10:00Z"),
        "--date-order",
        {"date_order": DateOrder.DAY_FIRST},
    ),
    (CLEAN.replace("Z", ""), "line 2: .* --timezone", {"timezone": "Asia/Shanghai"}),
    (CLEAN.encode("cp1252"), "line 2 .* --encoding", {"encoding": "cp1252"}),
    (CLEAN.encode("utf-16"), "--encoding utf-16", {"encoding": "utf-16"}),
    (RATINGS + "a,x,3\nb,x,8\n", "--rating-max", {"rating_max": 10}),
    (RATINGS + "".join(f"{n},x,1\n" for n in range(5)), "dislikes", {"rating_max": 1}),
    ("box,film\na,x\n", "--map", {"column_map": {"box": "user_id", "Film": "item_id"}}),
    (
        "user_id,item_id,at,timestamp\na,x,,1700000000\n",
        "both mean at",
        {"column_map": {"timestamp": "at"}},
    ),
]


@pytest.mark.parametrize(("content", "message", "options"), NEEDS_AN_OPTION)
def test_an_ambiguous_file_stores_nothing_and_names_the_option(
    reel, load, content, message, options
):
    with pytest.raises((PgreelError, psycopg.errors.InvalidParameterValue), match=message):
        load(content)
    assert reel.count("reel.events") == reel.count("reel.loads") == 0
    report = load(content, **options)
    assert report.stored > 0
    assert report.refused == 0


def test_options_give_the_right_values(reel, load):
    load(
        "user_id;item_id;at;seconds;rating\na;x;01/02/2025 08:00;1.200;\nb;x;;;0\nc;x;;;7\n",
        date_order=DateOrder.DAY_FIRST,
        decimal=DecimalMark.COMMA,
        timezone="Asia/Shanghai",
        rating_max=10,
    )
    assert [row[2:] for row in stored(reel)] == [
        (datetime(2025, 2, 1, tzinfo=UTC), 1200, None),
        (None, None, 0.5),
        (None, None, 3.5),
    ]


def test_a_number_with_two_readings_is_refused_unless_the_file_settles_it(reel, load):
    header = "user_id;item_id;seconds\n"
    assert "--decimal" in causes(load(header + "a;x;1.200\n"))[2]
    load(header + "a;x;1.200\nb;x;0,5\nc;x;1:00:30\n")
    assert [row[3] for row in stored(reel)] == [1200, 0.5, 3630]


def test_bad_lines_are_refused_by_number_and_the_rest_load(reel, load):
    good = "".join(f"good{n},x,4\n" for n in range(5))
    bad = 'a,"x,4\nb,x\nc,x,4,9\nd,x\0,4\ne,x,45\nf,x,four\ng,' + "x" * 200_000 + ",4\n"
    report = load("Title\n" + RATINGS + bad + good + 'last,"x",4\n')
    assert (report.stored, report.refused) == (6, 7)
    expected = ["quote", "2 cells", "4 cells", "NUL", '"45"', '"four"', "64 KiB"]
    for line, cause in enumerate(expected, start=3):
        assert cause in causes(report)[line]
    assert reel.value("SELECT record FROM reel.refusals WHERE line = 4") == "b,x"


def test_a_refused_line_is_kept_as_it_was_written(reel, load):
    load(RATINGS + '"Lee, Ann", x\n')
    assert reel.value("SELECT record FROM reel.refusals") == '"Lee, Ann", x'


def test_bad_json_lines_are_refused_by_number(load):
    lines = ['{"user_id": "a"', "[1]", r'{"user_id": "\u0000"}', r'{"user_id": "\ud800"}']
    lines += ['{"seconds": NaN}', '{"user_id": true}', r'{"user_id": "\\u0000", "item_id": 1}']
    report = load("\n".join(lines))
    assert (report.stored, list(causes(report))) == (1, [1, 2, 3, 4, 5, 6])


def test_a_total_row_is_no_item(reel, load):
    assert "total" in causes(load("item_id,runtime_minutes\nx,90\nTotal,90\n", "items"))[3]
    assert reel.count("reel.items") == 1


def test_the_same_file_read_in_another_way_replaces_its_first_reading(reel, load):
    content = RATINGS + "w,1,8\nw,2,4\nw,3,2\nw,4,5\nw,5,3\n"
    first = load(content)
    assert load(content).replaced == []
    assert load(content, rating_max=10).replaced == [first.load_id, first.load_id + 1]
    assert [row[-1] for row in stored(reel)] == [4, 2, 1, 2.5, 1.5]


def test_events_are_not_taken_for_items(load):
    with pytest.raises(PgreelError, match="load events"):
        load(CLEAN, "items")


def test_ignored_columns_are_named(load):
    assert load("user_id,item_id,duration\na,x,3\n").ignored_columns == ["duration"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "empty"),
        (CLEAN, {"column_map": {"length": "seconds"}}, "the file lacks"),
        (CLEAN, {"column_map": {"at": "when"}}, "unknown field"),
        (CLEAN, {"encoding": "klingon"}, "no text encoding"),
        (CLEAN, {"timezone": "+02:00"}, "unknown time zone"),
        (CLEAN, {"rating_max": 0}, "top of a rating scale"),
    ],
)
def test_unusable_files_and_options(load, content, options, message):
    with pytest.raises((PgreelError, psycopg.errors.InvalidParameterValue), match=message):
        load(content, **options)


def test_a_load_of_several_batches_and_its_repeat(reel, load):
    content = "user_id,item_id\n" + "".join(f"{n % 2503},{n // 2503}\n" for n in range(25_000))
    assert load(content).stored == reel.count("reel.ratings") == 25_000
    assert reel.count("reel_core.pending") == 0
    assert load(content).unchanged == 25_000


def test_a_repeat_deep_in_a_large_file_counts_once(reel, tmp_path):
    lines = [f"u{n // 20},i{n % 20},1700000000\n" for n in range(12_000)]
    (tmp_path / "log.csv").write_text("user_id,item_id,at\n" + "".join([*lines, lines[-1]]))
    report = reel.load("events", tmp_path / "log.csv")
    assert (report.stored, report.unchanged, report.refused) == (12_000, 1, 0)
    assert reel.count("reel.events") == reel.count("reel.ratings") == 12_000
