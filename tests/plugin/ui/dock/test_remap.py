"""Remap with my corrections in the dock, on a map that the starter has made."""

import shutil

import numpy as np
import pytest
import roofs
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtTest import QTest
from roofs import TILE

from tests.plugin.ui.conftest import PLACE, write

SIDE = 2 * TILE
LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
WATER = 4

pytestmark = pytest.mark.usefixtures("warm_engine")


@pytest.fixture(scope="module")
def folder(module, warm_python, tmp_path_factory):
    folder = tmp_path_factory.mktemp("remap")
    photo = write(folder / "photo.tif", roofs.scene()[0][:, :SIDE, :SIDE].copy(), PLACE, 2154)
    arguments = {"images": photo, "out": folder, "tile_size": TILE, "audit": 10, "passes": 0}
    module("engine.runtime.launcher").launch(warm_python, "run", arguments, module("engine.progress").Feedback())
    return folder


def classes(desktop):
    return desktop.controller.review_canvas.sheets[0].classes((0, 0, SIDE, SIDE))


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def go_to(desktop, unit_id):
    desktop.session.go_to(unit_id)
    desktop.controller.review_canvas.show_item()
    desktop.settle()


def start(desktop):
    page = desktop.controller.page
    page.tabs.setCurrentWidget(page.progress_tab)
    QTest.mouseClick(page.remap, LEFT)


def wait(desktop):
    desktop.wait(lambda: desktop.dock.jobs.task is None)
    desktop.settle()
    return desktop.dock.remap.dialog


@pytest.fixture
def job(desktop, folder, tmp_path):
    """A review in which the first tile's roof is drawn as Water, and the last tile is confirmed as it is."""
    job = shutil.copytree(folder, tmp_path / "job")
    desktop.open(job / "queue.gpkg")
    start(desktop)
    assert "Correct or confirm some units first" in desktop.messages["job"]
    go_to(desktop, 1)
    desktop.press("D")
    for corner in ((12, 12), (44, 12), (44, 44), (12, 44)):
        QTest.mouseClick(desktop.canvas.viewport(), LEFT, PLAIN, desktop.position(*corner))
    desktop.press("5", "C")
    go_to(desktop, 4)
    desktop.press("C")
    return job


def test_only_an_accepted_remap_changes_anything(desktop, job):
    before, stored = classes(desktop), files(job)
    start(desktop)
    desktop.press("C")
    assert "Decisions wait" in desktop.controller.page.status.text()
    dialog = wait(desktop)
    assert "to Water" in dialog.summary.text()
    assert all(" to " in caption.text() for caption in dialog.captions)
    QTest.mouseClick(dialog.others, LEFT)
    QTest.keyClick(dialog, Qt.Key.Key_Return)
    QTest.keyClick(dialog, Qt.Key.Key_Escape)
    assert wait(desktop) is None
    assert files(job) == stored
    assert not desktop.controller.exporting

    start(desktop)
    QTest.mouseClick(wait(desktop).use, LEFT)
    wait(desktop)
    review, after = desktop.session.review, classes(desktop)
    assert review.queue == job / "queue_remap_1" / "queue.gpkg"
    assert review.unit_verdicts == {1: "corrected", 4: "correct"}
    for decided in (np.s_[:TILE, :TILE], np.s_[TILE:, TILE:]):
        assert np.array_equal(after[decided], before[decided])
    assert (after == WATER).sum() > (before == WATER).sum()
    assert all(path.read_bytes() == content for path, content in stored.items() if path.exists())


def test_cancelling_or_closing_leaves_nothing(desktop, job):
    start(desktop)
    desktop.wait(lambda: desktop.dock.jobs.bar.value() > 0)
    QTest.mouseClick(desktop.dock.jobs.stop, LEFT)
    assert wait(desktop) is None
    assert not desktop.controller.exporting
    start(desktop)
    desktop.dock.close_queue()
    assert wait(desktop) is None
    assert not list(job.glob("*_remap_*"))
    assert not desktop.messages


def test_a_map_from_elsewhere_is_refused(desktop, queue_of):
    queue = queue_of()
    desktop.open(queue)
    desktop.press("C")
    start(desktop)
    assert wait(desktop) is None
    assert "no model to build on" in desktop.messages["job"]
    assert not list(queue.parent.glob("*_remap_*"))
