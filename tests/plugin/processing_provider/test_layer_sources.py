"""Layers that are no plain file, parts of layers, and grids that QGIS places in its own way."""

import http.server
import threading
import time
import zipfile

import numpy as np
import processing
import pytest
from osgeo import gdal
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsGeometry,
    QgsProcessingException,
    QgsRasterLayer,
    QgsRectangle,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QBuffer
from qgis.PyQt.QtGui import QColor, QImage

pytestmark = pytest.mark.usefixtures("warm_engine")
HALF_WORLD, ZOOM, COL, ROW = 20037508.342789244, 18, 132_780, 90_180
TILE = 2 * HALF_WORLD / 2**ZOOM
WEST, NORTH = COL * TILE - HALF_WORLD, HALF_WORLD - ROW * TILE
TWO_BY_ONE = f"{WEST},{WEST + 2 * TILE},{NORTH - TILE},{NORTH} [EPSG:3857]"


def colour(col, row):
    return (col % 5 * 50 + 10, row % 5 * 50 + 10, 99)


@pytest.fixture
def tiles():
    """An XYZ layer from a server on loopback. Each tile has a colour of its own, and the columns in ``gone`` fail."""

    class Tiles(http.server.BaseHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def do_GET(self):
            _, col, row = map(int, self.path.removesuffix(".png").split("/")[1:])
            layer.asked.set()
            layer.open.wait()
            if col in layer.gone:
                return self.send_error(404)
            image, file = QImage(256, 256, QImage.Format.Format_RGB32), QBuffer()
            image.fill(QColor(*colour(col, row)))
            image.save(file, "PNG")
            self.send_response(200)
            self.send_header("Content-Type", "image/png")
            self.send_header("Cache-Control", "no-store")
            self.end_headers()
            return self.wfile.write(bytes(file.data()))

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Tiles) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/{{z}}/{{x}}/{{y}}.png"
        layer = QgsRasterLayer(f"type=xyz&url={address}&zmax={ZOOM}&zmin=0", "City / 2026", "wms")
        layer.gone, layer.asked, layer.open = set(), threading.Event(), threading.Event()
        layer.open.set()
        yield layer
        layer.open.set()
        server.shutdown()


def segment(photo, folder, log=None, **more):
    outputs = {"CLASSES": str(folder / "a_classes.tif"), "UNCERTAINTY": str(folder / "a_uncertainty.tif")}
    return processing.run("maptriage:segment", {"INPUT": photo, "PASSES": 0, **outputs, **more}, feedback=log)


def pixels(path):
    return gdal.Open(str(path)).ReadAsArray()


def test_a_web_map_is_mapped_from_its_finest_tiles(tiles, tmp_path, log):
    tiles.gone.add(COL + 1)
    results = segment(tiles, tmp_path, log, EXTENT=TWO_BY_ONE)
    photo, classes = pixels(results["PHOTO"]), pixels(results["CLASSES"])
    assert (results["PHOTO"], photo.shape) == (str(tmp_path / "a_photo.tif"), (4, 256, 512))
    assert np.unique(photo[:, :, :255].reshape(4, -1), axis=1).T.tolist() == [[*colour(COL, ROW), 255]]
    np.testing.assert_array_equal(classes == 255, photo[3] == 0)
    assert (classes[:, 257:] == 255).all()
    assert any("no picture for 50%" in line for line in log.warnings)
    layer = QgsRasterLayer(results["CLASSES"])
    assert layer.crs().authid() == "EPSG:3857"
    assert (layer.extent().xMinimum(), layer.extent().yMaximum()) == pytest.approx((WEST, NORTH), abs=0.01)
    assert gdal.Open(results["CLASSES"]).GetMetadataItem("MAPTRIAGE_PHOTO") == results["PHOTO"]


