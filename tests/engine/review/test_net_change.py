"""The net change of each unit, and what the learner, the Progress tab and the report make of it."""

import shutil
from collections import Counter

import maps
import numpy as np
import pytest
import samples
import shapely
from rasterio.transform import Affine

from maptriage.engine import Review, apply
from maptriage.engine import queue as build_queue
from maptriage.engine.export.changes import find_changes
from maptriage.engine.export.corrected_map import CorrectedMap
from maptriage.engine.mosaic.original_map import MosaicMap
from maptriage.engine.progress import Progress
from maptriage.engine.reporting.effort import measure_effort
from maptriage.engine.review import navigation, net_change
from maptriage.engine.review.progress_stats import review_yield
from maptriage.engine.review.session import ReviewSession, ShapeFix

CODES = maps.noisy(64, 96)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return maps.build(tmp_path_factory.mktemp("net") / "job", CODES, audit=10)


@pytest.fixture
def queue(built, tmp_path, monkeypatch):
    monkeypatch.setattr(net_change, "_CELL_PIXELS", 24)
    return shutil.copytree(built.parent, tmp_path / "job") / built.name


def open_session(queue, reviewer="ana", **options):
    session = ReviewSession(queue, reviewer, queue.parent.parent / "bookmarks", **options)
    session.set_audit_ratio(0)
    return session


def open_units(session):
    return session.item_order.keys[session.item_order.states == 0].tolist()


def measured(session):
    session.refresh()
    session.review.net_changes.measure()
    return {key: change.classes for key, change in session.review.net_changes.units.items() if change.classes}


