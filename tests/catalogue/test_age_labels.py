import json

import psycopg
import pytest
from support.guide import airing, channels, load, programme, xmltv
from support.reel import ids, pgreel

AGES = {
    0: "Portuguese Movie Rating:All Ages|KAVI:S|CSA:Tout public|CSA:TOUS PUBLICS|ClassInd:L|L|P|U"
    "|CHVRS:C|CHVRS:E|ACB:P|ICAA:APTA|RTC:AA|FSK:o.A.|FSK 0|Kijkwijzer:AL|전체 관람가|CSA:1"
    "|all audiences|ES:A",
    3: "Portuguese Movie Rating:M/3|3+|PEGI:3",
    7: "TV-Y7|VCHIP:TV-Y7-FV",
    10: "CSA -10|BBFC:PG|TV-PG-DLV",
    12: "-12|BBFC:12A|CSA:3|12세 이상 관람가",
    13: "PG-13|IMDb:PG-13|US:PG-13",
    14: "TV-14|USA Parental Rating:TV14|TV-14 D,L,V",
    15: "ACB:MA|MA 15+|M",
    16: "CSA:4|16+|1.60E+01|１６|themoviedb.org:16",
    17: "TV-MA|TV-MA-LSV|Rated R|MPAA:NC-17|TV-Y7/TV-MA|TV-14, TV-MA|DE:12, US:R|PG / R",
    18: "CSA:5|CSA:V|CSA:CSA_5|CSA 5|HK:III|HK:Category 3|RTC:D|RTC:C|MFC:A|IN:A|BBFC:R18|ACB:R"
    "|FSK:Keine Jugendfreigabe|x:RC|18.0|16/18|PG-13/X|CSA:5.0|fr-csa:5|CSA:II/V"
    "|advisory:18|Content Advisory:18+|advisory:Adults only|imdb:18",
    19: "청소년 관람불가|KMRB:19",
    None: "NR|MPAA:Not Rated|MPAA:Approved|advisory:Mild Violence|advisory:L|advisory:Adult"
    "|IMDb:7.5/10|IMDb:7|TV Guide:3/5|x:8.1|x:85%|Metacritic:16|NR / Unrated",
}
UNKNOWN = ["A", "C", "Category 3", "Level 2", "x:-1", "x:99", "1984", "66 min", "sometimes"]
UNKNOWN += ["NMHH:5", "x:3", "G/odd"]


def ages(reel, view="airings"):
    return dict(reel.execute(f"SELECT title, min_age FROM reel.{view}").fetchall())


def test_guides_and_items_read_labels_alike(reel):
    expected = {label: age for age, labels in AGES.items() for label in labels.split("|")}
    expected |= dict.fromkeys(UNKNOWN, 18)
    reel.upsert(*({"item_id": k, "title": k, "min_age": [k]} for k in expected))
    assert ages(reel, "items") == expected
    receipt = load(reel, *(airing(str(n), 1, 2, k, min_age=[k]) for n, k in enumerate(expected)))
    assert ages(reel) == expected
    assert receipt["unknown_labels"] == sorted(UNKNOWN)
    assert receipt["mended"] == {"unknown age label": len(UNKNOWN)}


def rated(tmp_path, **ratings):
    return xmltv(tmp_path, "".join(
        programme("20250301", channel=title, inner=f"<title>{title}</title>" + "".join(
            f'<rating system="{system}"><value>{value}</value></rating>'
            for system, _, value in (label.rpartition(":") for label in labels.split("|"))))
        for title, labels in ratings.items()))  # fmt: skip


def test_of_several_ratings_the_highest_counts_and_advisories_do_not(reel, tmp_path):
    ratings = {"a": "MPAA:G|advisory:Violence", "b": "ACB:MA|BBFC:PG", "c": "CSA:5", "d": "x:?|U"}
    report = reel.load("guide", rated(tmp_path, **ratings, e="MPAA:NR|advisory:Language"))
    assert ages(reel) == {"a": 0, "b": 15, "c": 18, "d": 18, "e": None}
    assert report.unknown_labels == ["x:?"]


def test_a_bare_c_is_for_children_unless_the_file_grades_by_letter(reel, tmp_path):
    reel.load("guide", rated(tmp_path, cartoon="C", other="P"))
    assert ages(reel)["cartoon"] == 0
    for other in "RTC:B", "aa", "MX:C", "B15":
        path = rated(tmp_path, thriller="C", drama=other)
        assert "C" in reel.load("guide", path).unknown_labels
        assert ages(reel)["thriller"] == 18
    assert reel.load("guide", path, translations={"min_age": {"C": "MX:C"}}).unknown_labels == []


