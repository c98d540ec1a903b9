"""Verdicts by sheet and added audit points, through the jobs."""

import json
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import maps
import numpy as np
import pytest
import samples
from rasterio.transform import from_origin
from samples import refused

from maptriage.engine import Review, estimate, queue, report
from maptriage.engine.auditing.acceptance import Acceptance
from maptriage.engine.auditing.advice import Advice
from maptriage.engine.export.corrected_map import CorrectedMap
from maptriage.engine.jobs.audit import audit
from maptriage.engine.options.reporting import AcceptanceOptions
from maptriage.engine.progress import Progress
from maptriage.engine.reporting.audit_status import audit_rows
from maptriage.engine.store.audit_plan import read_plan
from tests.compatibility.comparing import RELEASE

SIDE = 64
NAMES = ["good", "bad", "도엽 3", "fourth"]


class Area:
    """Sheets in a row with the given error rates, which their risk follows, and their queue."""

    def __init__(self, folder, rates=(0.01, 0.5, 0.1), **options):
        rng, paths, self.mapped, self.truths = np.random.default_rng(1), [], [], []
        for number, (name, rate) in enumerate(zip(NAMES, rates)):
            place = {"transform": from_origin(650000 + number * SIDE / 2, 6860000, 0.5, 0.5)}
            codes, risk = samples.scene(SIDE, SIDE, number)[1], rng.random((SIDE, SIDE)) ** 2
            wrong = rng.random(codes.shape) < rate * (0.5 + 1.5 * risk)
            paths.append(samples.write(folder / f"{name}_classes.tif", codes, nodata=255, **place))
            samples.write(folder / f"{name}_uncertainty.tif", (risk / 2).astype(np.float32), ("risk",), **place)
            self.mapped.append(codes)
            self.truths.append(np.where(wrong, np.where(codes == 10, 20, 10), codes))
        (folder / "legend.csv").write_text(samples.LEGEND_CSV)
        self.queue = queue(paths, folder / "queue.gpkg", legend=folder / "legend.csv", tile_size=32, **options).queue

    def points(self):
        return Review(self.queue, "ana").points(everyone=True)

    def answer(self, wanted=lambda point: True):
        review = Review(self.queue, "ana")
        done = review.answers()
        with review.batch():
            for point in filter(wanted, review.points(everyone=True)):
                if point.point_id not in done:
                    review.answer(point.point_id, int(self.truths[point.sheet][point.row, point.col]))

    def judge(self, **targets):
        """Return the verdicts that the report would state, without drawing its page."""
        corrected = CorrectedMap(self.queue, [], Progress.of(None))
        plan = read_plan(self.queue, corrected.info, corrected.rows)
        return Acceptance(corrected.info, plan, audit_rows(corrected, plan), AcceptanceOptions(**targets))

    def check_weights(self, by_sheet=()):
        """Check that no pixel is drawn twice, and that the points stand for each class's and these sheets' pixels."""
        points, classes, sheets = self.points(), Counter(), Counter()
        assert [point.point_id for point in points] == list(range(1, len(points) + 1))
        assert len({(point.sheet, point.row, point.col) for point in points}) == len(points)
        for point in points:
            assert self.mapped[point.sheet][point.row, point.col] == point.stratum
            classes[point.stratum] += 1 / point.inclusion_probability
            sheets[point.sheet] += 1 / point.inclusion_probability
        assert classes == pytest.approx(Counter(np.ravel(self.mapped).tolist()), rel=1e-4)
        assert [sheets[sheet] for sheet in by_sheet] == pytest.approx([SIDE**2] * len(by_sheet), rel=1e-4)


