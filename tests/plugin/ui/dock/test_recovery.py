"""Failures during a review. Each gives a message that names the cause, and loses no decision."""

import os
import resource
import shutil
from contextlib import contextmanager

import pytest
from qgis.core import QgsProject, QgsRasterLayer
from qgis.PyQt.QtCore import QLockFile
from qgis.PyQt.QtWidgets import QFileDialog


def choose(monkeypatch, path):
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))


@contextmanager
def read_only(folder):
    """Permissions do not bind root."""
    user = os.geteuid()
    folder.chmod(0o555)
    os.seteuid(user or 65534)
    try:
        yield
    finally:
        os.seteuid(user)
        folder.chmod(0o755)


@contextmanager
def full_disk(_):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("failure", [read_only, full_disk])
def test_a_decision_that_cannot_be_saved_can_be_made_again(failure, desktop, queue_of):
    queue = queue_of()
    desktop.open(queue)
    desktop.press("c")
    desktop.settle()
    desktop.click(16, 16)
    desktop.controller.page.decide_tab.note.setText("a shed")
    unit = desktop.session.unit
    with failure(queue.parent):
        desktop.press("2", "w")
    assert "was not saved" in desktop.messages["saving"]
    assert desktop.session.unit == unit
    desktop.press("2")
    assert not desktop.messages
    desktop.open(queue)
    assert [(x.kind, x.note) for x in desktop.session.review.decisions()] == [("verdict", None), ("shape", "a shed")]


def test_a_read_only_folder_is_announced_on_opening(desktop, queue_of):
    queue = queue_of()
    desktop.open(queue)
    desktop.dock.close_queue()
    with read_only(queue.parent):
        desktop.dock.open_queue(queue)
    assert "read-only" in desktop.messages["saving"]
    assert desktop.session.unit.rank == 1


def test_a_second_qgis_is_told_and_both_keep_their_decisions(desktop, queue_of, module):
    queue = queue_of()
    other = module("engine").Review(queue, "ana")
    lock = QLockFile(str(queue.with_name("queue.ana.decisions.sqlite.open")))
    assert lock.tryLock(0)
    desktop.open(queue)
    assert desktop.controller is None
    assert "ana has this queue open in another QGIS" in desktop.messages["opening"]
    desktop.remedy()
    desktop.controller.page.list_tab.learning.click()
    other.decide(other.units()[1].unit_id, "wrong")
    desktop.press("c")
    assert (desktop.session.unit.rank, len(other.decisions())) == (3, 2)
    desktop.open(queue, "bo")
    assert "Another reviewer" in desktop.messages["opening"]
    desktop.controller.page.list_tab.learning.click()
    other.decide(other.units()[3].unit_id, "wrong")
    desktop.controller.sync_other_reviewers()
    desktop.press("c")
    assert desktop.session.unit.rank == 5


def test_a_photo_removed_from_the_project_comes_back(desktop, queue_of):
    queue, project = queue_of(), QgsProject.instance()
    layer = project.addMapLayer(QgsRasterLayer(str(queue.with_name("s0.tif")), "My photo"))
    desktop.open(queue)
    assert project.count() == 1
    project.removeMapLayer(layer)
    assert "My photo was removed" in desktop.messages["photo"]
    desktop.remedy()
    desktop.press("c")
    assert (project.count(), desktop.messages, len(desktop.session.review.decisions())) == (1, {}, 1)


def test_moved_files_are_relinked_for_the_canvas_and_the_export(desktop, queue_of, monkeypatch, module):
    queue = queue_of()
    elsewhere = queue.parent.with_name("elsewhere")
    elsewhere.mkdir()
    for path in list(queue.parent.glob("*.tif")):
        shutil.move(path, elsewhere)
    desktop.open(queue)
    assert "s0.tif has moved" in desktop.messages["photo"]
    desktop.dock.message_bar.withdraw("classes")
    choose(monkeypatch, elsewhere / "s0.tif")
    desktop.remedy()
    assert not desktop.messages
    desktop.open(queue)
    desktop.press("2")
    opened = []
    monkeypatch.setattr(module("ui.dock.export").QDesktopServices, "openUrl", opened.append)
    desktop.dock.keys.pressed.emit("finish")
    desktop.dock.export_flow.dialog.start.click()
    desktop.press("3")
    assert len(desktop.session.review.decisions()) == 1
    desktop.wait(lambda: desktop.messages)
    assert [url.toLocalFile() for url in opened] == [str(queue.parent / "queue_delivery_1" / "report.html")]


def test_a_project_reopens_at_its_item_also_after_a_move(desktop, queue_of, monkeypatch):
    queue, project = queue_of(), QgsProject.instance()
    desktop.open(queue)
    project.write(str(queue.with_name("p.qgz")))
    desktop.press("c")
    first_open = desktop.session.unit
    desktop.press("n", "n")
    unit = desktop.session.unit
    assert unit != first_open
    project.clear()
    assert (desktop.controller, desktop.messages) == (None, {})
    folder = queue.parent.rename(queue.parent.with_name("moved"))
    project.read(str(folder / "p.qgz"))
    desktop.wait(lambda: desktop.controller)
    assert desktop.session.unit == unit
    project.clear()
    choose(monkeypatch, (folder / "queue.gpkg").rename(folder / "north.gpkg"))
    project.read(str(folder / "p.qgz"))
    desktop.wait(lambda: desktop.messages)
    desktop.remedy()
    assert desktop.session.unit == unit


def test_a_file_that_is_no_queue_is_refused(desktop, queue_of):
    desktop.open(queue_of().with_name("s0.tif"))
    assert "is not a MapTriage queue" in desktop.messages["opening"]
    assert desktop.dock.start_page.isVisible()


def test_mapping_can_be_cancelled_and_a_bad_photo_is_named(desktop, make_photo, tmp_path):
    page, jobs = desktop.dock.start_page.map_photo, desktop.dock.jobs
    assert not page.start.isEnabled()
    QgsProject.instance().addMapLayer(QgsRasterLayer(str(make_photo(tmp_path / "grey.tif", bands=1)), "grey"))
    page.start.click()
    assert not page.isEnabled()
    jobs.stop.click()
    desktop.wait(page.isEnabled)
    assert (desktop.dock.overview, desktop.controller, desktop.messages) == (None, None, {})
    page.start.click()
    desktop.wait(page.isEnabled)
    assert "grey.tif has 1 band" in desktop.messages["job"]
    assert not (tmp_path / "grey_tile_review").exists()
