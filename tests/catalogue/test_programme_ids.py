import itertools
import unicodedata

import pytest
from support.guide import airing, load, programme, xmltv


def numbered(channel, hour, title, subtitle="", **numbers):
    inner = f"<title>{title}</title><sub-title>{subtitle}</sub-title>" + "".join(
        f'<episode-num system="{system}">{text}</episode-num>' for system, text in numbers.items()
    )
    return programme(f"20250301{hour:02}", f"20250301{hour + 1:02}", inner, channel)


def groups(reel, column):
    """The airings, by channel and hour, that share each value."""
    query = f"""SELECT string_agg(channel_id || date_part('hour', starts_at AT TIME ZONE 'UTC'), ' '
                    ORDER BY channel_id, starts_at)
                FROM reel.airings WHERE {column} IS NOT NULL GROUP BY {column}"""
    return {row[0] for row in reel.execute(query)}


def test_decomposed_accents_give_the_same_ids(reel, tmp_path):
    body = numbered("a", 1, "Café")
    reel.load("guide", xmltv(tmp_path, unicodedata.normalize("NFD", body)))
    assert reel.load("guide", xmltv(tmp_path, body)).unchanged == 1
    assert reel.count("reel.items") == 1


def test_both_halves_of_a_dd_progid_count(reel, tmp_path):
    body = [
        numbered("a", 1, "Quiz", dd_progid="EP00002348.4801"),
        numbered("a", 2, "Quiz", dd_progid="EP00002348.4802"),
        numbered("b", 1, "Quiz!", dd_progid="EP000023484801"),
        numbered("c", 1, "Office", dd_progid="EP00726133.0001", xmltv_ns="0.0."),
        numbered("d", 1, "Office", dd_progid="EP00540011.0001", xmltv_ns="0.0."),
        numbered("d", 2, "Heat", "The long cut", dd_progid="MV00044444.0000"),
        numbered("e", 1, "News", dd_progid="SH00000001.0000"),
        numbered("e", 2, "News", dd_progid="SH000000010000"),
        numbered("e", 3, "News", dd_progid="SH00000002.0000"),
        numbered("f", 1, "Mini", dd_progid="EP00000009.0001", xmltv_ns="0.0.0/2"),
        numbered("f", 2, "Mini", dd_progid="EP00000009.0001", xmltv_ns="0.0.1/2"),
        numbered("g", 1, "Mini", dd_progid="EP00000009.0001.0/2"),
        numbered("g", 2, "Mini", dd_progid="EP00000009.0001.1/2"),
    ]
    path = xmltv(tmp_path, "".join(body))
    reel.load("guide", path)
    assert reel.load("guide", path).unchanged == len(body)
    assert groups(reel, "item_id") == {
        "a1 b1",
        "a2",
        "c1",
        "d1",
        "d2",
        "e1 e2",
        "e3",
        "f1 g1",
        "f2 g2",
    }
    assert groups(reel, "series_id") == {"a1 a2 b1", "c1", "d1", "f1 f2 g1 g2"}


def test_bare_numbers_are_episodes(reel, tmp_path):
    body = "".join(numbered("a", n, "Cartoon", onscreen=20 + n % 3) for n in range(4))
    reel.load("guide", xmltv(tmp_path, body))
    assert groups(reel, "item_id") == {"a0 a3", "a1", "a2"}
    assert groups(reel, "series_id") == {"a0 a1 a2 a3"}


def office(channel, hour, episode, subtitle=None, **fields):
    numbers = {"season": 1, "episode": episode}
    return airing(channel, hour, hour + 1, "Office", subtitle=subtitle, **numbers, **fields)


ONE_SHOW = [office("a", 1, 1, "Pilot", min_age=10), office("a", 2, 2, "Diversity Day")]
OTHER_SHOW = [office("b", 1, 1, "Downsize", min_age=17), office("b", 2, 2, "Work Experience")]


@pytest.mark.parametrize(
    "loads", [[ONE_SHOW + OTHER_SHOW], *itertools.permutations([ONE_SHOW, OTHER_SHOW])]
)
def test_subtitles_keep_two_shows_of_one_title_apart(reel, loads):
    for records in loads:
        load(reel, *records)
    assert load(reel, *OTHER_SHOW, *ONE_SHOW)["unchanged"] == 4
    load(reel, office("b", 3, 3, "The Quiz"))
    load(reel, office("a", 3, 3, "Health Care"))
    assert len(groups(reel, "item_id")) == 6
    assert groups(reel, "series_id") == {"a1 a2 a3", "b1 b2 b3"}
    assert groups(reel, "min_age") == {"a1 a2 a3", "b1 b2 b3"}


def test_a_subtitle_that_is_missing_or_spelled_otherwise_parts_nothing(reel):
    subtitles = [None, "The Café", "CAFE (1/2)", "Episode 1", "Café, Part 1", "Épisode 1", "Office"]
    for channel, subtitle in zip("abcdefg", subtitles, strict=True):
        load(reel, office(channel, 1, 1, subtitle))
    assert len(groups(reel, "item_id")) == 1


def test_another_subtitle_on_the_same_channel_stays_in_the_series(reel):
    load(reel, office("a", 1, 1, "Pilot"), office("a", 2, 1, "The making of"))
    assert (groups(reel, "item_id"), groups(reel, "series_id")) == ({"a1", "a2"}, {"a1 a2"})


def test_ids_stay_when_a_guide_starts_to_name_its_shows(reel):
    load(reel, office("b", 1, 1, programme_id="b-1"), airing("b", 2, 3, "News"))
    before = reel.rows("SELECT item_id, series_id FROM reel.airings ORDER BY starts_at")
    load(
        reel,
        office("a", 0, 1, programme_id="a-1", show_id="a"),
        office("b", 1, 1, programme_id="b-1", show_id="b"),
        airing("b", 2, 3, "News", show_id="news"),
    )
    other, *after = reel.rows("SELECT item_id, series_id FROM reel.airings ORDER BY starts_at")
    assert after == before
    assert other["series_id"] != before[0]["series_id"]