def test_each_sheet_gets_its_verdict_in_the_result_the_json_and_the_layer(tmp_path):
    area = Area(tmp_path, audit_per_sheet=80)
    assert Counter(point.sheet for point in area.points()) == {0: 80, 1: 80, 2: 80}
    area.check_weights(by_sheet=range(3))
    area.answer(lambda point: point.sheet == 0)
    assert [sheet.verdict for sheet in area.judge().sheets] == ["pass", None, None]
    area.answer()
    Review(area.queue, "bo").draw(maps.box(SIDE - 1, 0, SIDE, 2), "Road")
    result = report(area.queue, tmp_path / "out")
    verdicts = list(zip(NAMES, ["pass", "fail", "undecided"]))
    assert [(sheet.name, sheet.verdict) for sheet in result.sheets] == verdicts
    for sheet, mapped, truth in zip(result.sheets, area.mapped, area.truths):
        assert sheet.overall_accuracy.low < np.mean(mapped == truth) < sheet.overall_accuracy.high
    assert [sheet.map_state.corrections for sheet in result.sheets] == [1, 0, 0]
    stored = json.loads((tmp_path / "out/report.json").read_text(encoding="utf-8"))["sheets"]
    assert [(sheet["name"], sheet["verdict"]) for sheet in stored] == verdicts
    layer = maps.table(result.sheet_layer, "sheets")
    assert (list(zip(layer["name"], layer["verdict"])), layer.area.tolist()) == (verdicts, [SIDE**2 / 4] * 3)

    again = estimate(tmp_path / "out/sample.csv", tmp_path / "out/strata.csv")
    assert vars(again.overall_accuracy) == pytest.approx(vars(result.after.overall_accuracy))
    for figure in ("users_accuracy", "producers_accuracy", "area"):
        found, expected = (vars(getattr(x.classes["Road"], figure)) for x in (again, result.after))
        assert found == pytest.approx(expected, rel=1e-5)


def test_following_the_advice_decides_the_undecided_sheet(tmp_path):
    area = Area(tmp_path, audit_per_sheet=80)
    stored, old = area.queue.read_bytes(), area.points()
    area.answer()
    while (advice := area.judge().advice).code == "add_to_sheets":
        assert advice.sheets == [NAMES[2]]
        assert audit(area.queue, add=advice.points, undecided=True).sheets == {NAMES[2]: advice.points}
        assert [sheet.verdict for sheet in area.judge().sheets] == ["pass", "fail", None]
        area.answer()
    assert [(sheet.verdict, sheet.look > 1) for sheet in area.judge().sheets][1:] == [("fail", False), ("pass", True)]
    assert area.queue.read_bytes() == stored
    assert [(x.point_id, x.x, x.y, x.stratum) for x in area.points()[:240]] == [
        (x.point_id, x.x, x.y, x.stratum) for x in old
    ]
    area.check_weights(by_sheet=range(3))
    assert area.judge().whole_map.look == 1
    with refused("no_undecided_sheets"):
        audit(area.queue, add=10, undecided=True)
    near = area.judge().sheets[2].overall_accuracy.estimate
    assert area.judge(target=near).sheets[2].advice.code == "too_near"


def test_a_rough_estimate_is_advised_a_modest_step_and_is_never_too_near(tmp_path):
    area = Area(tmp_path, rates=(0.2,), audit=30)
    area.answer()
    found = area.judge().whole_map.overall_accuracy.estimate
    assert [area.judge(target=found + gap).advice for gap in (0, -0.03)] == [Advice("add_points", 90)] * 2
    audit(area.queue, add=90)
    area.answer()
    whole = area.judge(class_targets="Road=0.5").whole_map
    assert area.judge(target=whole.overall_accuracy.estimate).advice.code == "too_near"
    road = whole.class_targets[0].accuracy
    assert road.high - road.low > 0.2
    assert area.judge(target=0.5, class_targets=f"Road={road.estimate}").advice == Advice("add_points", 120)


