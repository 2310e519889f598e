import gzip
import itertools
import random
import socket

import psycopg
import pytest
from support.guide import airing, channels, hour, load, programme, schedule, xmltv
from support.reel import event, ids, pgreel

from pgreel.errors import PgreelError


def test_a_load_replaces_the_span_that_it_covers_per_channel(reel):
    old = [airing("one", n, n + 2, f"old {n}") for n in (16, 18, 20, 22)]
    load(reel, *old, airing("two", 20, 21, "other"))
    receipt = load(reel, airing("one", 19, 20.5, "extra"), airing("one", 20.5, 22, "old 20"))
    assert (receipt["stored"], receipt["removed"]) == (2, 1)
    assert schedule(reel) == [
        ("one", "old 16", 16, 18),
        ("one", "old 18", 18, 19),
        ("one", "extra", 19, 20.5),
        ("one", "old 20", 20.5, 22),
        ("one", "old 22", 22, 24),
        ("two", "other", 20, 21),
    ]
    again = load(reel, airing("two", 20, 21, "other"))
    assert (again["stored"], again["unchanged"], again["removed"]) == (0, 1, 0)


def test_duplicate_empty_and_overlapping_slots_are_mended_or_skipped_and_counted(reel):
    receipt = load(
        reel,
        airing("one", 1, None, "no end"),
        airing("one", 2, 2, "empty"),
        airing("one", 2, None, "twin without an end"),
        airing("one", 2, 4, "overlaps"),
        airing("one", 2, 4, "overlaps"),
        airing("one", 3, 40, "too long", min_age="sometimes"),
        airing("one", 50, None, "last", runtime_minutes=30),
        airing("one", 100, 101, " "),
        {"channel_id": "one", "starts_at": "soon", "title": "when?"},
    )
    assert [row[1:] for row in schedule(reel)] == [
        ("no end", 1, 2),
        ("overlaps", 2, 3),
        ("too long", 3, 27),
        ("last", 50, 50.5),
    ]
    assert receipt["skipped"] == {"empty": 1, "same start": 2}
    assert receipt["mended"] == {
        "no end": 2,
        "overlap": 1,
        "longer than a day": 1,
        "unknown age label": 1,
    }
    assert [refusal["line"] for refusal in receipt["refusals"]] == [8, 9]


@pytest.mark.parametrize("seed", range(3))
def test_after_any_loads_no_airings_overlap_and_every_record_is_counted(reel, seed):
    chance = random.Random(seed)
    for _ in range(8):
        starts = [chance.randrange(40) / 2 for _ in range(chance.randint(1, 12))]
        records = [
            airing(chance.choice("ab"), s, chance.choice([None, s, s - 1, s + 1, s + 5]), f"t{s}")
            for s in starts
        ]
        receipt = load(reel, *records)
        assert receipt["stored"] + receipt["unchanged"] + sum(receipt["skipped"].values()) == len(
            starts
        )
        rows = schedule(reel)
        assert all(start < end for *_, start, end in rows)
        assert all(a[0] != b[0] or a[3] <= b[2] for a, b in itertools.pairwise(rows))


def test_repeats_and_simulcasts_are_one_programme_but_a_title_alone_never_merges(reel):
    names = {"1": "TF1", "1hd": "TF1 HD", "1+": "TF1 +1", "2": "France 2", "3": "France 3"}
    channels(reel, *({"channel_id": key, "name": name} for key, name in names.items()))
    channels(reel, {"channel_id": "2b", "simulcast_of": "2"})
    groups = [
        [airing(c, 20, 21, "Journal") for c in ("1", "1hd")] + [airing("1+", 21, 22, "JOURNAL")],
        [airing("2", 20, 21, "Journal"), airing("2b", 20, 21, "Journal")],
        [airing("3", 20, 21, "Journal")],
        [airing(c, 1, 2, "Soap", season=1, episode=2, synopsis=c) for c in "12"],
        [airing("1", 2, 3, "Soap", season=1, episode=3)],
        [airing(c, 3, 5, "Heat", year=1995, genres=["Film"], synopsis=c) for c in "12"],
        [airing("3", 3, 5, "Heat", year=1972, genres=["Film"])],
        [airing(c, 6, 7, "Rivers", synopsis="The Nile.") for c in "13"],
        [airing("2", 6, 7, "Rivers", synopsis="The Rhine.")],
    ]
    for group in groups:
        for record in group:
            load(reel, record)
    query = "SELECT item_id FROM reel.airings WHERE (channel_id, starts_at) = (%s, %s)"
    found = [
        {reel.value(query, r["channel_id"], r["starts_at"]) for r in group} for group in groups
    ]
    assert [len(programmes) for programmes in found] == [1] * len(groups)
    assert len(set().union(*found)) == len(groups)
    assert reel.value("SELECT count(DISTINCT series_id) FROM reel.airings") == 1


