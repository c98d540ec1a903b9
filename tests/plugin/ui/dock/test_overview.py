"""The overview of a map, and the ways from it and from the start page to teaching, the review and the audit."""

import pytest
from osgeo import gdal
from qgis.core import QgsCoordinateReferenceSystem, QgsProject, QgsRasterLayer, QgsVectorLayer
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QFileDialog

PHOTO = "#808080"


def show(desktop, queue, **options):
    desktop.dock.start_page.reviewer.setText("ana")
    desktop.dock.show_overview(queue, **options)
    desktop.settle()
    return desktop.dock.overview


def colour_at(desktop, sheet, col, row):
    desktop.settle()
    desktop.canvas.waitWhileRendering()
    overview = desktop.dock.overview
    (point,) = overview.canvas.crs_transform.canvas_points(overview.sheets[sheet].corners((row, col, row, col))[:1])
    position = desktop.canvas.getCoordinateTransform().transform(point).toQPointF().toPoint()
    assert desktop.canvas.viewport().rect().contains(position)
    return desktop.canvas.grab().toImage().pixelColor(position).name()


def add_class(desktop, name):
    desktop.dock.teach.page.new_class.setText(name)
    desktop.dock.teach.page.new_class.returnPressed.emit()


@pytest.mark.parametrize("crs", [None, 4326])
def test_all_sheets_are_shown_with_each_classs_share(crs, desktop, queue_of):
    places = tuple(((650000 + 1000 * n, 0.5, 0, 6860000, 0, -0.5), 2154) for n in range(12))
    overview = show(desktop, queue_of(places=places, side=32))
    if crs:
        QgsProject.instance().setCrs(QgsCoordinateReferenceSystem.fromEpsgId(crs))
        desktop.settle()
    for sheet in (0, 11):
        (point,) = overview.canvas.crs_transform.canvas_points(overview.sheets[sheet].corners((16, 16, 16, 16))[:1])
        assert desktop.canvas.extent().contains(point)
    table = [[overview.page.legend.itemAtPosition(row, x).widget().text() for x in (1, 3)] for row in range(3)]
    assert table == [["Land", "75.0%"], ["<b>R&D", "0.0%"], ["Forest", "25.0%"]]
    assert (QgsProject.instance().count(), overview.page.audit.isEnabled()) == (8, False)
    desktop.dock.keys.pressed.emit("close")
    assert (QgsProject.instance().count(), desktop.dock.start_page.isVisible()) == (0, True)


def test_the_overview_leaves_the_audit_blind_and_leads_to_either_job(desktop, queue_of):
    queue = queue_of(audit=40)
    overview = show(desktop, queue, by_starter=True)
    assert overview.page.note.isVisible()
    overview.page.fill.setValue(100)
    land, _, forest = (item.color for item in overview.sheets.review.info.legend.classes[:3])
    assert [colour_at(desktop, 0, x, x) for x in (3, 368)] == [land, forest]
    QTest.keyPress(overview.page, Qt.Key.Key_H)
    assert colour_at(desktop, 0, 368, 368) == PHOTO
    QTest.keyRelease(overview.page, Qt.Key.Key_H)

    overview.page.audit.click()
    desktop.press(*"1" * 40)
    assert [row.map_seen for row in desktop.session.review.answer_rows] == [False] * 40
    desktop.dock.keys.pressed.emit("overview")
    desktop.dock.overview.page.review.click()
    assert (desktop.dock.overview, desktop.session.unit.rank) == (None, 1)


def test_the_overview_has_the_corrections_and_names_a_missing_raster(desktop, queue_of):
    queue = queue_of(side=64)
    desktop.open(queue)
    left, top = desktop.origin()
    desktop.press("2")
    overview = show(desktop, queue)
    overview.page.fill.setValue(100)
    assert colour_at(desktop, 0, left + 16, top + 16) == overview.sheets.review.info.legend.classes[1].color
    assert ("before your corrections" in overview.page.summary.text(), overview.page.note.isVisible()) == (True, False)
    queue.with_name("s0_classes.tif").unlink()
    show(desktop, queue)
    assert "s0_classes.tif cannot be shown" in desktop.messages["overview"]


