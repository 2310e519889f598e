import pytest


@pytest.fixture
def load(reel, tmp_path):
    def load(content, kind="events", name="file.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        report = reel.load(kind, tmp_path / name, **options)
        skipped = sum(getattr(report, "skipped", {}).values())
        assert report.read == report.stored + report.unchanged + report.refused + skipped
        assert report.lines in (None, report.read + sum(report.other_lines.values()))
        return report

    return load
