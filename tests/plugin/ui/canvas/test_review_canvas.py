import numpy as np
import pytest
from osgeo import gdal
from qgis.core import QgsCoordinateReferenceSystem, QgsProject, QgsRasterLayer
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QApplication

PHOTO = "#808080"
LAMBERT = ((650000, 0.5, 0, 6860000, 0, -0.5), 2154)
GRIDS = {
    "plain": (LAMBERT,),
    "degrees": (((2.3, 5e-6, 0, 48.8, 0, -5e-6), 4326),),
    "turned": (((650000, 0.4, 0.3, 6860000, 0.3, -0.4), 2154),),
    "unplaced": ((None, None),) * 2,
    "two CRSs": (LAMBERT, ((259_000, 0.7, 0, 6_247_500, 0, -0.7), 3857)),
}


def shown(desktop, code):
    return next(item.color for item in desktop.session.info.legend.classes if item.code == code)


def exported(desktop, engine):
    queue = desktop.session.review.queue
    result = engine("apply", queue=queue, out=queue.parent / "out", polygons=False)
    return [gdal.Open(path).ReadAsArray() for path in result["rasters"]], result["changed_pixels"]


@pytest.mark.parametrize(
    ("grid", "crs", "rotation"),
    [("plain", 4326, 0), ("degrees", 32631, 30), ("turned", None, 0), ("unplaced", None, 0), ("two CRSs", 2154, 0)],
)
def test_corrections_show_at_once_and_are_what_is_exported(grid, crs, rotation, desktop, queue_of, engine):
    desktop.open(queue_of(places=GRIDS[grid], side=96))
    if crs:
        QgsProject.instance().setCrs(QgsCoordinateReferenceSystem.fromEpsgId(crs))
    desktop.canvas.setRotation(rotation)
    while desktop.session.unit.sheet < len(GRIDS[grid]) - 1:
        desktop.press("n")
    desktop.controller.page.decide_tab.fill.setValue(100)
    assert (desktop.colour(3, 3), desktop.colour(16, 16)) == (shown(desktop, 10), shown(desktop, 30))
    left, top = desktop.origin()
    assert (desktop.position(left + 16, top + 16) - desktop.canvas.rect().center()).manhattanLength() < 8

    desktop.click(16, 16)
    desktop.press("2", "d")
    for corner in ((2, 2), (30, 2), (30, 12), (2, 12)):
        desktop.click(*corner)
    desktop.controller.page.decide_tab.only.setCurrentIndex(1)
    desktop.press("4")
    assert [desktop.colour(16, row) for row in (4, 10, 28)] == [shown(desktop, code) for code in (40, 20, 10)]

    rasters, changed = exported(desktop, engine)
    expected = np.full((32, 32), 10)
    expected[2:12, 2:30] = 40
    expected[8:24, 8:24] = 20
    np.testing.assert_array_equal(rasters[-1][top : top + 32, left : left + 32], expected)
    assert changed == (expected != 10).sum() == sum(row.changed_pixels for row in desktop.session.review.decisions())
    desktop.press("Ctrl+Z")
    assert desktop.colour(16, 4) == shown(desktop, 10)


def test_the_scale_suits_the_item_and_the_photo(desktop, queue_of):
    desktop.open(queue_of(unit="polygon"))
    scales = {}
    while len(scales) < 2:
        unit = desktop.session.unit
        assert desktop.canvas.extent().contains(desktop.controller.review_canvas.overlay.item.boundingBox())
        scales[unit.mapped] = 0.5 / desktop.canvas.mapUnitsPerPixel()
        desktop.press("n")
    assert scales[30] == pytest.approx(4, rel=0.01)
    assert 1 < scales[10] < 4


def test_one_key_relabels_a_polygon_and_its_own_class_calls_it_correct(desktop, queue_of, engine):
    desktop.open(queue_of(unit="polygon"))
    classes = desktop.controller.page.list_tab.filters[0]
    classes.setCurrentIndex(3)
    classes.activated.emit(3)
    desktop.press("2", "3")
    assert list(desktop.session.review.verdicts().values()) == ["corrected", "correct"]
    assert exported(desktop, engine)[1] == 256