def test_the_catalogue_wins_and_a_programme_is_on_demand_only_with_catch_up(reel):
    reel.record(event("ann", "known from events"))
    load(reel, airing("one", 1, 2, "Match"), airing("one", 2, 3, "Soap", season=1, episode=1))
    assert ids(reel.recommend("bob")) == ["known from events"]
    match = reel.value("SELECT item_id FROM reel.airings WHERE title = 'Match'")
    reel.upsert({"item_id": match, "title": "The final", "available_until": hour(48)})
    load(reel, airing("one", 1, 2, "Match"))
    assert [row["title"] for row in reel.recommend("bob")] == ["The final"]
    assert reel.recommend("bob", at=hour(48)) == []


def test_xmltv_credits_categories_languages_numbers_and_ages_are_read(reel, tmp_path):
    inner = """<title lang="de">Tatort</title><title lang="en">Crime &amp; Scene</title>
        <desc lang="en"> Two
        lines </desc><credits><director>Di</director><actor role="x">Al<url>u</url></actor>
        <presenter>Pe</presenter></credits><date>20170514</date><category>Crime</category>
        <language>German</language><episode-num system="xmltv_ns">0 . 11/13 . </episode-num>
        <rating><value>PG</value></rating><rating system="VCHIP"><value>TV-14</value></rating>"""
    path = xmltv(tmp_path, programme("202503012000", inner=inner))
    (tmp_path / "g.xml.gz").write_bytes(gzip.compress(path.read_bytes()))
    assert (
        "1 airings stored"
        in pgreel("load", "guide", tmp_path / "g.xml.gz", "--db", reel.url).stdout
    )
    item = reel.item(reel.value("SELECT item_id FROM reel.airings"))
    expected = {
        "title": "Crime & Scene",
        "synopsis": "Two lines",
        "directors": ["Di"],
        "actors": ["Al", "Pe"],
        "year": 2017,
        "genres": ["Crime"],
        "languages": ["German"],
        "season": 1,
        "episode": 12,
        "min_age": 14,
    }
    assert {field: item[field] for field in expected} == expected


@pytest.mark.parametrize(
    ("system", "text", "numbers"),
    [
        ("xmltv_ns", "2.9.0/1", (3, 10)),
        ("xmltv_ns", ".8/12.", (None, 9)),
        ("xmltv_ns", "0..", (1, None)),
        ("xmltv_ns", ". . 0/3", (None, None)),
        ("onscreen", "S02E05", (2, 5)),
        ("xmltv_ns", "-1.4.", (None, 5)),
        ("onscreen", "Ep. 7", (None, 7)),
        ("onscreen", "21", (None, 21)),
        ("onscreen", "3/8", (None, 3)),
        ("onscreen", "Season 2, Episode 3", (2, 3)),
        ("onscreen", "T2 E3", (2, 3)),
        ("onscreen", "S2 - E3", (2, 3)),
        ("onscreen", "Especial 2024", (None, None)),
        ("onscreen", "#FFEE", (None, None)),
    ],
)
def test_episode_numbers(reel, tmp_path, system, text, numbers):
    inner = f'<title>T</title><episode-num system="{system}">{text}</episode-num>'
    reel.load("guide", xmltv(tmp_path, programme("20250301", inner=inner)))
    assert reel.execute("SELECT season, episode FROM reel.airings").fetchone() == numbers


