import csv
import json
import re

import maps
import numpy as np
import pytest
import samples
from samples import refused

from maptriage.engine import Review, apply, estimate, report

TRUTH = samples.scene(120, 160, seed=2)[1]
MAPPED = TRUTH.copy()
MAPPED[:, :40] = 10


def answer(review, points, truth=TRUTH):
    with review.batch():
        for point in points:
            review.answer(point.point_id, truth[point.row, point.col], seconds=3)


def text_of(result):
    return " ".join(re.sub(r"<[^>]*>", " ", result.page.read_text(encoding="utf-8")).split())


@pytest.fixture
def queue(tmp_path):
    return maps.build(tmp_path / "job", MAPPED, tile_size=40)


def test_a_census_gives_the_true_figures(tmp_path):
    mapped, truth = MAPPED[::4, ::4], TRUTH[::4, ::4]
    queue = maps.build(tmp_path, mapped, audit=5000)
    review = Review(queue, "ana")
    answer(review, review.points(), truth)
    Review(queue, "bo").draw(maps.box(0, 0, 5, 30), "Road", seconds=60)
    result = report(queue, tmp_path / "out")
    after = samples.read(apply(queue, tmp_path / "out").rasters[0], 1)
    for found, codes, areas in ((result.before, mapped, "before"), (result.after, after, "after")):
        assert found.overall_accuracy.estimate == pytest.approx(np.mean(codes == truth))
        assert found.background_omission.estimate == pytest.approx(np.mean(truth[codes == 10] != 10))
        road = found.classes["Road"]
        assert road.users_accuracy.estimate == pytest.approx(np.mean(truth[codes == 20] == 20))
        assert road.producers_accuracy.estimate == pytest.approx(np.mean(codes[truth == 20] == 20))
        assert road.area.estimate == pytest.approx((truth == 20).sum() / 4, rel=1e-3)
        assert result.mapped_areas[areas]["Road"] == pytest.approx((codes == 20).sum() / 4, rel=1e-3)
    assert result.effort.seconds_by_reviewer == {"ana": 3600, "bo": 60}
    assert "The auditor did not edit the map" in text_of(result)

    again = estimate(tmp_path / "out/sample.csv", tmp_path / "out/strata.csv")
    assert again.classes["Road"].area.estimate == pytest.approx(result.after.classes["Road"].area.estimate)
    assert again.overall_accuracy.low == pytest.approx(result.after.overall_accuracy.low)


def test_a_verdict_waits_for_the_planned_sample(queue, tmp_path):
    def state(**options):
        return report(queue, tmp_path / "out", overwrite=True, **options)

    review = Review(queue, "ana")
    assert "200 more are needed" in text_of(state())
    answer(review, review.points()[:-1])
    assert state(target=0.5).audit.verdict is None
    assert "1 more" in text_of(state())
    answer(review, review.points()[-1:])
    found = state().after.overall_accuracy
    assert [state(target=found.low - 0.015).audit.verdict, state(target=found.high + 0.015).audit.verdict] == [
        "pass",
        "fail",
    ]
    close = state(target=(found.estimate + found.low) / 2, margin=0.01)
    assert (close.audit.verdict, close.audit.advice.code) == ("undecided", "add_points")
    assert 600 < close.audit.advice.points == close.audit.points_for_verdict <= 2000
    assert close.audit.points_for_margin == pytest.approx(200 * ((found.high - found.low) / 0.02) ** 2 - 200, abs=1)

    with review.batch():
        for point in review.points()[:80]:
            review.answer(point.point_id, None)
    doubtful = state(target=0.65)
    assert doubtful.after.overall_bounds[0] < 0.65 < doubtful.after.overall_accuracy.low
    assert (doubtful.audit.verdict, "80 of the answers are unsure" in text_of(doubtful)) == ("undecided", True)


def test_corrections_prompted_by_audit_points_do_not_raise_the_estimate(queue, tmp_path):
    review = Review(queue, "ana")
    answer(review, review.points())
    for point in review.points():
        if (right := TRUTH[point.row, point.col]) != point.stratum:
            review.draw(maps.box(point.col, point.row, point.col + 1, point.row + 1), right, point_id=point.point_id)
    result = report(queue, tmp_path / "out")
    assert result.after == result.before
    assert result.audit.prompted_corrections == apply(queue, tmp_path / "map").changed_pixels > 10
    assert "the auditor also edited the map (ana)" in text_of(result)


def test_a_background_audit_reports_omission_alone(tmp_path):
    queue = maps.build(tmp_path, MAPPED, audit_scope="background")
    review = Review(queue, "ana")
    answer(review, review.points())
    result = report(queue, tmp_path / "out")
    found = result.before.background_omission
    missed, weights = zip(*((TRUTH[x.row, x.col] != 10, 1 / x.inclusion_probability) for x in review.points()))
    assert found.estimate == pytest.approx(np.average(missed, weights=weights))
    assert (result.before.overall_accuracy, result.before.classes, result.audit.verdict) == (None, {}, None)
    assert "verall accuracy" not in text_of(result)


def test_a_queue_without_an_audit_still_reports_progress(tmp_path):
    queue = maps.build(tmp_path, MAPPED, audit=0, tile_size=40, unit_cost=0)
    review = Review(queue, "ana")
    review.decide(12, "correct")
    review.relabel(1, "Road")
    review.decide(1, "correct")
    result = report(queue, tmp_path / "out")
    assert result.effort.total.verdicts == {"correct": 1, "corrected": 1, "wrong": 0, "unsure": 0}
    assert result.effort.curve["effort"] == pytest.approx([0, 1 / 12, 2 / 12])
    assert result.effort.curve["corrected_area"] == pytest.approx([0, 0, 400], rel=1e-3)
    assert "No audit" in text_of(result)
    assert report(queue, tmp_path / "out").skipped
    with refused("output_exists"):
        report(queue, tmp_path / "out", target=0.9)


def test_user_text_is_escaped_in_html_and_csv(tmp_path):
    names = ["<b>=1+1", "=1+1", "@SUM(A1);=2 $x$"]
    legend = "code,name,background\n" + "".join(f"{c},{n},{c == 10}\n" for c, n in zip(samples.CODES, names))
    queue = maps.build(tmp_path, MAPPED, legend)
    review, other = Review(queue, "<i>ana"), Review(queue, "bo")
    answer(review, review.points())
    review.decide(1, "wrong", note="<script>alert(1)</script>")
    other.decide(1, "correct")
    result = report(queue, tmp_path / "out", title="<u>Lot 7")
    page = result.page.read_text(encoding="utf-8")
    assert all(f"&lt;{tag}&gt;" in page and f"<{tag}>" not in page for tag in ("b", "i", "u", "script"))
    assert not re.search(r'(src|href)="(?!data:)', page)
    for path in (tmp_path / "out").glob("*.csv"):
        cells = [cell for row in csv.reader(path.read_text(encoding="utf-8-sig").splitlines()) for cell in row]
        assert not [cell for cell in cells if cell.startswith(("=", "@"))]
    assert list(json.loads((tmp_path / "out/report.json").read_text())["after"]["classes"]) == names
    assert set(estimate(tmp_path / "out/sample.csv", tmp_path / "out/strata.csv").classes) == set(names)
