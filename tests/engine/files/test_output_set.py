"""Outputs that an earlier method made wrongly, or that lack a notice, are made again unless they were edited."""

import json

import maps
import pytest
import shapely
from samples import refused

from maptriage.engine import Review, apply, report


@pytest.fixture
def queue(tmp_path):
    return maps.build(tmp_path / "job", maps.noisy(20, 20), audit=8)


def as_first_release(manifest):
    stored = json.loads(manifest.read_bytes())
    manifest.write_text(json.dumps({key: stored[key] for key in ("format_version", "signature", "files", "facts")}))


def test_a_report_of_the_first_release_is_made_again_unless_it_was_edited(queue, tmp_path):
    page = report(queue, tmp_path).page
    as_first_release(tmp_path / ".maptriage-report.json")
    assert [report(queue, tmp_path).skipped for _ in range(2)] == [False, True]
    as_first_release(tmp_path / ".maptriage-report.json")
    page.write_text("edited")
    with refused("output_exists"):
        report(queue, tmp_path)


def test_a_report_gains_a_notice_without_overwrite(queue, tmp_path):
    report(queue, tmp_path)
    Review(queue, "bo").decide(1, "wrong")
    queue.with_name("queue.bo.decisions.sqlite").rename(queue.with_name("bo.sqlite"))
    assert "bo.sqlite looks like" in report(queue, tmp_path).page.read_text(encoding="utf-8")


@pytest.mark.parametrize("laps", [1, 2])
def test_a_delivery_of_the_first_release_is_made_again_only_for_a_looped_outline(queue, tmp_path, laps):
    Review(queue, "ana").draw(shapely.Polygon(list(maps.box(2, 2, 9, 9).exterior.coords) * laps), 70)
    apply(queue, tmp_path, polygons=False)
    as_first_release(tmp_path / ".maptriage-apply.json")
    assert apply(queue, tmp_path, polygons=False).skipped == (laps == 1)
