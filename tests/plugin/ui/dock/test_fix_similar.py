"""Fix similar in the dock, with real keys, a real mouse and the real engine server."""

import os
import shutil
import signal

import numpy as np
import pytest
import roofs
from qgis.core import QgsCoordinateReferenceSystem, QgsProject
from qgis.PyQt.QtCore import QPoint, Qt
from qgis.PyQt.QtTest import QTest
from roofs import SIDE, TILE

from tests.plugin.ui.conftest import PLACE, write

PHOTO, CODES, ROOFS = roofs.scene()
LEFT, RIGHT, PLAIN = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton, Qt.KeyboardModifier.NoModifier
BUILDING = 1


@pytest.fixture(scope="module")
def folder(engine, warm_engine, tmp_path_factory):
    folder = tmp_path_factory.mktemp("roofs")
    (folder / "legend.csv").write_text(roofs.LEGEND)
    write(folder / "map_uncertainty.tif", np.full(CODES.shape, 0.1, np.float32), PLACE, 2154)
    files = {"classes": write(folder / "map_classes.tif", CODES, PLACE, 2154), "legend": folder / "legend.csv"}
    engine(
        "queue",
        **files,
        image=write(folder / "map.tif", PHOTO, PLACE, 2154),
        out=folder / "queue.gpkg",
        tile_size=TILE,
        audit=9,
    )
    return folder


class Reviewer:
    def __init__(self, desktop):
        self.desktop, self.similar, self.page = desktop, desktop.controller.similar, desktop.controller.page
        self.bar, self.review = self.page.similar_bar, desktop.session.review

    def click(self, col, row, button=LEFT):
        QTest.mouseClick(self.desktop.canvas.viewport(), button, PLAIN, self.desktop.position(col, row))

    def press(self, *keys):
        """Press keys, and wait for any proposal after each."""
        for key in keys:
            self.desktop.press(key)
            self.wait()

    def wait(self):
        self.desktop.settle()
        self.desktop.wait(lambda: not self.similar.waiting)

    def classes(self):
        return self.desktop.controller.review_canvas.sheets[0].classes((0, 0, SIDE, SIDE))

    def previewed(self, col, row):
        """Whether the screen shows the pixel in the colour of Building rather than of Forest."""
        self.desktop.canvas.waitWhileRendering()
        return self.desktop.canvas.grab().toImage().pixelColor(self.desktop.position(col, row)).red() > 170

    def zoom_out(self):
        self.desktop.canvas.zoomByFactor(1.8)
        self.wait()


@pytest.fixture
def reviewer(desktop, folder, tmp_path):
    """At the tile in the second row and column, whose roof has just been relabelled by a click and a key."""
    desktop.open(shutil.copytree(folder, tmp_path / "job") / "queue.gpkg")
    reviewer = Reviewer(desktop)
    reviewer.press("G")
    assert "Make a correction first" in reviewer.page.status.text()
    desktop.session.go_to(6)
    desktop.controller.review_canvas.show_item()
    desktop.settle()
    reviewer.click(TILE + 28, TILE + 28)
    reviewer.press("2")
    return reviewer


def test_what_is_previewed_is_accepted_and_undone_as_one(reviewer, desktop, module):
    QgsProject.instance().setCrs(QgsCoordinateReferenceSystem("EPSG:4326"))
    desktop.canvas.setRotation(20)
    reviewer.wait()
    reviewer.zoom_out()
    before, verdicts = reviewer.classes(), dict(reviewer.review.unit_verdicts)
    assert not reviewer.previewed(2 * TILE + 28, TILE + 28)
    reviewer.press("G")
    reviewer.press(*"]" * (7 - reviewer.similar.proposal.amount))
    assert "of Forest to Building" in reviewer.bar.text.text()
    assert reviewer.previewed(2 * TILE + 28, TILE + 28)
    assert reviewer.previewed(28, TILE + 28)
    reviewer.click(28, TILE + 28, RIGHT)
    assert not reviewer.previewed(28, TILE + 28)
    assert np.array_equal(reviewer.classes(), before)
    sheet, shape = desktop.controller.review_canvas.sheets[0], module("engine.geometry.polygons").Shape
    patches = [
        shape.from_wkb(x.wkb).transformed(sheet.to_pixels).cover(sheet.box) for x in reviewer.similar.proposal.patches
    ]
    previewed = np.any(patches, axis=0)
    reviewer.press("Return")
    assert np.array_equal(reviewer.classes(), np.where(previewed, BUILDING, before))
    assert ROOFS[previewed].all()
    assert reviewer.review.unit_verdicts == verdicts
    assert not reviewer.bar.isVisible()
    assert desktop.session.unit.unit_id == 6
    reviewer.press("Ctrl+Z")
    assert np.array_equal(reviewer.classes(), before)
    assert reviewer.page.status.text() == "Undone: Fix similar"
    reviewer.press("Ctrl+Shift+Z")
    assert np.array_equal(reviewer.classes(), np.where(previewed, BUILDING, before))


