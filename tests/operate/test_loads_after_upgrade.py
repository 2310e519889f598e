"""What schema 0002 has loaded keeps its keys and ids when the same files are read better."""

from support.guide import programme, xmltv
from support.reel import Reel, pgreel
from test_upgrades import EARLIER, install_earlier

from pgreel.install import install

AIRINGS = [
    '<title>Quiz</title><episode-num system="dd_progid">EP000023484801</episode-num>'
    '<episode-num system="xmltv_ns">0.0.</episode-num><rating><value>TV-14</value></rating>',
    '<title>Quiz</title><episode-num system="dd_progid">EP00002348.4802</episode-num>'
    '<episode-num system="xmltv_ns">0.1.</episode-num>',
    '<title>News</title><episode-num system="dd_progid">SH00000001.0000</episode-num>',
    "<title>Soap</title><sub-title>Pilot</sub-title><episode-num>S01E01</episode-num>",
    "<title>Tales</title><sub-title>The Fox</sub-title><episode-num>21</episode-num>",
    '<title>Cartoon</title><rating system="CSA"><value>Tout public</value></rating>',
]
EVENTS = {
    "clean.csv": "user_id,item_id,at,seconds\na,x,31.01.2025 20:15Z,0:25:00\nb,x,1738354500,9.5\n",
    "nulls.csv": "user_id,item_id,playback_id\nc,x,\\N\nc,y,NULL\n",
    "minutes.csv": "user_id,item_id,minutes\nd,x,45\n",
}


def test_loading_the_same_files_again_doubles_nothing_and_keeps_ids(hosted_url, tmp_path):
    old = install_earlier(EARLIER["0002"], hosted_url, tmp_path)
    body = (programme(f"202503010{n}", inner=inner) for n, inner in enumerate(AIRINGS))
    guide = xmltv(tmp_path, "".join(body))
    for name, content in EVENTS.items():
        (tmp_path / name).write_text(content)
    pgreel("load", "guide", guide, "--db", hosted_url, **old)
    pgreel("load", "events", *(tmp_path / name for name in EVENTS), "--db", hosted_url, **old)

    ids = "SELECT item_id, series_id FROM reel.airings ORDER BY starts_at"
    with Reel(hosted_url) as upgraded:
        before = upgraded.rows(ids)
        install(hosted_url)
        assert upgraded.load("guide", guide).unchanged == len(AIRINGS) - 1
        assert upgraded.rows(ids) == before
        assert upgraded.item(before[-1]["item_id"])["min_age"] == 0
        reports = [upgraded.load("events", tmp_path / name) for name in EVENTS]
        assert [(r.unchanged, len(r.replaced)) for r in reports] == [(2, 0), (0, 1), (0, 1)]
        assert upgraded.count("reel.events") == 5