def test_the_tables_of_many_sheets_follow_the_signatures(tmp_path):
    places = ({"transform": from_origin(650000 + 8 * number, 6860000, 0.5, 0.5)} for number in range(13))
    codes = np.full((16, 16), 10, np.uint8)
    paths = [samples.write(tmp_path / f"s{n:02}_classes.tif", codes, **place) for n, place in enumerate(places)]
    (tmp_path / "legend.csv").write_text(samples.LEGEND_CSV)
    path = queue(paths, tmp_path / "queue.gpkg", legend=tmp_path / "legend.csv", audit_per_sheet=8).queue
    review = Review(path, "ana")
    with review.batch():
        for point in review.points():
            review.answer(point.point_id, 20)
    result = report(path, tmp_path / "out")
    body, _, appendix = result.page.read_text(encoding="utf-8").partition("Signatures")
    assert "need more correction: s00, s01, s02, s03, s04 and 8 more." in body
    assert f"holds for the map in the state {result.audit.map_state.id}" in body
    assert (body.count("<th>s12"), appendix.count("<th>s12")) == (0, 3)


def test_a_class_target_can_fail_a_sheet_that_is_accurate_enough(tmp_path):
    area = Area(tmp_path, rates=(0, 0), audit_per_sheet=120)
    area.truths[1][(area.mapped[1] == 70) & (np.arange(SIDE) % 2 == 0)] = 20
    area.answer()
    assert [sheet.verdict for sheet in area.judge(target=0.5).sheets] == ["pass", "pass"]
    sheets = area.judge(target=0.5, class_targets="forest=0.75").sheets
    assert [(x.verdict, x.class_targets[0].name, x.class_targets[0].verdict) for x in sheets] == [
        ("pass", "Forest", "pass"),
        ("fail", "Forest", "fail"),
    ]
    missed = area.judge(target=0.5, class_targets="Road=0.95", class_accuracy="producers").sheets[1]
    assert missed.verdict == "fail"
    for entry in ("Road", "Road=90", "Road=0.9,20=0.8"):
        with refused("class_target"):
            report(area.queue, tmp_path / "out", class_targets=entry)


@pytest.mark.parametrize("options", [{"audit_design": "class", "audit": 90}, {"audit": 60}, {"audit": 200}])
def test_points_for_one_sheet_do_not_pull_the_estimate_of_the_whole_map(tmp_path, options):
    area = Area(tmp_path, rates=(0, 0.6, 0), **options)
    assert audit(area.queue, add=300, sheet="BAD").sheets == {"bad": 300}
    audit(area.queue, add=40)
    area.check_weights(by_sheet=[1])
    area.answer()
    judged = area.judge()
    assert judged.whole_map.overall_accuracy.estimate == pytest.approx(0.8, abs=0.025)
    assert judged.sheets[1].verdict == "fail"


def test_the_whole_map_leaves_out_the_surplus_of_many_sheets(tmp_path):
    area = Area(tmp_path, rates=(0.1,) * 4, audit_per_sheet=20)
    area.answer()
    first = area.judge().whole_map.overall_accuracy
    audit(area.queue, add=60, sheet=NAMES[:3])
    area.answer()
    result = report(area.queue, tmp_path / "out")
    assert (result.after.overall_accuracy, result.audit.answered, result.audit.for_sheets_only) == (first, 140, 60)
    again = estimate(tmp_path / "out/sample.csv", tmp_path / "out/strata.csv")
    assert vars(again.overall_accuracy) == pytest.approx(vars(first))
    assert audit(area.queue, add=20).sheets == {"fourth": 20}
    area.answer()
    assert area.judge().whole_map.overall_accuracy.se < first.se


def test_a_sheet_with_few_points_of_the_whole_map_has_no_estimate(tmp_path):
    area = Area(tmp_path, audit=18, audit_design="class")
    area.answer()
    assert {sheet.overall_accuracy for sheet in area.judge().sheets if sheet.answered < 10} == {None}
    assert {sheet.verdict for sheet in area.judge(target=0.02).sheets if sheet.answered < 10} == {"undecided"}


def test_a_queue_without_an_audit_gets_one_up_to_its_last_pixel(tmp_path):
    path = maps.build(tmp_path, maps.noisy(12, 12, holes=0), audit=0, auditors="cy,di")
    assert audit(path, add=100).point_ids == list(range(1, 101))
    with refused("audit_exhausted"):
        audit(path, add=45)
    audit(path, add=44)
    points = Review(path, "cy").points(everyone=True)
    assert len({(point.row, point.col) for point in points}) == 144
    assert {(point.inclusion_probability, point.unit_id) for point in points} == {(1, 1)}
    assert Counter(point.reviewer for point in points) == {"cy": 72, "di": 72}
    assert len({point.design_stratum for point in points}) > len({point.stratum for point in points})


