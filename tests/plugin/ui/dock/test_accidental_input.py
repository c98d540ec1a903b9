"""An accidental key or click changes no more than was meant."""

import shutil

import pytest
from qgis.core import QgsProject, QgsRasterLayer
from qgis.gui import QgsMapToolPan
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtTest import QTest


def changes(desktop):
    return [row.changed_pixels for row in desktop.session.review.decisions() if row.kind != "answer"]


def test_an_unfinished_shape_neither_relabels_the_tile_nor_is_lost(desktop, queue_of):
    desktop.open(queue_of())
    desktop.press("c", "d", "2")
    for corner in ((2, 2), (6, 2), (6, 6), (2, 6), (20, 20)):
        desktop.click(*corner)
    desktop.press("c", "Ctrl+Z", "2")
    assert changes(desktop) == [None, 16]


def test_a_second_click_keeps_the_selection_if_it_is_double_or_shifted(desktop, queue_of):
    desktop.open(queue_of())
    place = desktop.position(*(value + 16 for value in desktop.origin()))
    desktop.click(16, 16)
    for event in (QTest.mouseDClick, QTest.mouseRelease):
        event(desktop.canvas.viewport(), Qt.MouseButton.LeftButton, pos=place)
    desktop.click(16, 16, Qt.KeyboardModifier.ShiftModifier)
    desktop.press("2")
    assert changes(desktop) == [256]


def test_the_map_tool_is_taken_back_at_the_next_item_and_returned_at_the_end(desktop, queue_of):
    desktop.canvas.setMapTool(pan := QgsMapToolPan(desktop.canvas))
    desktop.open(queue_of())
    desktop.canvas.setMapTool(pan)
    assert "another tool" in desktop.controller.page.status.text()
    desktop.press("c")
    assert desktop.controller.review_canvas.tool.isActive()
    desktop.dock.close_queue()
    assert pan.isActive()


def test_a_spot_is_selected_on_its_own_sheet_and_drawn_on_the_background(desktop, queue_of):
    desktop.open(queue_of(places=((None, None),) * 2, side=96, audit=40))
    session, review_canvas = desktop.session, desktop.controller.review_canvas
    session.set_audit_ratio(1)
    for stratum in (10, 30):
        point = next(x for x in session.points.values() if (x.stratum, x.sheet) == (stratum, 1))
        desktop.controller.page.list_tab.chosen.emit(session.item_order.position_of(-point.point_id))
        desktop.press("2", "f")
        assert (session.point, review_canvas.tool.drawing) == (point, stratum == 10)
        desktop.press("2")
    assert changes(desktop) == [256]


def test_an_object_on_the_next_sheet_can_be_corrected(desktop, queue_of):
    desktop.open(queue_of(places=tuple(((650000 + 16 * n, 0.5, 0, 6860000, 0, -0.5), 2154) for n in (0, 1)), side=32))
    desktop.click(-16 if desktop.session.unit.sheet else 48, 16)
    desktop.press("2")
    assert changes(desktop) == [256]


def test_an_object_that_leaves_the_view_is_cut_at_the_item_or_else_shown_whole_before_it_is_saved(desktop, queue_of):
    desktop.open(queue_of())
    desktop.canvas.setRotation(45)
    desktop.click(2, 2)
    review_canvas = desktop.controller.review_canvas
    assert review_canvas.selection.area() == (1024 - 256) / 4
    scale = desktop.canvas.scale()
    desktop.press("]", "2")
    assert changes(desktop) == []
    assert review_canvas.view().contains(review_canvas.selection)
    desktop.press("2")
    assert changes(desktop) == [384**2 * 3 // 4]
    assert desktop.canvas.scale() == pytest.approx(scale)


def test_only_the_map_is_hidden_and_a_saved_project_shows_it_again(desktop, queue_of, tmp_path):
    queue, project = queue_of(), QgsProject.instance()
    namesake = shutil.copy(queue.with_name("s0.tif"), tmp_path / "s0_classes.tif")
    for name, path in (("photo", namesake), ("map", queue.with_name("s0_classes.tif"))):
        project.addMapLayer(QgsRasterLayer(str(path), name))

    def shown():
        return {node.name() for node in project.layerTreeRoot().findLayers() if node.isVisible()}

    desktop.open(queue)
    assert shown() == {"photo", "s0"}
    project.write(str(tmp_path / "p.qgz"))
    project.read(str(tmp_path / "p.qgz"))
    desktop.wait(lambda: desktop.controller)
    desktop.dock.close_queue()
    assert shown() == {"photo", "map"}