@pytest.mark.parametrize("stop", ["2025030119", None])
def test_a_clump_shares_its_slot(reel, tmp_path, stop):
    body = "".join(
        programme("2025030118", stop, f"<title>{title}</title>").replace(
            " ", f' clumpidx="{n}/2" ', 1
        )
        for n, title in [(1, "Weather"), (0, "News"), (1, "Weather")]
    )
    for _ in range(2):
        report = reel.load("guide", xmltv(tmp_path, body))
        assert schedule(reel) == [("one", "News", 18, 18.5), ("one", "Weather", 18.5, 19)]
    assert (report.mended, report.skipped) == ({"clump": 2}, {"same start": 1})


def test_zone_names_and_short_times(reel, tmp_path):
    starts = {"2025030120 AEST": 10, "2025030120 CDT": 25, "2025030120 NZDT": 7, "202503": 0}
    starts |= {"2025030120 MSK": 17, "2025030120 +01": 19, "2025030120 IST": 14.5}
    body = "".join(programme(start, channel=str(n)) for n, start in enumerate(starts))
    report = reel.load("guide", xmltv(tmp_path, body))
    assert ["--timezone" in refusal["cause"] for refusal in report.first_refusals] == [True]
    reel.configure("operator", timezone="Asia/Kolkata")
    reel.load("guide", xmltv(tmp_path, body))
    assert [row[2] for row in schedule(reel)] == list(starts.values())


@pytest.mark.parametrize(
    ("title", "cause"),
    [
        (b"Tom & Ann", "line 3 has an & or <"),
        (b"AT&T", "line 3 has an & or <"),
        (b"a\xe2\x82 b", "line 3 has a broken character"),
        (b"a&nbsp;b", "nbsp.*line 3"),
        (b"a\x0bb", "line 3"),
        ("Météo".encode("cp1252"), "line 3 .* --encoding"),
    ],
)
def test_one_bad_character_is_named_with_its_line(reel, tmp_path, title, cause):
    path = xmltv(
        tmp_path, programme("20250301") * 2 + programme("20250302", inner="<title>%s</title>")
    )
    path.write_bytes(path.read_bytes() % title)
    with pytest.raises(PgreelError, match=cause) as error:
        reel.load("guide", path)
    assert ("--encoding" in str(error.value)) == ("--encoding" in cause)


def test_offsets_are_honoured_and_without_one_it_is_utc(reel, tmp_path):
    reel.configure("operator", timezone="Asia/Tokyo")
    starts = "20250301010000", "20250301030000 +0100", "202503010400 BST", "20250228230000 -0500"
    path = xmltv(tmp_path, "".join(map(programme, [*starts, "20250301090000 IST"])))
    assert reel.load("guide", path).refused == 1
    assert [row[2] for row in schedule(reel)] == [1, 2, 3, 4]


@pytest.mark.parametrize(("day", "offsets", "hours"), [("0330", "12", 23), ("1026", "21", 25)])
def test_days_with_a_clock_change_need_no_stop_times(reel, tmp_path, day, offsets, hours):
    starts = [f"2025{day}000000 +0{offsets[0]}00", f"2025{day}120000 +0{offsets[1]}00"]
    body = programme(starts[0]) + programme(
        starts[1], f"2025{int(day) + 1:04}000000 +0{offsets[1]}00"
    )
    reel.load("guide", xmltv(tmp_path, body))
    assert sum(end - start for *_, start, end in schedule(reel)) == hours


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("<tv>" + programme("20250301") * 2000 + "<programme", "not a whole XML file"),
        ("", "not a whole XML file"),
        ("<html><p>502</p></html>", "not XMLTV"),
        ('<!DOCTYPE tv [<!ENTITY e "x">]><tv>&e;</tv>', "declares entities"),
        ("<tv><programme>" + "<a/>" * 400_000, "more than 1 MiB"),
    ],
    ids=["cut", "empty", "error page", "entity", "huge"],
)
def test_a_broken_file_leaves_the_old_guide(reel, tmp_path, content, cause):
    load(reel, airing("one", 0, 1, "old"))
    (tmp_path / "guide.xml").write_text(content)
    with pytest.raises(PgreelError, match=cause):
        reel.load("guide", tmp_path / "guide.xml")
    assert schedule(reel) == [("one", "old", 0, 1)]


