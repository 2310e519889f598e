from datetime import UTC, datetime

import psycopg
import pytest
from support.files import as_csv, causes, column, stored
from support.reel import pgreel

from pgreel.batch.loaders.options import DateOrder
from pgreel.errors import PgreelError


def items(field, cells):
    return as_csv([["item_id", field], *((f"{n:02}", cell) for n, cell in enumerate(cells))])


def events(field, cells):
    return as_csv(
        [["user_id", "item_id", field], *(("u", f"{n:02}", c) for n, c in enumerate(cells))]
    )


LISTS = [
    ("genres", {"A, B": ["A", "B"], "A,C": ["A", "C"], "A / D": ["A", "D"], "E/F": ["E/F"]}),
    ("genres", {"A|B, C & D": ["A", "B, C & D"], "B, C & D": ["B, C & D"]}),
    ("genres", {"A; B, C": ["A", "B, C"], "N/A": None, "(no genres listed)": None}),
    ("genres", {"剧情/爱情": ["剧情", "爱情"], "剧情": ["剧情"], "N/A": None}),
    ("genres", {"['a', \"b's\"]": ["a", "b's"], '["a","b, c"]': ["a", "b, c"], "[]": None}),
    ("genres", {"['a' 'b']": ["a", "b"], "[a, b c]": ["a", "b c"], 'c("a", "b")': ["a", "b"]}),
    ("genres", {'[{"id": 1, "name": "a"}]': ["a"], "[{'id': 1, 'name': 'b'}]": ["b"]}),
    ("packages", {'{a,"b \\"c\\", d",NULL}': ["a", 'b "c", d'], "{}": None, "{01,2}": ["01", "2"]}),
    ("genres", {"[Kids', Drama]": ["Kids'", "Drama"], "[{1}]": ["[{1}]"]}),
    ("packages", {"NA": ["NA"], "N/A": None, "basic,sport": ["basic", "sport"]}),
    ("actors", {"Ann Lee, Bo Park, Jr., Cy Wu": ["Ann Lee", "Bo Park, Jr.", "Cy Wu"]}),
    ("actors", {"Lee, Ann; Park, Bo": ["Lee, Ann", "Park, Bo"], "Wu, Cy": ["Wu, Cy"]}),
    ("genres", {"Kids&#39; TV": ["Kids&#39; TV"], "R&B;Caf&eacute;": ["R&B", "Caf&eacute;"]}),
    ("actors", {"张三/李四": ["张三", "李四"]}),
    ("directors", {"Bo Park, Jr.": ["Bo Park, Jr."], "N/A": None}),
]


@pytest.mark.parametrize(("field", "lists"), LISTS)
def test_lists(reel, load, field, lists):
    assert causes(load(items(field, lists), "items")) == {}
    assert column(reel, field) == list(lists.values())


@pytest.mark.parametrize(
    ("field", "cell", "mark"),
    [
        ("actors", "Lee, Ann", ","),
        ("actors", "De Niro, Robert A.", ","),
        ("directors", "Lee, Ann, Park, Bo", ","),
        ("genres", "Action/Adventure", "/"),
    ],
)
def test_a_cell_that_may_be_one_value_or_two_needs_the_option(reel, load, field, cell, mark):
    with pytest.raises(PgreelError, match=f"--list-separator '{field}={mark}'"):
        load(items(field, [cell]), "items")
    load(items(field, [cell]), "items", list_separators={"*": "|"})
    assert column(reel, field) == [[cell]]
    load(items(field, [cell]), "items", list_separators={field: mark})
    assert column(reel, field) == [[part.strip() for part in cell.split(mark)]]


def test_each_list_may_have_a_separator_of_its_own(reel, tmp_path):
    path = tmp_path / "items.csv"
    path.write_text('item_id,genres,actors\n1,A/B,"Cher, Bo Park, Jr."\n')
    marks = "--list-separator", "genres=/", "--list-separator", ","
    assert pgreel("load", "items", path, "--db", reel.url, *marks).returncode == 0
    assert (column(reel, "genres"), column(reel, "actors")) == (
        [["A", "B"]],
        [["Cher", "Bo Park, Jr."]],
    )


