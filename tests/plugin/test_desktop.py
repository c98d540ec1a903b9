"""The real desktop.

If MAPTRIAGE_SCREENSHOTS names a folder, a real photo and SAM are used, and the manual's pictures are kept there.
"""

import json
import os
import sqlite3
from pathlib import Path

import numpy as np
import pytest
import roofs
from osgeo import gdal, ogr, osr
from qgis.core import Qgis
from qgis.PyQt.QtGui import QImage

from scripts.desktop import run_desktop
from tests.plugin.ui.conftest import PLACE, write

KEEP = os.environ.get("MAPTRIAGE_SCREENSHOTS")


@pytest.fixture
def desktop(request, make_photo, warm_python, monkeypatch, tmp_path):
    """Runs one of the desktop scripts on a photo of the given size, and gives its report."""
    photo = tmp_path / "orthophoto.tif"
    # The warm engine keeps the environment that it started in, where SAM is off.
    monkeypatch.setenv(
        *(("MAPTRIAGE_SAM", "facebook/sam2.1-hiera-tiny") if KEEP else ("MAPTRIAGE_PYTHON", warm_python))
    )

    def run(script, *size):
        if size and KEEP:
            scene = request.getfixturevalue("data") / "dubai" / "test" / "image" / "scene5.tif"
            gdal.Translate(str(photo), str(scene), srcWin=[256, 1792, 1280, 1280])
        elif size:
            make_photo(photo, *size)
        return run_desktop(Path(__file__).with_name(script), tmp_path)

    return run


def keep(picture, name):
    if KEEP:
        Path(KEEP).mkdir(exist_ok=True)
        QImage(str(picture)).save(str(Path(KEEP) / name), quality=88)


def test_the_menu_leads_to_styled_layers_over_the_photo(desktop, tmp_path):
    report = desktop("desktop_algorithms.py", 400, 500)
    layers = report["layers"]
    assert layers == {
        "Review queue": "RuleRenderer",
        "Uncertainty": "singlebandpseudocolor",
        "Classes": "paletted",
        "Orthophoto": "multibandcolor",
    }
    if Qgis.QGIS_VERSION_INT >= 33200:  # Before that, an algorithm cannot say where its layers go.
        assert [*layers][::3] == ["Review queue", "Orthophoto"]
    assert report["opacity"] == 0.6
    canvas = QImage(str(tmp_path / "canvas.png"))
    colours = {canvas.pixelColor(x, y).name() for x in range(canvas.width()) for y in range(0, canvas.height(), 9)}
    assert "#ffd600" in colours, "the first ranks' outline is not drawn"
    keep(tmp_path / "qgis.png", "qgis.jpg")


def test_a_review_by_key_and_mouse_survives_a_kill_and_exports_its_corrections(desktop, tmp_path):
    before = desktop("desktop_review.py", 768, 768)
    assert before["fits"]
    assert before["clashes"] == ["Ctrl+Shift+Z", "Ctrl+Z"], f"in QGIS {Qgis.QGIS_VERSION}"
    after = desktop("desktop_review.py")
    assert (after["key"], after["left"], after["items"]) == (before["key"], [], 0)

    queue, page = Path(before["queue"]), Path(after["page"])
    original = gdal.Open(str(queue.with_name("orthophoto_classes.tif")))
    expected, codes = (
        original.ReadAsArray(),
        [x["code"] for x in json.loads(original.GetMetadataItem("MAPTRIAGE_LEGEND"))],
    )
    tile = "SELECT row_off, height, col_off, width FROM queue WHERE unit_id = ?"
    top, height, left, width = sqlite3.connect(queue).execute(tile, [before["relabelled"]]).fetchone()
    expected[top : top + height, left : left + width] = codes[4]
    x, step, _, y, _, _ = original.GetGeoTransform()
    rows, cols = np.indices(expected.shape) + 0.5
    west, south, east, north = before["drawn"]
    xs, ys = x + step * cols, y - step * rows
    expected[(west < xs) & (xs < east) & (south < ys) & (ys < north)] = codes[2]
    np.testing.assert_array_equal(gdal.Open(str(page.with_name("orthophoto_corrected.tif"))).ReadAsArray(), expected)
    assert (expected != original.ReadAsArray()).any()
    journal = sqlite3.connect(queue.with_name("queue.ana.decisions.sqlite"))
    assert journal.execute("SELECT note FROM decisions WHERE note NOT NULL").fetchall() == [("cw2 n",)]
    assert "Audit incomplete" in page.read_text()
    keep(tmp_path / "unit.png", "dock.jpg")


def rasterized(outline, like):
    """The pixels whose centres GDAL finds inside an outline in degrees."""
    degrees = osr.SpatialReference()
    degrees.SetFromUserInput("OGC:CRS84")
    degrees.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    vectors = (ogr.GetDriverByName("MEM") or ogr.GetDriverByName("Memory")).CreateDataSource("")
    layer = vectors.CreateLayer("outline", degrees)
    feature = ogr.Feature(layer.GetLayerDefn())
    feature.SetGeometry(ogr.CreateGeometryFromWkt(outline))
    layer.CreateFeature(feature)
    raster = gdal.GetDriverByName("MEM").CreateCopy("", like)
    raster.GetRasterBand(1).Fill(0)
    gdal.RasterizeLayer(raster, [1], layer, burn_values=[1])
    return raster.ReadAsArray() == 1


