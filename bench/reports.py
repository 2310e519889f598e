"""The analysts' reports over a large simulated log."""

from bench.harness import scratch_database, timed
from pgreel.database import open_connection

# Written straight to the tables: the log is what is measured, not its making.
LOG = """
    INSERT INTO reel_core.items (item_id, runtime_minutes)
    SELECT n, 90 FROM generate_series(1, 5000) n;
    SELECT reel.start_experiment('x', '[{{"name": "a", "share": 0.5, "model": "realtime"}},
                                        {{"name": "b", "share": 0.5, "model": "realtime"}}]');
    UPDATE reel_core.experiments SET started_at = now() - interval '29 days';
    SELECT setseed(0);
    INSERT INTO reel_core.impressions
    SELECT now() - interval '28 days' * (1 - n::float8 / {lists}), 1 + viewer % 2, 1, viewer,
        md5(n::text), 'recommendations', ARRAY(
            SELECT 1 + (4999 * random() ^ 3)::integer FROM generate_series(n, n + 9)),
        NULL, array_fill('ease'::text, '{{10}}'), array_fill(1, '{{10}}')
    FROM (SELECT n, (random() * {lists} / 10)::integer AS viewer
          FROM generate_series(1, {lists}) n) l;
    INSERT INTO reel_core.events (user_id, item_key, digest, load_id, type, at, seconds)
    SELECT user_id, CASE WHEN random() < 0.3 THEN title_keys[1] ELSE 1 + 4999 * random() ^ 3 END,
        decode(request_id, 'hex'), 0, 'play', at + interval '10 minutes', 6000 * random()
    FROM reel_core.impressions WHERE random() < 0.3"""
REPORTS = ["reel.empirical_recall()", "reel.funnel()", "reel.experiment_report()", "reel.daily_use"]


def reports(impressions: int = 10_000_000) -> None:
    """So many tiles, in lists of 10; a household has 10 lists, and 3 in 10 precede a view."""
    with scratch_database() as url, open_connection(url) as connection:
        connection.execute(LOG.format(lists=impressions // 10))
        connection.execute("VACUUM ANALYZE")
        for report in REPORTS:
            print(f"{report}: {timed(connection.execute, f'SELECT * FROM {report}'):.1f} s")