def test_an_empty_list_clears_and_a_null_marker_changes_nothing(reel, load):
    load(items("packages", ["a", "a", "a"]), "items")
    load(items("packages", ["{}", "\\N", "N/A"]), "items")
    assert column(reel, "packages") == [None, ["a"], ["a"]]


VALUES = {
    "kind": {"TV Show": "series", "SHOW": "series", "tvEpisode": "episode", "Film": "movie"},
    "runtime_minutes": {
        **dict.fromkeys(["90 min", "1h 30m", "1h30", "PT1H30M", "1:30:00", "1,5 h", "90分钟"], 90),
        **{"2 Seasons": None, "45 Min.": 45, "#N/A": None},
    },
    "min_age": {"PG-13": 13, "12,0": 12, "-16": 16, "N/A": None, '["TV-Y7","TV-MA"]': 17},
    "year": dict.fromkeys(
        ["16/05/2019", "May 1, 2019", "2019-05-01", "2019–2021", "(2019)", "2,019", "2019.0"], 2019
    ),
}


@pytest.mark.parametrize("field", VALUES)
def test_other_words_and_units(reel, load, field):
    assert causes(load(items(field, VALUES[field]), "items")) == {}
    assert column(reel, field) == list(VALUES[field].values())


def test_a_length_without_one_meaning_is_refused(load):
    assert load(items("runtime_minutes", ["1:30", "3 months", "500 ms", "h"]), "items").refused == 4


SAME_TIME = [
    "20240516201500", "202405162015", "20240516T181500Z", "20240516 20:15", "16-May-24 20:15",
    "Thu, 16 May 2024 18:15:00 GMT", "Thursday, May 16th, 2024 at 8:15 p.m.", "16.05.2024 20.15",
    "Thu May 16 20:15:00 CEST 2024", "Thu May 16 2024 21:15:00 GMT+0300 (Moscow Standard Time)",
    "2024-05-16 18:15:00 +0000 UTC", "2024-05-16 21:15+3", "2024-05-17 04:15 AEST",
    "16/05/24 20:15", "16/05/2024 20h15",
    "2024年5月16日 20:15", "2024. 5. 16. 오후 8:15", "2024-05-16T20:15:00,0", "1715883300000000",
]  # fmt: skip
SAME_DAY = ["20210925", "25-Sep-21", "25 Sept 2021", "Sep. 25, 2021", "2021-09-24 24:00"]


@pytest.mark.parametrize(
    ("cells", "instant"),
    [(SAME_TIME, datetime(2024, 5, 16, 18, 15)), (SAME_DAY, datetime(2021, 9, 24, 22))],
)
def test_date_forms(reel, load, cells, instant):
    assert causes(load(events("at", cells), timezone="Europe/Rome")) == {}
    assert column(reel, "at", "events") == [instant.replace(tzinfo=UTC)] * len(cells)


def test_a_spreadsheets_day_number_is_named(load):
    assert "day number" in causes(load(events("at", ["45688.84375"])))[2]


def test_a_year_of_two_digits_may_come_first(reel, load):
    content = events("at", ["24/05/16"])
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="--date-order"):
        load(content, timezone="UTC")
    load(content, timezone="UTC", date_order=DateOrder.YEAR_FIRST)
    load(events("at", ["", "5/16/24"]), timezone="UTC")
    assert {row[2] for row in stored(reel)} == {datetime(2024, 5, 16, tzinfo=UTC), None}


def test_a_zone_name_with_several_meanings_takes_that_of_the_timezone(reel, load):
    content = events("at", ["2024-01-16 12:00 CST"])
    assert "--timezone" in causes(load(content, timezone="Europe/Rome"))[2]
    for zone, hour in ("Asia/Shanghai", 4), ("America/Chicago", 18):
        load(content, timezone=zone)
        assert column(reel, "at", "events") == [datetime(2024, 1, 16, hour, tzinfo=UTC)]