def test_an_unknown_label_is_safe_and_named_until_it_is_set(reel):
    reel.set_household("kid", max_age=6)
    reel.upsert({"item_id": "film", "title": "Film", "min_age": "Acme:Family"})
    assert "Acme:Family" in reel.notices[-1]
    load(reel, airing("one", 20, 21, "Cartoon", min_age="ACME:family", season=1, episode=1))
    assert "Acme:Family" in reel.health("age labels")["detail"]

    def shown():
        return len(reel.recommend("kid")), len(reel.screen("whats_on", "kid"))

    assert shown() == (0, 0)
    assert reel.value("SELECT reel.set_age_label('acme', 'FAMILY', 4)") == 2
    reel.execute("SELECT reel_core.define_age_labels()")  # as an upgrade does
    assert shown() == (1, 1)
    assert reel.count("reel.health WHERE name = 'age labels' AND status <> 'ok'") == 0
    reel.execute("SELECT reel.reset_age_label('Acme', 'Family')")
    assert shown() == (0, 0)


def test_http_receipts_name_unknown_labels(client):
    assert (
        "odd" in client.put("/v1/items", json=[{"item_id": "a", "min_age": "odd"}]).json["warning"]
    )
    assert "warning" not in client.put("/v1/items", json=[{"item_id": "a", "min_age": "G"}]).json
    guide = [airing("one", 1, 2, "T", min_age="odd")]
    assert client.put("/v1/guide", json=guide).json["unknown_labels"] == ["odd"]


def test_a_label_reaches_a_programme_whose_airings_are_gone(reel):
    load(reel, airing("one", 1, 2, "Cartoon", min_age=["PG", 6]))
    load(reel, airing("one", 1, 2, "News"))
    for age, expected in (12, 12), (0, 6):
        reel.execute("SELECT reel.set_age_label(NULL, 'PG', %s)", [age])
        assert ages(reel, "items")["Cartoon"] == expected
    reel.execute("SELECT reel.reset_age_label(NULL, 'PG')")
    assert ages(reel, "items")["Cartoon"] == 10


def test_a_corrected_airing_lets_go_of_its_label(reel):
    load(reel, airing("one", 1, 2, "Cartoon", min_age="typo"))
    load(reel, airing("one", 1, 2, "Cartoon", min_age="X"))
    assert reel.count("reel.unknown_age_labels") == 0
    load(reel, airing("one", 1, 2, "Cartoon", min_age=6))
    reel.execute("SELECT reel.set_age_label(NULL, 'X', 21)")
    assert ages(reel) == {"Cartoon": 6}


def test_a_label_that_is_no_age_leaves_that_of_the_channel(reel):
    channels(reel, {"channel_id": "one", "min_age": 12})
    load(reel, airing("one", 1, 2, "Match", min_age="Tags:Sport"))
    match = reel.value("SELECT item_id FROM reel.airings")
    reel.upsert({"item_id": match, "available_until": "2030-01-01T00:00Z"})
    reel.set_household("kid", max_age=6)
    for age, on_air, catch_up in (None, 12, []), (0, 0, [match]):
        reel.execute("SELECT reel.set_age_label('Tags', '*', %s)", [age])
        assert (ages(reel)["Match"], ids(reel.recommend("kid"))) == (on_air, catch_up)


def test_undoing_a_load_restores_the_age_or_the_label(reel, tmp_path):
    reel.upsert({"item_id": "a", "min_age": 18}, {"item_id": "b", "min_age": "PG"})
    (tmp_path / "items.csv").write_text("item_id,min_age\na,odd\nb,16\n")
    result = pgreel("load", "items", tmp_path / "items.csv", "--db", reel.url, "--json")
    assert json.loads(result.stdout)["unknown_labels"] == ["odd"]
    reel.execute("SELECT reel.set_age_label(NULL, 'odd', 6), reel.set_age_label(NULL, 'PG', 8)")
    assert [reel.item(item)["min_age"] for item in "ab"] == [6, 16]
    reel.execute("SELECT reel.undo_load(load_id) FROM reel.loads")
    assert [reel.item(item)["min_age"] for item in "ab"] == [18, 8]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("set_age_label(NULL, ' ', 1)", "no label"),
        ("set_age_label(NULL, '5', 18)", "needs a system"),
        ("set_age_label('x', 'y', -1)", "not an age"),
        ("reset_age_label('CSA', '5')", "have not set"),
    ],
)
def test_bad_edits(reel, call, message):
    with pytest.raises(psycopg.errors.InvalidParameterValue, match=message):
        reel.execute(f"SELECT reel.{call}")