def by_gdal(review):
    """Paint the unprompted corrections with GDAL's rasterizer, and count the differences in each tile."""
    now, found = CODES.copy(), {}
    for row in review.decisions():
        if row.geometry and not row.point_id:
            inside = (maps.burn([shapely.from_wkb(row.geometry)], CODES.shape) > 0) & (CODES != 255)
            now[inside & ((now == row.from_class) | (row.from_class is None))] = row.new_class
    for row, col in np.argwhere(now != CODES).tolist():
        found.setdefault(row // 16 * 6 + col // 16 + 1, Counter())[now[row, col]] += 1
    return found


@pytest.mark.parametrize("seed", range(3))
def test_the_counts_follow_any_corrections_and_reversals(queue, seed):
    rng, session, bo = np.random.default_rng(seed), open_session(queue), Review(queue, "bo")
    for _ in range(24):
        action, code = (
            rng.choice(["draw", "draw", "draw", "prompted", "unit", "undo", "revoke"]),
            rng.choice(samples.CODES),
        )
        shape = maps.box(0, 0, 1, 1).centroid.buffer(rng.uniform(1, 12), 2)
        shape = shapely.affinity.translate(shape, rng.uniform(0, 48), -rng.uniform(0, 32))
        if action == "undo":
            bo.undo()
        elif action == "revoke" and (rows := bo.decisions()):
            bo.revoke(rows[rng.integers(len(rows))].decision_id)
        elif action == "unit":
            bo.relabel(int(rng.integers(1, 25)), int(code))
        else:
            only, point_id = rng.choice([None, 10]), 1 if action == "prompted" else None
            bo.draw(shape, int(code), only=only, unit_id=rng.choice([None, 3]), point_id=point_id)
        if rng.random() < 0.6:
            assert measured(session) == by_gdal(bo)
    assert measured(session) == measured(open_session(queue, "cy")) == by_gdal(bo)


def test_erasing_and_redrawing_teaches_the_same_as_calling_the_unit_correct(tmp_path):
    codes = np.kron(np.random.default_rng(0).choice(np.array([10, 20], np.uint8), (4, 6)), np.ones((16, 16), np.uint8))
    queue = maps.build(tmp_path / "job", codes, audit=0)
    session, ana = open_session(queue), Review(queue, "ana")
    unit = session.unit
    session.decide(unit, "correct", "")
    expected = open_units(session), session.reranker.expectation(session.unit.unit_id)
    ana.undo()
    ana.relabel(unit.unit_id, 70, changed_pixels=256)
    ana.draw(ana.geometry(unit.unit_id), unit.mapped, unit_id=unit.unit_id)
    session.refresh()
    assert (open_units(session), session.reranker.expectation(session.unit.unit_id)) == expected
    assert review_yield(session.review, session.units).corrected.tolist() == [0, 0]


@pytest.mark.parametrize("with_unit", [True, False])
def test_a_unit_that_another_fix_has_covered_goes_to_the_back(queue, with_unit):
    session = open_session(queue)
    first, second = open_units(session)[:2]
    Review(queue, "bo").draw(session.review.geometry(second), 10, unit_id=first if with_unit else None)
    session.refresh()
    assert open_units(session)[-1] == second


def test_progress_and_the_report_draw_the_same_curve_on_overlapping_sheets(tmp_path, legend):
    moved = maps.TRANSFORM * Affine.translation(80, 8)
    sheets = [samples.write(tmp_path / "a.tif", CODES, nodata=255)]
    sheets.append(samples.write(tmp_path / "b.tif", CODES, nodata=255, transform=moved))
    queue = build_queue(sheets, tmp_path / "queue.gpkg", legend=legend, tile_size=32, audit=0).queue
    session = open_session(queue)
    session.go_to(3)
    session.relabel_shapes([ShapeFix(maps.box(70, 4, 120, 40).wkb, 20), ShapeFix(maps.box(70, 4, 90, 9).wkb, 10)], "")
    session.go_to(1)
    session.accept_suggestion(maps.box(2, 2, 20, 20).wkb, 70, None, None)
    assert list(session.review.unit_verdicts) == [3]
    session.decide(session.unit, "correct", "")
    assert session.review.unit_verdicts == session.review.verdicts() == {3: "corrected", 1: "corrected"}
    corrected = CorrectedMap(queue, (), Progress.of(None))
    curve = measure_effort(corrected, find_changes(corrected, False, Progress.of(None))).curve["corrected_area"]
    np.testing.assert_allclose(review_yield(session.review, session.units).corrected, curve, rtol=1e-4)
    assert curve[-1] == pytest.approx(apply(queue, tmp_path / "out", polygons=False).changed_pixels / 4, rel=1e-3)


def test_in_qgis_the_work_is_spread_out_and_then_cached(queue, monkeypatch):
    for name in ("_SECONDS_AT_OPENING", "_SECONDS_WORTH_CACHING"):
        monkeypatch.setattr(navigation, name, 0)
    ana, options = Review(queue, "ana"), {"open_map": lambda x, moved: MosaicMap.of_queue(x.queue, x.info, moved)}
    ana.draw(maps.box(0, 0, 96, 64), 20, unit_id=1)
    ana.draw(maps.box(0, 0, 9, 9), 70, unit_id=1)
    session = ReviewSession(queue, "ana", queue.parent.parent / "bookmarks", **options)
    ana.draw(maps.box(0, 0, 96, 50), 10, only=20, unit_id=2)
    session.refresh()
    assert session.review.net_changes.is_pending
    while not session.measure_changes(0):
        pass
    assert measured(session) == by_gdal(ana)
    queue.with_name("map.tif").rename(queue.with_name("away.tif"))
    assert measured(open_session(queue, **options)) == by_gdal(ana)
    queue.with_name("away.tif").rename(queue.with_name("map.tif"))
    ana.revoke(ana.decisions()[1].decision_id)
    assert measured(open_session(queue, **options)) == by_gdal(ana)


def test_without_the_raster_the_rows_own_counts_stand_in(queue):
    queue.with_name("map.tif").unlink()
    session = open_session(queue)
    session.relabel(session.unit, 20, None, 100, "")
    np.testing.assert_allclose(review_yield(session.review, session.units).corrected, [0, 25], rtol=1e-3)


@pytest.mark.parametrize(
    "place",
    [{"crs": None, "transform": None}, {"crs": "EPSG:4326", "transform": Affine(1e-5, 2e-6, 127, 2e-6, -1e-5, 37)}],
    ids=["no georeferencing", "degrees, rotated"],
)
def test_any_grid_and_a_shape_as_large_as_the_world_are_counted(tmp_path, monkeypatch, place):
    monkeypatch.setattr(net_change, "_CELL_PIXELS", 24)
    session = open_session(maps.build(tmp_path / "job", CODES, place=place, audit=0))
    session.relabel_shape(shapely.box(-1e9, -1e9, 1e9, 1e9).wkb, 20, None, None, "")
    session.relabel(session.unit, 70, 20, None, "")
    changed = apply(session.review.queue, tmp_path / "out", polygons=False).changed_pixels
    assert sum(sum(classes.values()) for classes in measured(session).values()) == changed
    assert sum(change.covered for change in session.review.net_changes.units.values()) == (CODES != 255).sum()
