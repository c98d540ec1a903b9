import base64
import csv
import io
import json
import re

import maps
import numpy as np
import pytest
import samples
from PIL import Image
from samples import refused

from maptriage.engine import Review, apply, estimate, report
from maptriage.engine.store.queue_info import read_info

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
    assert 600 < close.audit.advice.points == close.audit.points_for_verdict <= 3000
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
    assert list(json.loads((tmp_path / "out/report.json").read_bytes())["after"]["classes"]) == names
    assert set(estimate(tmp_path / "out/sample.csv", tmp_path / "out/strata.csv").classes) == set(names)


def pictures(result):
    """The colours of the pixels of each map in the page."""
    drawings = re.findall(r'src="data:image/svg\+xml;base64,([^"]*)"', result.page.read_text(encoding="utf-8"))
    found = [re.search(rb'image/png;base64,\s*([^"]*)"', base64.b64decode(drawing)) for drawing in drawings]
    return [np.array(Image.open(io.BytesIO(base64.b64decode(x[1]))).convert("RGB")) for x in found if x]


def test_the_page_to_hand_over_has_the_map_its_origin_its_specification_and_its_open_items(queue, tmp_path):
    review = Review(queue, "ana")
    answer(review, review.points())
    review.draw(maps.box(0, 0, 40, 30), "Road", only=10)
    review.decide(2, "unsure", note="Shadow of the tower")
    assert "No delivery of this state" in text_of(report(queue, tmp_path / "out", target=0.5))
    delivery = apply(queue, tmp_path / "out", min_area=7, id_field="key")
    result = report(queue, tmp_path / "out", target=0.5)
    text = text_of(result)
    assert text.index("The map reaches the accuracy that was asked for.") < text.index("Land")
    crs = "Lambert-93 (EPSG:2154)"
    for wanted in ("Minimum mapping unit 7 m²", "Id field key", crs, "Pixel size 0.5 m", "Shadow of the tower"):
        assert wanted in text
    assert f"They apply to the map in the state {result.audit.map_state.id}." in text

    drawn, changes = pictures(result)[:2]
    rows, cols = ((np.arange(side) + 0.5) * shown // side for side, shown in zip(MAPPED.shape, drawn.shape))
    centres = np.ix_(rows.astype(int), cols.astype(int))
    colours = {item.code: item.rgb for item in read_info(queue).legend.classes}
    corrected = samples.read(delivery.rasters[0], 1)
    assert (drawn[centres] == [[colours[code] for code in row] for row in corrected]).all()
    assert ((np.ptp(changes[centres], axis=2) > 0) == (corrected != MAPPED)).all()

    review.draw(maps.box(0, 50, 9, 59), "Road")
    assert "No delivery of this state" in text_of(report(queue, tmp_path / "out", overwrite=True))


def test_the_korean_page_has_no_english_sentence_left(queue, tmp_path):
    review = Review(queue, "아나")
    answer(review, review.points()[:150])
    review.decide(1, "wrong")
    result = report(queue, tmp_path / "out", language="ko")
    page = result.page.read_text(encoding="utf-8")
    assert '<html lang="ko">' in page
    assert "표본점 200개 중 150개에 답했으므로 50개가 더 필요합니다" in page
    body = re.sub(r"<[^>]*>|“Estimating[^”]*”", " ", page.partition("<body>")[2])
    assert not re.findall(r"[a-z]+ [a-z]+ [a-z]+", body)
