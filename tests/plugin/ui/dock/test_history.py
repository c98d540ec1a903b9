"""The History tab, the net change as QGIS's GDAL measures it, and the attributes in the item panel."""

import numpy as np
import pytest
from osgeo import ogr, osr
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QApplication


def lines(tab):
    return [tab.model.index(line, 1).data() for line in range(tab.model.rowCount())]


def click_line(desktop, tab, line):
    place = tab.table.visualRect(tab.model.index(line, 1)).center()
    QTest.mouseClick(tab.table.viewport(), Qt.MouseButton.LeftButton, pos=place)
    desktop.settle()


def test_an_earlier_decision_is_visited_revoked_and_brought_back(desktop, queue_of, module):
    desktop.open(queue_of())
    session, tab = desktop.session, desktop.controller.history.tab
    slip = session.unit
    desktop.press("2", "c", "c")
    left = session.unit
    assert session.review.net_changes.units[slip.unit_id].classes == {20: 32 * 32}
    desktop.controller.page.tabs.setCurrentWidget(tab)
    assert (len(lines(tab)), lines(tab)[2], tab.revoke.isEnabled()) == (3, "Rank 1 → <b>R&D", False)
    assert "<b>" not in tab.model.index(2, 1).data(Qt.ItemDataRole.ToolTipRole)
    click_line(desktop, tab, 2)
    assert session.unit == slip
    wrong = desktop.colour(3, 3)
    tab.revoke.click()
    assert (len(session.review.verdicts()), tab.revoke.text(), desktop.colour(3, 3) != wrong) == (2, "Restore", True)
    assert not session.review.net_changes.units[slip.unit_id].classes
    desktop.press("Ctrl+Z")
    assert (len(session.review.verdicts()), tab.revoke.text(), desktop.colour(3, 3)) == (3, "Revoke", wrong)
    tab.revoke.click()
    tab.revoke.click()
    tab.back.click()
    assert (len(session.review.verdicts()), session.unit, tab.revoke.isEnabled()) == (3, left, False)
    found = module("engine.review.progress_stats").review_yield(session.review, session.units)
    np.testing.assert_allclose(found.corrected[-1], slip.area)


def test_the_history_names_no_class_at_a_blind_point_nor_a_colleagues_answer(desktop, queue_of, module):
    queue = queue_of(audit=20)
    bo = module("engine.review.api").Review(queue, "bo")
    bo.answer(1, "Forest", note="Forest")
    bo.draw(bo.geometry(5), "Forest", point_id=1)
    desktop.open(queue)
    desktop.press("3")
    tab = desktop.controller.history.tab
    desktop.controller.page.tabs.setCurrentWidget(tab)
    assert ["Forest" in line for line in lines(tab)] == [True, False, False]
    click_line(desktop, tab, 1)
    assert desktop.session.blind
    tips = [tab.model.index(line, 1).data(Qt.ItemDataRole.ToolTipRole) for line in range(3)]
    assert "Forest" not in "".join(lines(tab) + tips)


@pytest.fixture
def polygon_queue(engine, built, tmp_path):
    crs = osr.SpatialReference()
    crs.ImportFromEPSG(2154)
    dataset = ogr.GetDriverByName("GPKG").CreateDataSource(str(tmp_path / "map.gpkg"))
    layer = dataset.CreateLayer("map", crs, ogr.wkbPolygon)
    for name, kind in (("class", ogr.OFTInteger), ("floors", ogr.OFTInteger), ("built", ogr.OFTDate)):
        layer.CreateField(ogr.FieldDefn(name, kind))
    for index in range(4):
        feature, x = ogr.Feature(layer.GetLayerDefn()), 650000 + 20 * index
        ring = f"{x} 6860000, {x + 20} 6860000, {x + 20} 6859980, {x} 6859980, {x} 6860000"
        feature.SetGeometry(ogr.CreateGeometryFromWkt(f"POLYGON (({ring}))"))
        for name, value in (("class", 10 + 20 * (index % 2)), ("floors", 18), ("built", "1999-05-31")):
            feature.SetField(name, value)
        layer.CreateFeature(feature)
    del feature, layer, dataset
    files = {"image": [built() / "s0.tif"], "legend": built() / "legend.csv"}
    engine("queue", classes=[tmp_path / "map.gpkg"], out=tmp_path / "queue.gpkg", audit=0, **files)
    return tmp_path / "queue.gpkg"


def test_attributes_are_typed_in_the_item_panel_without_deciding(desktop, polygon_queue):
    desktop.open(polygon_queue)
    page, review, unit = desktop.controller.page, desktop.session.review, desktop.session.unit
    editor = page.item_panel.attributes

    def type_in(name, text, key=None):
        QTest.mouseClick(editor.cells[name], Qt.MouseButton.LeftButton)
        editor.cells[name].selectAll()
        QTest.keyClicks(QApplication.focusWidget(), text)
        if key:
            QTest.keyClick(QApplication.focusWidget(), key)
            desktop.settle()
            assert QApplication.focusWidget() is page

    assert (editor.toggle.text(), editor.cells["built"].text()) == (f"Feature {unit.feature_id}", "1999-05-31")
    assert not editor.cells["class"].isEnabled()
    type_in("floors", "2", Qt.Key.Key_Return)
    type_in("floors", "c", Qt.Key.Key_Return)
    assert "floors was not saved" in desktop.messages["attributes"]
    assert "Give a whole number" in desktop.messages["attributes"]
    type_in("floors", "7", Qt.Key.Key_Escape)
    assert (editor.cells["floors"].text(), review.decisions()) == ("2", [])
    type_in("built", "2020-01-02")
    desktop.dock.keys.pressed.emit("correct")
    assert review.attributes(unit.unit_id) == {"class": unit.mapped, "floors": 2, "built": "2020-01-02"}
    assert editor.cells["built"].text() == "1999-05-31"
    assert "attributes" not in desktop.messages
    page.setFocus()
    desktop.press("Ctrl+Z")
    assert (desktop.session.unit, editor.cells["built"].text()) == (unit, "1999-05-31")
