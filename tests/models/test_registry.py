"""A new model, scorer or row type needs its own definitions, and no change to any other."""

import psycopg
import pytest
from support.reel import event, ids, views

# Whoever watched a title wants the one whose id follows it.
NEXT_IN_LINE = """
    CREATE FUNCTION reel_core.next_in_line_build(this_version integer, resume_after text)
    RETURNS text LANGUAGE sql AS $$
        INSERT INTO reel_core.similar_lists
        SELECT this_version, item_key, ARRAY[follower], '{1}' FROM (
            SELECT item_key, lead(item_key) OVER (ORDER BY item_id) AS follower FROM reel_core.items
        ) line WHERE follower IS NOT NULL;
        INSERT INTO reel_core.neighbours
        SELECT version, item_keys[1], ARRAY[item_key], scores FROM reel_core.similar_lists
        WHERE version = this_version;
        SELECT NULL;
    $$;
    CREATE FUNCTION reel_core.followers_score(
        fitted reel_core.fitted_model, profile reel_core.profiles, above real
    ) RETURNS reel_core.candidates LANGUAGE sql STABLE AS $$
        SELECT array_agg(item_keys[1]), array_agg((fitted.params ->> 'score')::real)
        FROM reel_core.similar_lists
        WHERE version = fitted.version AND item_key = ANY (profile.item_keys)
    $$;
    SELECT reel_core.register_scorer('followers', is_personal => true,
        supporters_in => 'neighbours');
    SELECT reel_core.register_model('next_in_line', 'followers', '{next_in_line_build}',
        '{popular}', 'Next in line', variants => '[{}]');
    SELECT reel_core.define_parameter('next_in_line', 'score', 'number', '1', 'Of each', 0, 9)"""
BACKWARDS = """
    CREATE FUNCTION reel_core.backwards_row(
        asked reel_core.row_request, caller reel_core.caller, gate reel_core.gate
    ) RETURNS reel_core.filled_row LANGUAGE sql STABLE AS $$
        SELECT ARRAY(
            SELECT reel_core.as_tile((row_number() OVER (ORDER BY item_id DESC), item_id, title, 0,
                'alphabet', asked.options ->> 'reason', NULL, false)::reel.recommendation)
            FROM reel_core.eligible_items(gate) ORDER BY item_id DESC LIMIT asked.n), NULL, 0
    $$;
    SELECT reel_core.register_row_type('backwards', 'backwards_row', is_personal => false,
        options => '{"reason": "From Z to A"}')"""


@pytest.fixture
def viewed(reel):
    reel.upsert(*({"item_id": id, "min_age": 18 if id == "f" else 0} for id in "abcdef"))
    reel.record(*views({"ann": "a c", "bob": "a e", "cat": "c d"}))
    return reel


def test_a_toy_model_is_built_served_explained_gated_and_cleaned_up(viewed, engine):
    reel = viewed
    reel.execute(NEXT_IN_LINE)
    reel.configure("next_in_line", score=7)
    for _ in range(3):
        reel.refresh("next_in_line")
    listed = reel.recommend("ann", 3, "next_in_line")
    assert [(row["item_id"], row["source"], row["reason"]) for row in listed] == [
        ("b", "next_in_line", "Because you watched a"),
        ("d", "next_in_line", "Because you watched c"),
        ("e", "popular", "Popular with viewers"),
    ]
    assert listed[0]["score"] == 7
    assert reel.count(f"reel_core.top_lists WHERE version = {reel.version('next_in_line')}") == 3
    assert reel.value("SELECT count(DISTINCT version) FROM reel_core.similar_lists") == 2
    assert ids(reel.similar("d", 1, "next_in_line")) == ["e"]
    assert ids(reel.recommend("bob", 2, "next_in_line")) == ["b", "f"]
    assert "f" not in ids(reel.recommend("bob", 5, "next_in_line", max_age=12))
    reel.record(event("ann", "d"))
    assert ids(reel.recommend("ann", 2, "next_in_line")) == ["b", "e"]


def test_a_toy_model_is_evaluated_and_blended(viewed, engine):
    reel = viewed
    reel.execute(NEXT_IN_LINE)
    reel.execute("CALL reel.evaluate('paper', '{next_in_line}')")
    assert reel.rows("SELECT tests, recall FROM reel.paper_results") == [
        {
            "tests": 6,
            "recall": pytest.approx(1 / 6),
        }  # only cat's d follows an own title
    ]
    reel.configure("auto", weights={"next_in_line": 1})
    reel.refresh()
    assert [row["source"] for row in reel.recommend("ann", 2)] == ["next_in_line"] * 2


def test_a_toy_row_type_takes_its_place_on_the_home_screen(viewed):
    reel = viewed
    add_row = """INSERT INTO reel.home_rows (row_name, position, title, content, n)
                 VALUES ('toy', 1, 'The end', 'backwards', 2)"""
    with pytest.raises(psycopg.IntegrityError, match="content_is_known"):
        reel.execute(add_row)
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="no function"):
        reel.execute("SELECT reel_core.register_row_type('backwards', 'backwards_row', false)")
    reel.execute(BACKWARDS)
    reel.execute(add_row)
    screen = reel.screen("home", "bob", max_age=12)
    assert [(tile["row_title"], tile["item_id"], tile["reason"]) for tile in screen[:2]] == [
        ("The end", "d", "From Z to A"),
        ("The end", "c", "From Z to A"),
    ]
    assert ids(screen[2:]) == ["b"]
