"""Before and around a review: no engine yet, a temporary folder, a layer that the engine cannot open."""

import shutil
import tempfile
from pathlib import Path

import pytest
from osgeo import gdal
from qgis.core import QgsNetworkAccessManager, QgsProject, QgsRasterLayer, QgsRectangle
from qgis.PyQt.QtNetwork import QNetworkProxy
from qgis.PyQt.QtWidgets import QApplication, QFileDialog, QMessageBox


@pytest.fixture
def setup(desktop, plugin, module, tmp_path, monkeypatch):
    """The dialog, wired as the plugin does it, in a profile that has no engine."""
    monkeypatch.setattr(module("engine.runtime.interpreter"), "_OWN_ENVIRONMENT", tmp_path)
    monkeypatch.delenv("MAPTRIAGE_PYTHON")
    dialog, engine_signals = module("ui.setup.dialog").SetupDialog(desktop), module("ui.setup.engine").engine_signals
    engine_signals.engine_missing.connect(dialog.present)
    dialog.ready.connect(desktop.dock.resume)
    yield dialog
    engine_signals.engine_missing.disconnect(dialog.present)
    dialog.jobs.abandon()


def test_a_review_needs_no_engine_until_it_is_finished(desktop, queue_of, setup, engine_python, module, monkeypatch):
    monkeypatch.setattr(module("ui.dock.export"), "open_report", (pages := []).append)
    desktop.open(queue_of())
    desktop.press("c", "3")
    assert (len(desktop.session.review.decisions()), setup.isVisible()) == (2, False)
    desktop.dock.keys.pressed.emit("finish")
    desktop.dock.export_flow.dialog.start.click()
    assert (setup.isVisible(), setup.state.text()) == (True, "The engine is not set up yet.")
    assert "GB to download" in setup.explanation.text()

    setup.diagnose.click()
    desktop.wait(setup.install.isEnabled)
    assert "Error: MapTriage's engine is not set up yet" in QApplication.clipboard().text()
    setup.source.setCurrentIndex(setup.source.findData("existing"))
    setup.python.setFilePath(str(Path(engine_python).parents[1]))
    setup.install.click()
    desktop.wait(setup.install.isEnabled)
    assert "passed its self-test" in setup.message_bar.texts["result"]
    assert "CUDA: " in setup.log.toPlainText()
    desktop.wait(lambda: pages)

    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.Yes)
    setup.remove.click()
    desktop.wait(setup.install.isEnabled)
    assert (setup.state.text(), Path(engine_python).exists()) == ("The engine is not set up yet.", True)


def test_qgiss_proxy_reaches_the_tools(module):
    manager, variables = QgsNetworkAccessManager.instance(), module("ui.setup.engine").proxy_variables
    assert variables() == {}
    proxy = QNetworkProxy(QNetworkProxy.ProxyType.HttpProxy, "127.0.0.1", 3128, "corp\\ana", "p@ss:w/rd")
    manager.setFallbackProxyAndExcludes(proxy, [], ["http://localhost:8000/simple"])
    try:
        found = variables()
    finally:
        manager.setFallbackProxyAndExcludes(QNetworkProxy(), [], [])
    assert found["https_proxy"] == found["HTTP_PROXY"] == "http://corp%5Cana:p%40ss%3Aw%2Frd@127.0.0.1:3128"
    assert found["no_proxy"] == "localhost"


def test_a_review_of_a_temporary_map_moves_with_its_decisions_and_rasters(
    desktop, queue_of, engine, tmp_path, monkeypatch
):
    job = shutil.move(queue_of().parent, Path(tempfile.gettempdir(), "maps"))
    files = {"classes": job / "s0_classes.tif", "image": shutil.move(job / "s0.tif", tmp_path / "s0.tif")}
    files["classes"] = Path(gdal.BuildVRT(str(job.with_name("all.vrt")), [str(files["classes"])]).GetDescription())
    ranking = {"legend": job / "legend.csv", "policy": "boundary", "out": tmp_path / "saved" / "queue.gpkg"}
    queue = Path(engine("queue", **files, **ranking)["queue"])
    desktop.open(queue)
    assert "temporary folder" in desktop.messages["temporary"]
    desktop.press("n", "u")
    place = desktop.session.bookmark.key
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "kept"))
    desktop.remedy()
    desktop.wait(lambda: desktop.controller)
    shutil.rmtree(job)
    shutil.rmtree(queue.parent)
    review = desktop.session.review
    assert (review.queue.parent.parent.name, desktop.session.bookmark.key) == ("kept", place)
    assert ([row.verdict for row in review.decisions()], list(desktop.messages)) == (["unsure"], ["job"])
    assert review.info.sources[0].photo == "../../s0.tif"
    assert engine("apply", queue=review.queue, out=tmp_path / "out", polygons=False)["rasters"]


def test_the_part_in_view_of_a_foreign_format_is_reviewed(desktop, make_photo, tmp_path):
    gdal.Translate(str(tmp_path / "a.pix"), str(make_photo(tmp_path / "plain.tif", 1000, 1000)))
    layer, page = (
        QgsProject.instance().addMapLayer(QgsRasterLayer(str(tmp_path / "a.pix"), "a")),
        desktop.dock.start_page.map_photo,
    )
    desktop.wait(desktop.canvas.layers)
    desktop.canvas.setExtent(QgsRectangle(650080, 6859900, 650100, 6859920))
    seen = desktop.canvas.extent()
    page.in_view.setChecked(True)
    page.start.click()
    desktop.wait(lambda: desktop.dock.overview or desktop.messages)
    desktop.dock.overview.page.review.click()
    photo = QgsRasterLayer(str(desktop.session.review.queue.with_name(desktop.session.info.sources[0].photo)))
    assert photo.extent().contains(seen.buffered(-0.001))
    assert seen.buffered(0.21).contains(photo.extent())
    assert photo.rasterUnitsPerPixelX() == pytest.approx(layer.rasterUnitsPerPixelX())


def test_a_photo_can_be_mapped_in_int8(desktop, make_photo, tmp_path):
    QgsProject.instance().addMapLayer(QgsRasterLayer(str(make_photo(tmp_path / "a.tif", 64, 96)), "a"))
    page = desktop.dock.start_page.map_photo
    page.int8.setChecked(True)
    page.start.click()
    desktop.wait(lambda: desktop.dock.overview or desktop.messages)
    tags = gdal.Open(str(tmp_path / "a_int8_tile_review" / "a_classes.tif")).GetMetadata()
    assert '"precision":"int8"' in "".join(tags.values()).replace(" ", "")