def test_words_for_types_and_translations(reel, load):
    content = events("type", ["watch", "Bought", "click", "7"])
    assert list(causes(load(content))) == [4, 5]
    load(content, translations={"type": {"click": "browse", "7": "like"}})
    assert column(reel, "type::text", "events") == ["play", "purchase", "browse", "like"]
    words = {"genres": {"Krimi": "Crime", "Sonstige": ""}}
    load(items("genres", ["Krimi, Drama, Sonstige"]), "items", translations=words)
    assert reel.item("00")["genres"] == ["Crime", "Drama"]


def test_one_persons_diary(reel, load):
    diary = "My films\nName,Rating,Watched Date\nHarbour,4.5,2024-05-01\n"
    options = {"column_map": {"Name": "item_id", "Watched Date": "at"}, "timezone": "UTC"}
    with pytest.raises(PgreelError, match=r"named for user_id; the file has 'Name', .* --set"):
        load(diary, **options)
    load(diary, constants={"user_id": "typo"}, **options)
    assert reel.count("reel_core.loads l WHERE l::text ~ 'typo'") == 0
    load(diary, constants={"user_id": "me"}, **options)
    assert stored(reel) == [("me", "Harbour", datetime(2024, 5, 1, tzinfo=UTC), None, 4.5)]


def test_a_channel_without_an_item_is_live(reel, load):
    load("user_id,channel_id,at,seconds\n1,one,2024-05-01T20:00Z,1800\n")
    assert column(reel, "type::text", "events") == ["live"]


CABLE = """设备号,影片,开始,结束,观看时间
1,甲,2024-05-01 20:00:00,2024-05-01 20:45:00,45
2,甲,2024-05-02 20:00:00,2024-05-02 20:34:57,34.95
3,乙,2024-05-03 20:00:00,2024-05-03 21:30:00,90
""".encode("gbk")


@pytest.mark.parametrize(
    "times",
    [
        {"开始": "at", "观看时间": "minutes"},
        {"开始": "at", "结束": "ended_at"},
        {"结束": "ended_at", "观看时间": "minutes"},
    ],
)
def test_minutes_or_an_end_in_place_of_seconds(reel, load, times):
    def read(columns):
        columns = {"设备号": "user_id", "影片": "item_id"} | columns
        return load(CABLE, encoding="gbk", timezone="Asia/Shanghai", column_map=columns)

    assert "zap" in read({"开始": "at", "观看时间": "seconds"}).warnings[0]
    assert read(times).warnings == []
    assert [row[2:4] for row in stored(reel)] == [
        (datetime(2024, 5, day, 12, tzinfo=UTC), seconds)
        for day, seconds in enumerate([2700, 2097, 5400], start=1)
    ]


def test_an_end_is_measured_across_a_clock_change_and_checked(reel, load):
    rows = ["2024-03-31 01:30,2024-03-31 03:30", "2024-03-01 02:00,2024-03-01 01:00", "20240301,x"]
    content = "user_id,item_id,at,ended_at\n" + "".join(f"u,x,{row}\n" for row in rows)
    refused = causes(load(content, timezone="Europe/Rome"))
    assert column(reel, "seconds", "events") == [3600]
    assert "before at" in refused[3] and 'ended_at "x"' in refused[4]


def test_every_way_in_gives_a_length_the_same_key(reel):
    play = {"user_id": "u", "item_id": "x", "at": "2025-03-01T20:00Z"}
    lengths = {"seconds": 1800}, {"minutes": 30}, {"ended_at": "2025-03-01T20:30Z"}
    assert reel.record(*(play | length for length in lengths))["unchanged"] == 2
    reel.execute("""SET DateStyle = German; CREATE TABLE plays AS
        SELECT 'u' AS u, 'x' AS i, timestamptz '2025-03-01T20:30Z' AS e, interval '30 min' AS m""")
    columns = '{"user_id": "u", "item_id": "i", "ended_at": "e", "minutes": "m"}'
    assert reel.value("SELECT unchanged FROM reel.attach('plays', %s)", columns) == 1