def test_keys_and_the_slider_set_the_amount_and_escape_drops(reviewer):
    reviewer.zoom_out()
    reviewer.press("G")
    amount, rows = reviewer.similar.proposal.amount, len(reviewer.review.own_rows)
    reviewer.press("]")
    assert reviewer.bar.amount.value() == reviewer.similar.proposal.amount == amount + 1
    reviewer.press("[")
    patches = reviewer.similar.proposal.patches
    QTest.mouseClick(reviewer.bar.amount, LEFT, PLAIN, QPoint(3, reviewer.bar.amount.height() // 2))
    reviewer.desktop.press("Return")  # The new amount has not been seen yet.
    reviewer.wait()
    assert reviewer.similar.proposal.amount < amount
    reviewer.press("G", "E", "Return")  # In the note, Enter only returns to the keys.
    assert reviewer.similar.proposal.patches == patches
    reviewer.press("Esc", "Return")
    assert reviewer.similar.proposal is None
    assert not reviewer.previewed(2 * TILE + 28, TILE + 28)
    assert len(reviewer.review.own_rows) == rows
    reviewer.press("G")
    assert reviewer.similar.proposal.amount > amount or reviewer.similar.proposal.patches != patches


def test_later_units_get_an_offer_and_blind_points_none(reviewer, desktop):
    reviewer.press("G", "Enter")
    offers = 0
    while not desktop.session.blind:
        reviewer.press("C")
        if reviewer.similar.proposal:
            offers += 1
            QTest.mouseClick(reviewer.bar.accept, LEFT)
            assert reviewer.review.own_rows[-1].origin == "similar"
    assert offers
    rows = len(reviewer.review.own_rows)
    reviewer.press("G", "Return")
    assert "not at audit points" in reviewer.page.status.text()
    assert not reviewer.bar.isVisible()
    assert len(reviewer.review.own_rows) == rows
    # An answer that is still on its way when the reviewer reaches a blind point is never shown.
    point = desktop.session.bookmark.key
    reviewer.press("B")
    desktop.press("G", "N")
    desktop.wait(lambda: desktop.dock.server.state.name == "READY")
    assert desktop.session.bookmark.key == point
    assert reviewer.similar.proposal is None
    assert not reviewer.bar.isVisible()


def test_every_key_works_while_the_server_is_dead_or_missing(reviewer, desktop, monkeypatch, tmp_path):
    server, status = desktop.dock.server, {}
    server.request("status.report", {}, status.update)
    reviewer.press("G")
    os.kill(status["pid"], signal.SIGSTOP)
    desktop.press("]")
    os.kill(status["pid"], signal.SIGKILL)
    reviewer.wait()
    assert "The engine stopped" in desktop.messages["similar"]
    assert reviewer.similar.proposal is None
    with monkeypatch.context() as patch:
        patch.setenv("MAPTRIAGE_PYTHON", str(tmp_path / "no python"))
        reviewer.press("G")
        assert server.state.name == "MISSING"
        assert "The engine stopped" not in desktop.messages["similar"]
        reviewer.click(TILE + 70, TILE + 70)
        reviewer.press("1", "Ctrl+Z")
        assert [row.kind for row in reviewer.review.own_rows] == ["shape", "shape", "undo"]
    reviewer.press("G")
    assert reviewer.similar.proposal.patches
    assert "similar" not in desktop.messages