def test_teaching_starts_from_the_overview_and_goes_on_from_the_start_page(desktop, queue_of, monkeypatch):
    queue, dock = queue_of(side=64), desktop.dock
    show(desktop, queue).page.teach.click()
    assert (dock.overview, dock.teach.editor.document.photos) == (None, [queue.with_name("s0.tif")])
    add_class(desktop, "Heath")
    samples = dock.teach.samples_file
    dock.teach.closed.emit()
    assert (dock.teach, dock.start_page.isVisible()) == (None, True)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(samples), ""))
    for way in (dock.start_page.open_review.resume_teaching, dock.start_page.open_review.browse):
        way.click()
        assert dock.teach.editor.current.legend.names == ["Heath"]
        dock.close_queue()
    samples.write_text("{}")
    dock.start_page.open_review.resume_teaching.click()
    assert (dock.teach, list(desktop.messages)) == (None, ["opening"])


@pytest.mark.parametrize("name", ["a.tif", "a.pix"])
def test_teaching_needs_no_map_and_copies_a_photo_that_the_engine_cannot_read(name, desktop, make_photo, tmp_path):
    gdal.Translate(str(tmp_path / name), str(make_photo(tmp_path / "plain.tif")))
    dock, form = desktop.dock, desktop.dock.start_page.map_photo
    assert (form.teach.isEnabled(), form.starter_note.isVisible()) == (False, True)
    QgsProject.instance().addMapLayer(QgsRasterLayer(str(tmp_path / name), "a"))
    for expected in ([], ["Heath"]):
        form.teach.click()
        desktop.wait(lambda: dock.teach or desktop.messages)
        assert dock.teach.editor.current.legend.names == expected
        (photo,) = dock.teach.editor.document.photos
        assert photo == tmp_path / ("a.tif" if name == "a.tif" else "a_teaching/a_photo.tif")
        add_class(desktop, "Moor" if expected else "Heath")
        dock.close_queue()
    assert not list(tmp_path.glob("**/*.gpkg"))
    form.model.setFilePath(str(tmp_path))
    assert not form.starter_note.isVisible()


def test_photos_of_one_name_do_not_share_their_samples(desktop, make_photo, tmp_path):
    dock, form = desktop.dock, desktop.dock.start_page.map_photo
    gdal.Translate(str(tmp_path / "a.vrt"), str(make_photo(tmp_path / "a.tif")))
    for name, folder in (("a.tif", "a_teaching"), ("a.vrt", "a_2_teaching"), ("a.tif", "a_teaching")):
        form.photo.setLayer(QgsProject.instance().addMapLayer(QgsRasterLayer(str(tmp_path / name), name)))
        form.teach.click()
        assert (dock.teach.editor.document.photos, dock.teach.samples_file.parent.name) == ([tmp_path / name], folder)
        add_class(desktop, "Heath")
        dock.close_queue()


def test_a_queue_among_the_layers_is_offered(desktop, queue_of):
    form, project, queue = desktop.dock.start_page.open_review, QgsProject.instance(), queue_of(side=64)
    project.addMapLayer(QgsVectorLayer("Polygon?crs=EPSG:2154", "Parcels", "memory"))
    assert not form.queues.isVisible()
    project.addMapLayer(QgsVectorLayer(f"{queue}|layername=queue", "Review queue"))
    assert (form.queues.isVisible(), form.queues.count()) == (True, 1)
    form.open_layer.click()
    assert desktop.session.unit.rank == 1


def test_closing_the_dock_hides_the_map_and_ends_the_server(desktop, queue_of, monkeypatch):
    overview, ended = show(desktop, queue_of(side=64)), []
    monkeypatch.setattr(desktop.dock.server, "close", lambda: ended.append(True))
    desktop.dock.close()
    assert (overview.canvas.overlay.isVisible(), ended) == (False, [True])
    desktop.dock.setUserVisible(True)
    assert overview.canvas.overlay.isVisible()

    desktop.dock.jobs.start("A job", [lambda _: None], lambda _: None)
    desktop.dock.close()
    assert ended == [True]
    desktop.wait(lambda: len(ended) == 2)


def test_a_map_that_ends_in_another_project_leaves_its_review_open(desktop, queue_of):
    queue = queue_of(side=64)
    desktop.dock._photo_flow.map_taught([lambda _: {"queue": queue}])
    QgsProject.instance().clear()
    desktop.open(queue)
    desktop.wait(lambda: desktop.dock.jobs.task is None)
    assert desktop.controller is not None
    desktop.remedy()
    assert desktop.dock.overview.queue == queue