def test_a_web_map_is_drawn_in_ground_metres(tiles, module, monkeypatch):
    writer = module("ui.layer_export").QgsRasterFileWriter
    if hasattr(writer, "setCreationOptions"):  # QGIS is removing the older name.
        without = type("Writer", (writer,), {"setCreateOptions": property(lambda _: pytest.fail("It is gone."))})
        monkeypatch.setattr(module("ui.layer_export"), "QgsRasterFileWriter", without)
    box = QgsRectangle(WEST, NORTH - 12 * TILE, WEST + 12 * TILE, NORTH)
    export, progress = module("ui.layer_export").LayerExport(tiles, box, 1.0, None), module("engine.progress").Progress
    export.write(progress.of(None))
    photo = pixels(export.path)
    assert export.path.name == "City_2026.tif"
    assert gdal.Open(str(export.path)).GetMetadataItem("COMPRESSION", "IMAGE_STRUCTURE") == "DEFLATE"
    assert photo.shape[1:] == pytest.approx([12 * TILE * np.cos(np.radians(48.857))] * 2, abs=4)
    assert photo[:, -50, -50].tolist() == [*colour((COL + 11) // 2, (ROW + 11) // 2), 255], "one zoom level up"


def test_a_web_map_needs_bounds_and_a_picture(tiles, tmp_path):
    tiles.gone.update((COL - 1, COL, COL + 1, COL + 2))
    for more, message in (
        ({}, "“Extent” or “Mask layer”"),
        ({"EXTENT": "0,10,40,50 [EPSG:4326]"}, "The limits are"),
        ({"EXTENT": TWO_BY_ONE}, "gave no picture"),
    ):
        with pytest.raises(QgsProcessingException, match=message):
            segment(tiles, tmp_path, **more)
    assert list(tmp_path.iterdir()) == []


def test_a_server_that_hangs_does_not_hold_up_a_cancel(tiles, tmp_path, log):
    tiles.open.clear()
    threading.Thread(target=lambda: tiles.asked.wait() and log.cancel(), daemon=True).start()
    start = time.monotonic()
    assert segment(tiles, tmp_path, log, EXTENT=TWO_BY_ONE) == {}
    assert time.monotonic() - start < 50, "it waited for QGIS's network timeout"
    assert list(tmp_path.iterdir()) == []


def test_what_only_qgis_can_open_keeps_its_pixels_and_grid(make_photo, module, tmp_path):
    """A table among several, and a format that the engine is not known to have, as it is with ECW."""
    plain = str(make_photo(tmp_path / "plain.tif"))
    for table in ("one", "two"):
        options = [f"RASTER_TABLE={table}", "APPEND_SUBDATASET=YES", "TILE_FORMAT=PNG"]
        gdal.Translate(str(tmp_path / "both.gpkg"), plain, creationOptions=options)
    gdal.Translate(str(tmp_path / "a.pix"), plain)
    exporting, progress = module("ui.layer_export"), module("engine.progress").Progress.of(None)
    for source in (f"GPKG:{tmp_path}/both.gpkg:two", str(tmp_path / "a.pix")):
        layer = QgsRasterLayer(source, "photo")
        assert module("ui.layer_sources").engine_file(layer) is None
        export = exporting.LayerExport(layer, QgsRectangle(650010.1, 6859000, 650030, 6859990), None, None)
        export.write(progress)
        np.testing.assert_array_equal(pixels(export.path)[:3], pixels(plain)[:, 50:, 50:150])
        assert gdal.Open(str(export.path)).GetGeoTransform() == pytest.approx((650010, 0.2, 0, 6859990, 0, -0.2))


def test_a_mask_layer_in_another_crs(make_photo, tmp_path):
    mask, feature = QgsVectorLayer("Polygon?crs=EPSG:2154", "mask", "memory"), QgsFeature()
    feature.setGeometry(
        QgsGeometry.fromWkt("POLYGON((650010 6859990, 650050 6859990, 650010 6859970, 650010 6859990))")
    )
    mask.dataProvider().addFeatures([feature])
    target = QgsCoordinateReferenceSystem("EPSG:4326")
    mask = processing.run("native:reprojectlayer", {"INPUT": mask, "TARGET_CRS": target, "OUTPUT": "memory:"})["OUTPUT"]
    classes = pixels(segment(str(make_photo(tmp_path / "photo.tif")), tmp_path, MASK=mask)["CLASSES"])
    assert classes.shape == (100, 200)
    assert np.sum(classes != 255) == pytest.approx(100 * 200 / 2, abs=100)
    assert (classes[5, 5] != 255, classes[-5, -5]) == (True, 255)


def test_rasters_and_queue_line_up_with_photos_of_any_placing(make_photo, module, tmp_path):
    plain = str(make_photo(tmp_path / "plain.tif", 60, 90))
    for name in ("nowhere.png", "world.png", "turned.tif"):
        gdal.Translate(str(tmp_path / name), plain)
    (tmp_path / "world.pgw").write_text("2\n0\n0\n-2\n1001\n4999\n")
    gdal.Open(str(tmp_path / "turned.tif"), gdal.GA_Update).SetGeoTransform((650000, 0.4, 0.3, 6860000, 0.3, -0.4))
    for photo in (tmp_path / name for name in ("nowhere.png", "world.png", "turned.tif")):
        folder, shown = photo.with_suffix(""), QgsRasterLayer(str(photo))
        arguments = {"images": [photo], "out": folder, "passes": 0, "tile_size": 32, "audit": 0}
        module("ui.setup.engine").job("run", arguments)(module("engine.progress").Feedback())
        classes, queue = (
            QgsRasterLayer(str(folder / f"{photo.stem}_classes.tif")),
            QgsVectorLayer(f"{folder}/queue.gpkg"),
        )
        assert (classes.extent(), classes.crs()) == (shown.extent(), shown.crs()), photo.name
        corners = [
            (box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum()) for box in (queue.extent(), shown.extent())
        ]
        assert corners[0] == pytest.approx(corners[1], abs=shown.rasterUnitsPerPixelX()), photo.name
        assert queue.crs().authid() == shown.crs().authid()


def test_an_exported_part_keeps_its_place_and_the_whole_layers_brightness(make_photo, tmp_path):
    words = gdal.Translate("", str(make_photo(tmp_path / "a.tif")), format="MEM", outputType=gdal.GDT_UInt16)
    words.WriteRaster(200, 0, 100, 200, np.full((3, 200, 100), 4001, np.uint16).tobytes())
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(gdal.Translate(str(tmp_path / "a.png"), words).GetDescription(), "a.png")
    results = segment(QgsRasterLayer(f"/vsizip/{tmp_path}/a.zip/a.png", "a"), tmp_path, EXTENT="60,90,-70,-10")
    assert QgsRasterLayer(results["CLASSES"]).extent() == QgsRectangle(60, -70, 90, -10)
    assert '"max_value": 4095.0' in gdal.Open(results["CLASSES"]).GetMetadataItem("MAPTRIAGE_SETTINGS")