def test_a_doctype_is_not_fetched(reel, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as own_server:
        own_server.setblocking(False)
        head = f'<!DOCTYPE tv SYSTEM "http://127.0.0.1:{own_server.getsockname()[1]}/tv.dtd">'
        assert reel.load("guide", xmltv(tmp_path, programme("20250301"), head)).stored == 1
        with pytest.raises(BlockingIOError):
            own_server.accept()


def test_encoding_overrides_a_wrong_declaration(reel, tmp_path):
    head = '<?xml version="1.0" encoding="ISO-8859-1"?>'
    path = xmltv(tmp_path, programme("20250301", inner="<title>Météo</title>"), head)
    reel.load("guide", path, encoding="utf-8")
    assert schedule(reel)[0][1] == "Météo"


def test_a_table_can_be_a_guide_and_no_guide_can_be_undone(reel, tmp_path):
    (tmp_path / "g.csv").write_text(
        "Channel ID;starts_at;title;min_age\none;2025-03-01 02:00;A;TV-14\n"
    )
    report = reel.load("guide", tmp_path / "g.csv", timezone="Europe/Rome")
    assert schedule(reel) == [("one", "A", 1, 2)]
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="cannot be undone"):
        reel.undo(report)


def test_health_counts_the_unrated_until_their_channel_has_a_default(reel):
    load(reel, airing("one", 1, 2, "A", min_age=6), airing("one", 2, 3, "B"))
    assert reel.health("unrated airings")["detail"].startswith("1 of")
    assert reel.health("guide")["status"] == "warning"
    channels(reel, {"channel_id": "one", "min_age": 12})
    assert reel.health("unrated airings")["status"] == "ok"


def test_every_real_guide_loads(reel, data):
    stored = {}
    for path in sorted((data / "xmltv").glob("*/*.xml*")):
        report = reel.load("guide", path)
        assert report.refused == 0, path
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        stored[path.name] = report.stored + report.unchanged
        assert stored[path.name] + sum(report.skipped.values()) == content.count(b"<programme ")
    assert (stored["fr_kazer.xml.gz"], stored["uk_2015.xml.gz"]) == (3354, 1915)
    shared = """SELECT item_id FROM reel.airings WHERE title = 'Journal'
                GROUP BY item_id HAVING count(DISTINCT channel_id) > 1"""
    assert reel.rows(shared) == []


def test_a_file_on_one_line_loads(reel, tmp_path):
    body = programme("202503010100") + programme("202503010200", "202503010300")
    reel.load("guide", xmltv(tmp_path, body.replace("\n", "")))
    assert [row[2:] for row in schedule(reel)] == [(1, 2), (2, 3)]


def test_a_stray_date_a_guessed_end_or_mostly_bad_records_wipe_nothing(reel):
    load(reel, airing("one", 0, 3, "Film"), airing("one", 3, 4, "News"))
    before = schedule(reel)
    load(reel, airing("one", -9999, -9998, "typo"), airing("one", 4, 5, "Quiz"))
    load(reel, airing("one", -0.25, None, "Weather"))
    receipt = load(reel, airing("one", 0, None, "A"), *(airing("one", n, None, "") for n in (1, 3)))
    assert receipt["refused"] == 3
    assert schedule(reel)[1:4] == [("one", "Weather", -0.25, 0), *before]


def test_an_item_that_airs_before_it_is_catalogued_is_still_a_film(reel):
    load(reel, airing("one", 1, 2, "Heat", item_id="heat", subtitle="The long cut"))
    assert reel.recommend("bob") == []
    reel.upsert({"item_id": "heat"})
    assert ids(reel.recommend("bob")) == ["heat"]