def test_a_held_key_shows_the_bare_photo_and_another_the_risk(desktop, queue_of):
    desktop.open(queue_of())
    mapped = desktop.colour(3, 3)
    QTest.keyPress(QApplication.focusWidget(), Qt.Key.Key_H)
    assert desktop.colour(3, 3) == PHOTO != mapped
    QTest.keyRelease(QApplication.focusWidget(), Qt.Key.Key_H)
    assert desktop.colour(3, 3) == mapped
    desktop.press("v")
    left, top = desktop.origin()
    risk = gdal.Open(str(desktop.session.review.queue.with_name("s0_uncertainty.tif"))).ReadAsArray(
        left + 2, top + 2, 28, 4
    )
    safest, worst = (np.unravel_index(pick(risk), risk.shape)[::-1] for pick in (np.argmin, np.argmax))
    assert desktop.colour(*np.add(safest, 2.3)) == PHOTO
    assert desktop.colour(*np.add(worst, 2.3)) < "#600fff"


def test_a_point_is_blind_until_answered_and_can_then_be_fixed(desktop, queue_of, engine):
    queue = queue_of(audit=40)
    layer = QgsProject.instance().addMapLayer(QgsRasterLayer(str(queue.with_name("s0_classes.tif")), "map"))
    desktop.open(queue)
    node = QgsProject.instance().layerTreeRoot().findLayer(layer)
    node.setItemVisibilityChecked(True)
    desktop.session.set_audit_ratio(1)
    desktop.press("n")
    while desktop.session.point.stratum != 30:
        desktop.press("n")
    point, item_panel = desktop.session.point, desktop.controller.page.item_panel
    desktop.press("v", "d", "c")
    desktop.click(16, 16)
    assert {desktop.colour(col, row) for col, row in ((1, 1), (30, 30), (3, 29))} == {PHOTO}
    assert not (node.isVisible() or desktop.controller.review_canvas.selection or desktop.session.review.decisions())
    assert "Forest" not in "".join(text.text() for text in item_panel.findChildren(type(item_panel.reason)))
    listed = desktop.controller.page.list_tab.table.model()
    assert {listed.index(row, 1).data() for row in range(listed.rowCount())} == {"Audit point", ""}

    desktop.press("2")
    assert desktop.session.point != point
    assert desktop.controller.page.status.text() == f"At point {point.point_id} you saw <b>R&D. The map has Forest."
    desktop.press("f", "2")
    answer, fix = desktop.session.review.decisions()
    assert (answer.kind, answer.map_seen, fix.kind, fix.point_id) == ("answer", False, "shape", point.point_id)
    assert exported(desktop, engine)[1] == 256
    desktop.press("3")
    assert len(desktop.session.review.decisions()) == 2
    desktop.press("3")
    assert desktop.session.review.decisions()[-1].map_seen
    desktop.dock.close_queue()
    assert node.isVisible()


def test_sheets_are_loaded_on_demand_and_go_with_the_review(desktop, queue_of):
    places = tuple(((650000 + 1000 * n, 0.5, 0, 6860000, 0, -0.5), 2154) for n in range(12))
    desktop.open(queue_of(places=places, side=32))
    project = QgsProject.instance()
    for count in range(1, 13):
        assert project.count() == min(count, 8)
        assert project.mapLayersByName(f"s{desktop.session.unit.sheet}")
        desktop.press("n")
        desktop.settle()
    desktop.dock.close_queue()
    assert project.count() == 0


def test_the_map_and_the_list_show_what_is_done(desktop, queue_of, module):
    desktop.open(queue_of(side=64))
    desktop.controller.page.list_tab.learning.click()
    first = desktop.origin()
    desktop.press("w", "c")
    mark = np.subtract(first, desktop.origin()) + np.array([14.6, 15.8])
    assert desktop.colour(*mark) == module("ui.styles").VERDICT_MARKS["wrong"][0]
    page = desktop.controller.page
    page.tabs.setCurrentWidget(page.list_tab)
    table = page.list_tab.table
    assert [table.model().index(row, 2).data() for row in range(3)] == ["✗ Wrong", "✓ Correct", ""]
    QTest.mouseClick(
        table.viewport(), Qt.MouseButton.LeftButton, pos=table.visualRect(table.model().index(0, 1)).center()
    )
    assert desktop.session.unit.rank == 1
    page.list_tab.filters[1].setCurrentText("Correct")
    page.list_tab.filters[1].activated.emit(0)
    assert (table.model().rowCount(), desktop.session.unit.rank) == (1, 2)
