import psycopg
import pytest
from support.guide import airing, hour, load
from support.reel import event, pgreel, views


@pytest.fixture
def operator(reel):
    reel.upsert(
        *({"item_id": f"f{n}", "title": f"F{n}", "min_age": 0} for n in range(9)),
        {"item_id": "gore", "title": "Gore", "min_age": 18},
        {"item_id": "fresh", "min_age": 0, "available_from": hour(-24)},
        {"item_id": "show", "kind": "series", "min_age": 0},
        *(
            {"item_id": f"e{n}", "kind": "episode", "series_id": "show", "episode": n}
            for n in (1, 2)
        ),
    )
    reel.record(
        *views({"a": "f0 f1 f2 f3 gore", "b": "f0 f1 gore", "c": "f7", "ann": "f0"}, hour(19))
    )
    reel.record(event("ann", "e1", hour(18.5)), event("ann", "gore", hour(19.5)))
    load(reel, airing("one", 20, 21, "News", min_age=0), airing("two", 20, 21, None, item_id="e2"))
    load(reel, airing("three", 20, 21, None, item_id="f1"))
    reel.refresh()
    return reel


def home(reel, user="ann", n=1, **context):
    rows = {}
    for tile in reel.screen("home", user, n, **context):
        rows.setdefault(tile["row_title"], []).append(tile["title"] or tile["item_id"])
    return rows


def test_a_whole_screen_with_no_title_twice(operator):
    assert list(home(operator).items()) == [
        ("Continue watching", ["e2"]),
        ("Top picks for you", ["F1"]),
        ("Because you watched Gore", ["F2"]),
        ("On now", ["News"]),
        ("Trending", ["F3"]),
        ("New", ["fresh"]),
    ]
    assert "Because you watched Gore" in pgreel("home", "ann", "-n", 1, "--db", operator.url).stdout


def test_every_row_and_heading_keeps_to_the_age_limit(operator):
    operator.set_household("ann", max_age=12)
    operator.set_household("kid", max_age=12)
    assert "Because you watched F0" in home(operator)
    for user in "ann", "kid":
        assert "gore" not in str(operator.screen("home", user, 2, max_age=18)).lower()


def test_empty_rows_are_dropped(operator, reel):
    assert list(home(operator, "newcomer", at=hour(24 * 40))) == ["Top picks for you", "Trending"]


def test_rows_are_configured_in_a_table(operator):
    operator.upsert({"item_id": "f8", "genres": ["Kids"]})
    operator.execute("""
        UPDATE reel.home_rows SET enabled = row_name = 'on_now', n = 2;
        INSERT INTO reel.home_rows (row_name, position, title, content, genre)
        VALUES ('kids', 1, 'For children', 'top_picks', 'kids')""")
    rows = home(operator, n=5)
    assert (list(rows), rows["For children"], len(rows["On now"])) == (
        ["For children", "On now"],
        ["F8"],
        2,
    )
    for change in "content = 'best'", "model = 'magic'", "kinds = '{film}'", "n = 0":
        with pytest.raises(psycopg.IntegrityError):
            operator.execute(f"UPDATE reel.home_rows SET {change}")


@pytest.mark.parametrize(
    ("fields", "verb"),
    [
        ({"seconds": 360}, None),
        ({"position": 360}, None),
        ({"seconds": 3500}, "watched"),
        ({"type": "purchase"}, "bought"),
        ({"type": "like"}, "liked"),
        ({"rating": 4}, "liked"),
    ],
)
def test_headings_and_reasons_say_what_the_viewer_really_did(reel, fields, verb):
    reel.upsert({"item_id": "epic", "runtime_minutes": 120}, *({"item_id": n} for n in "abc"))
    reel.record(*views({"bob": "epic a b c"}), event("ann", "epic", hour(19), **fields))
    reel.refresh()

    def naming_it():
        tiles = reel.screen("home", "ann", 1)
        return {text for t in tiles for text in (t["row_title"], t["reason"]) if "epic" in text}

    assert naming_it() == ({f"Because you {verb} epic", "Similar to epic"} if verb else set())
    reel.value("SELECT reel.dismiss('ann', 'epic', %s)", hour(19.5))
    assert naming_it() == set()
    reel.record(event("ann", "epic", hour(19.9), seconds=7000))
    assert "Because you watched epic" in naming_it()
