from datetime import date

from support.reel import event, views


def test_the_datas_history_worked_by_hand(reel):
    reel.configure("operator", timezone="Asia/Tokyo")
    reel.record(
        *views({"1": "a b", "2": "a"}, "2025-01-01T10:00Z"),
        *views({"1": "a", "3": "a"}, "2025-01-01T16:00Z"),
        *(event("4", "c", "2025-01-02T01:00Z", playback_id="p", seconds=s) for s in (10, 20)),
    )
    reel.update_profiles()
    assert reel.execute("SELECT * FROM reel.daily_history ORDER BY day").fetchall() == [
        (date(2025, 1, 1), 3, 2, 2, 2, 2, 3, 3 / 4, 3 / 2),
        (date(2025, 1, 2), 3, 3, 2, 3, 2, 4, 4 / 6, 4 / 3),
    ]
    assert reel.execute("SELECT * FROM reel.profile_lengths ORDER BY 1").fetchall() == [
        (1, 2),
        (2, 1),
    ]
    assert reel.execute("SELECT * FROM reel.long_tail ORDER BY 1").fetchall() == [
        (1, "a", None, 3, 0.75),
        (2, "b", None, 1, 1),
    ]