def test_leads_who_add_at_once_lose_nothing(tmp_path):
    area = Area(tmp_path, audit=60)
    requests = [{"lead": "kim"}, {"lead": "lee", "sheet": "good"}, {"lead": "kim"}]
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda request: audit(area.queue, add=30, **request), requests))
    assert sorted(key for result in results for key in result.point_ids) == list(range(61, 151))
    assert len({(point.sheet, point.row, point.col) for point in area.points()}) == 150


def test_points_added_to_two_copies_never_share_an_answer(tmp_path):
    area = Area(tmp_path / "a", audit_per_sheet=20)
    other = shutil.copytree(tmp_path / "a", tmp_path / "b") / "queue.gpkg"
    audit(area.queue, add=5, sheet="good", lead="kim")
    audit(other, add=3, sheet="bad", lead="lee")
    area.answer()
    shutil.copy(other.with_name("queue.lee.decisions.sqlite"), tmp_path / "a")
    plan = Review(area.queue, "ana").audit_plan
    assert ([notice.code for notice in plan.notices], len(plan.points)) == (["audit_points_clash"], 65)
    assert area.judge().whole_map.unsure == 3


def test_bad_requests_are_refused_and_add_nothing(tmp_path):
    area = Area(tmp_path, audit=30)
    for code, options in (
        ("audit_count_missing", {}),
        ("option_range", {"add": 0}),
        ("option_integer", {"add": 2.5}),
        ("audit_unknown_sheet", {"add": 5, "sheet": "north"}),
        ("audit_sheets_twice", {"add": 5, "sheet": "good", "undecided": True}),
        ("audit_too_large", {"add": 100_000}),
    ):
        with refused(code):
            audit(area.queue, **options)
    risk = tmp_path / "good_uncertainty.tif"
    samples.write(risk, np.zeros((SIDE, SIDE), np.float32), ("risk",))
    for _ in ("changed", "missing"):
        with refused("audit_risk_changed"):
            audit(area.queue, add=5)
        risk.unlink(missing_ok=True)
    assert not list(tmp_path.glob("*.sqlite"))
    with refused("audit_size_twice"):
        Area(tmp_path, audit=30, audit_per_sheet=30)


def test_a_released_queue_takes_more_points_and_can_be_rebuilt_with_them(tmp_path):
    path = shutil.copytree(RELEASE / "tiles", tmp_path / "tiles") / "queue.gpkg"
    review = Review(path, "ana")
    answers, old = review.answers(), [(x.point_id, x.x, x.y) for x in review.points(everyone=True)]
    audit(path, add=20, sheet="east")
    review = Review(path, "ana")
    points = review.points(everyone=True)
    assert (review.answers(), [(x.point_id, x.x, x.y) for x in points[:15]]) == (answers, old)
    review.answer(35, "Road")

    path.unlink()
    rasters = [path.with_name(f"{name}_classes.tif") for name in ("west", "east")]
    queue(rasters, path, tile_size=16, audit=15, reviewers="ana,Bo.K")
    assert Review(path, "ana").points(everyone=True) == points


def test_the_design_by_class_is_kept_apart_from_the_default(tmp_path):
    by_class = Area(tmp_path, audit_design="class")
    assert {point.design_stratum for point in by_class.points()} == {"Land", "Road", "Forest"}
    versions = [maps.table(by_class.queue, "maptriage").set_index("key")["value"]["format_version"]]
    with refused("output_exists"):
        Area(tmp_path)
    by_risk = Area(tmp_path, overwrite=True)
    versions.append(maps.table(by_risk.queue, "maptriage").set_index("key")["value"]["format_version"])
    assert versions == ["1", "3"]
    assert len({point.design_stratum for point in by_risk.points()}) > 10