def test_every_tool_gives_the_corrected_raster_exactly_what_it_previewed(desktop, module, warm_python, tmp_path):
    (photo, codes, is_roof), legend = roofs.scene(), [roofs.LAND, roofs.BUILDING, roofs.FOREST]
    codes[100:146, 104:146] = roofs.FOREST
    (tmp_path / "legend.csv").write_text(roofs.LEGEND)
    write(tmp_path / "map_uncertainty.tif", np.full(codes.shape, 0.1, np.float32), PLACE, 2154)
    classes, image = (write(tmp_path / x, y, PLACE, 2154) for x, y in (("map_classes.tif", codes), ("map.tif", photo)))
    launch, feedback = module("engine.runtime.launcher").launch, module("engine.progress").Feedback()
    options = {"legend": tmp_path / "legend.csv", "tile_size": roofs.TILE, "audit": 0, "out": tmp_path / "queue.gpkg"}
    launch(warm_python, "queue", {"classes": classes, "image": image, **options}, feedback)

    previews, expected, tinted = desktop("desktop_tools.py"), codes.copy(), {}
    for name, preview in previews.items():
        (top, left, bottom, right), values = preview["box"], np.zeros(codes.shape, int)
        values[top:bottom, left:right] = preview["values"]
        tinted[name] = (values == 1) | (values == 2)
        outlined = rasterized(preview["outline"], gdal.Open(str(classes)))
        outlined &= (expected == roofs.LAND) | (name != "lasso")  # The lasso changes only its commonest class.
        assert np.count_nonzero(outlined != tinted[name]) <= 2, f"{name}: only a centre on an edge may differ"
        expected[tinted[name]] = legend[int(preview["key"]) - 1]
        expected[values > 2] = np.take(legend, values[values > 2] - 3)
    result = launch(
        warm_python, "apply", {"queue": options["out"], "out": tmp_path / "out", "polygons": False}, feedback
    )
    np.testing.assert_array_equal(gdal.Open(result["rasters"][0]).ReadAsArray(), expected)

    roof = np.s_[96:148, 96:148]
    assert (tinted["replace"][roof] == is_roof[roof]).mean() > 0.95
    assert set(expected[roof][~(tinted["replace"] | tinted["box"])[roof]]) == {roofs.LAND}
    assert ("earlier fixes" in previews["box"]["warning"], previews["replace"]["warning"]) == (True, "")
    assert [np.count_nonzero(tinted[name]) for name in ("narrowed", "box")] == pytest.approx([512, 1024], rel=0.2)
    assert [preview["origin"] for preview in previews.values()] == ["outlined"] * 3 + ["drawn"] * 4
    rectangle, polygon = (
        np.array(ogr.CreateGeometryFromWkb(bytes.fromhex(previews[name]["wkb"])).GetGeometryRef(0).GetPoints())
        for name in ("rectangle", "polygon")
    )
    sides = np.diff(rectangle, axis=0)
    assert (len(sides), sides[0] @ sides[1]) == (4, pytest.approx(0, abs=1e-6))
    assert polygon[[0, 3]].tolist() == rectangle[:2].tolist(), "the polygon has not snapped to the rectangle"


def test_the_zip_installs_and_reviews_without_an_engine(root, module, make_photo, warm_python, tmp_path, monkeypatch):
    """In Korean, except for the manual's picture."""
    photo = make_photo(tmp_path / "orthophoto.tif", 400, 500)
    options = {"images": [photo], "out": tmp_path / "job", "passes": 0, "tile_size": 64, "audit": 60}
    module("engine.runtime.launcher").launch(warm_python, "run", options, module("engine.progress").Feedback())
    monkeypatch.delenv("MAPTRIAGE_PYTHON")
    monkeypatch.setenv("DESKTOP_ZIP", str(max(root.glob("dist/*.zip"), key=os.path.getmtime)))
    script = Path(__file__).with_name("desktop_zip.py")
    report = run_desktop(script, tmp_path, linked=False, language="en_US" if KEEP else "ko")
    assert (report["steps"], report["notices"]) == (["queue", "segment"], {})
    assert report["decisions"] >= 3
    assert [report[name].isascii() for name in ("state", "title")] == [bool(KEEP)] * 2
    keep(tmp_path / "setup.png", "setup.jpg")


def test_a_new_legend_is_taught_mapped_and_reviewed_although_the_server_is_killed(desktop, make_photo, tmp_path):
    truth = np.repeat([0, 1, 2], 80)[None].repeat(160, axis=0)
    pixels = np.random.default_rng(0).integers(20, 50, (3, 160, 240)) + 90 * (truth == np.c_[[2, 1, 0]][..., None])
    photo = gdal.Open(str(make_photo(tmp_path / "orthophoto.tif", 160, 240)), gdal.GA_Update)
    photo.WriteRaster(0, 0, 240, 160, pixels.astype(np.uint8).tobytes())
    del photo
    report = desktop("desktop_teach.py")
    assert report["names"] == ["Lake", "Wood", "Field 3"]
    queue = Path(report["queue"])
    mapped = gdal.Open(str(queue.with_name("orthophoto_classes.tif"))).ReadAsArray() - 1
    assert (mapped == report["preview"]).mean() > 0.99
    assert (mapped == truth).mean() > 0.9
    assert len(json.loads((queue.parents[1] / "samples.geojson").read_text())["features"]) == 5
