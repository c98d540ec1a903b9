"""What QGIS knows about a layer and its file does not: nodata, style, encoding, filter, edits and CRS."""

from pathlib import Path

import numpy as np
import processing
import pytest
from osgeo import gdal, ogr, osr
from qgis.core import (
    QgsApplication,
    QgsCategorizedSymbolRenderer,
    QgsColorRampShader,
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsFillSymbol,
    QgsGeometry,
    QgsPalettedRasterRenderer,
    QgsProcessingException,
    QgsProject,
    QgsRasterLayer,
    QgsRasterRange,
    QgsRasterShader,
    QgsRectangle,
    QgsRendererCategory,
    QgsSettings,
    QgsSingleBandPseudoColorRenderer,
    QgsVectorLayer,
)
from qgis.PyQt import sip
from qgis.PyQt.QtGui import QColor
from qgis.PyQt.QtWidgets import QFileDialog

pytestmark = pytest.mark.usefixtures("warm_engine")
CRS = osr.SpatialReference()
CRS.ImportFromEPSG(2154)
STRIPE = 32 * 8
FOREST_AND_WATER = [(1, "숲 & <b>", "#008000"), (2, "Water", "#0000ff")]


def raster(path, *bands, nodata=None, kind=gdal.GDT_Int16):
    """Return the layer of a raster of 32 rows, in which each band has a stripe of 8 columns for each of its values."""
    dataset = gdal.GetDriverByName("GTiff").Create(str(path), 8 * len(bands[0]), 32, len(bands), kind)
    dataset.SetGeoTransform((650000, 0.2, 0, 6860000, 0, -0.2))
    dataset.SetSpatialRef(CRS)
    for number, values in enumerate(bands, 1):
        dataset.GetRasterBand(number).WriteArray(np.tile(np.repeat(values, 8), (32, 1)))
        if nodata is not None:
            dataset.GetRasterBand(number).SetNoDataValue(nodata)
    dataset = None
    return QgsRasterLayer(str(path), path.stem)


def set_nodata(layer, *ranges):
    for band in range(1, layer.bandCount() + 1):
        layer.dataProvider().setUserNoDataValue(band, [QgsRasterRange(*bounds) for bounds in ranges])
    return layer


def paletted(layer, classes, band=1):
    entries = [QgsPalettedRasterRenderer.Class(value, QColor(color), label) for value, label, color in classes]
    layer.setRenderer(QgsPalettedRasterRenderer(layer.dataProvider(), band, entries))
    return layer


def categorised(layer, field, classes):
    categories = [
        QgsRendererCategory(value, QgsFillSymbol.createSimple({"color": color}), label)
        for value, label, color in (*classes, ("", "", "#000000"))
    ]
    layer.setRenderer(QgsCategorizedSymbolRenderer(field, categories))
    return layer


def square(index):
    return QgsGeometry.fromRect(QgsRectangle(650000 + 2 * index, 6859998, 650002 + 2 * index, 6860000))


def shapefile(path, rows):
    """Return the layer of a shapefile in CP949 that does not say so, with a square for each row of values by field."""
    source = ogr.GetDriverByName("ESRI Shapefile").CreateDataSource(str(path))
    table = source.CreateLayer("map", CRS, ogr.wkbPolygon, ["ENCODING=UTF-8"])
    for name, value in rows[0].items():
        table.CreateField(ogr.FieldDefn(name, ogr.OFTString if isinstance(value, str) else ogr.OFTInteger))
    for index, values in enumerate(rows):
        feature = ogr.Feature(table.GetLayerDefn())
        feature.SetGeometry(ogr.CreateGeometryFromWkt(square(index).asWkt()))
        for name, value in values.items():
            feature.SetField(name, value)
        table.CreateFeature(feature)
    source = None
    path.with_suffix(".cpg").unlink()
    table = path.with_suffix(".dbf").read_bytes()
    for word in ("산림", "수역"):
        table = table.replace(word.encode(), word.encode("cp949").ljust(6))
    path.with_suffix(".dbf").write_bytes(table)
    return QgsVectorLayer(str(path), path.stem)


@pytest.fixture
def queue(module, tmp_path, log):
    """Build a queue, and return its legend as (code, name, colour), and its layer."""

    def build(**parameters):
        path = tmp_path / "queue.gpkg"
        processing.run("maptriage:queue", {"AUDIT": 0, "OUTPUT": str(path), **parameters}, feedback=log)
        legend = module("engine.store.queue_info").read_info(path).legend
        return [(item.code, item.name, item.color) for item in legend.classes], QgsVectorLayer(str(path))

    return build


@pytest.fixture
def sent(monkeypatch, module, tmp_path, log):
    """Run an algorithm without the engine, and return the arguments of its job."""

    def run(algorithm, **parameters):
        def launch(_, arguments, __):
            found.update(arguments)
            raise module("engine.errors").Cancelled

        found = {}
        monkeypatch.setattr(module("processing_provider.algorithm").EngineAlgorithm, "launch", launch)
        processing.run(f"maptriage:{algorithm}", {"OUTPUT": str(tmp_path / "out.gpkg"), **parameters}, feedback=log)
        return found

    return run


def pixels(units):
    return sum(unit["pixels"] for unit in units.getFeatures())


def test_a_maps_nodata_settings_and_style_are_used(queue, tmp_path, log):
    layer = set_nodata(raster(tmp_path / "a.tif", [0, 1, 2, -9999, -3, 9], nodata=0), (float("nan"), -1))
    layer.dataProvider().setUseSourceNoDataValue(1, False)
    classes = [(0, "Bare", "#ffff00"), *FOREST_AND_WATER]
    paletted(layer, [*classes, (-9999, "Fill", "#000000"), (9, "Cloud", "#ffffff"), (7, "7", "#070707")])
    legend, units = queue(CLASSES=[layer], NODATA="9", ENCODING="cp1252")
    assert (legend, pixels(units)) == (classes, 3 * STRIPE)
    assert "style of the layer a: Bare, 숲 & <b>, Water. Give “Legend”" in "".join(log.lines)
    assert "so 0 counts as data" in "".join(log.lines)
    parameters = {"QUEUE": units, "POLYGONS": False, "LOAD": False, "OUTPUT": str(tmp_path / "out")}
    delivered = gdal.Open(processing.run("maptriage:apply", parameters)["CORRECTED"])
    assert delivered.ReadAsArray()[0, :24:8].tolist() == [0, 1, 2]
    assert delivered.GetRasterBand(1).GetNoDataValue() != 0


def test_an_exact_pseudocolour_style_gives_the_band(queue, tmp_path):
    layer, ramp, shader = raster(tmp_path / "a.tif", [50, 60], [1, 2]), QgsColorRampShader(), QgsRasterShader()
    ramp.setColorRampType(QgsColorRampShader.Type.Exact)
    ramp.setColorRampItemList([ramp.ColorRampItem(code, QColor(color), name) for code, name, color in FOREST_AND_WATER])
    shader.setRasterShaderFunction(ramp)
    layer.setRenderer(QgsSingleBandPseudoColorRenderer(layer.dataProvider(), 2, shader))
    confidence = raster(tmp_path / "sure.tif", [0, 0], [0.75, 0.5], kind=gdal.GDT_Float32)
    legend, units = queue(CLASSES=[layer], CONFIDENCE=[confidence], CONFIDENCE_BAND=2)
    assert legend == FOREST_AND_WATER
    assert sum(unit["expected_errors"] for unit in units.getFeatures()) == pytest.approx(0.75 * STRIPE, rel=0.01)


def test_a_style_without_names_or_beside_a_legend_file_is_not_used(sent, tmp_path):
    layer = raster(tmp_path / "a.tif", [1, 2])
    assert sent("queue", CLASSES=[layer])["legend"] is None
    assert sent("queue", CLASSES=[paletted(layer, [(1, "1", "red"), (2, "2.000", "blue")])])["legend"] is None
    assert sent("queue", CLASSES=[paletted(layer, FOREST_AND_WATER)], LEGEND="aihub")["legend"] == "aihub"


def test_sheets_whose_styles_disagree_are_refused(sent, tmp_path):
    layers = [paletted(raster(tmp_path / f"{name}.tif", [1, 2]), [(1, name, "red")]) for name in ("Oak", "Elm")]
    with pytest.raises(QgsProcessingException, match="Oak and Elm give the value 1 different names"):
        sent("queue", CLASSES=layers)


def test_settings_that_cannot_be_passed_on_are_reported(sent, tmp_path, log):
    first, second, photo = (raster(tmp_path / f"{name}.tif", [1, 2]) for name in "abc")
    photo.setCrs(QgsCoordinateReferenceSystem("EPSG:3857"))
    arguments = sent("queue", CLASSES=[set_nodata(first, (2, 2)), second], IMAGE=[set_nodata(photo, (0, 0))])
    assert arguments["nodata"] == ["2"]
    starts = ["The layer b does not have 2", "The CRS of the layer c", "The nodata setting that the layer c"]
    assert [line[: len(start)] for line, start in zip(log.warnings, starts)] == starts


def test_a_crs_that_a_prj_file_states_too_is_not_reported(sent, tmp_path, log):
    gdal.Translate(str(tmp_path / "a.png"), raster(tmp_path / "b.tif", [1, 2], kind=gdal.GDT_Byte).source())
    (tmp_path / "a.pgw").write_text("0.2\n0\n0\n-0.2\n650000\n6860000\n")
    (tmp_path / "a.prj").write_text(CRS.ExportToWkt())
    layer = QgsRasterLayer(str(tmp_path / "a.png"), "a")
    layer.setCrs(QgsCoordinateReferenceSystem("EPSG:2154"))
    sent("queue", CLASSES=[layer])
    assert log.warnings == []


def test_labels_have_their_nodata_and_a_filtered_queue_is_reported(sent, tmp_path, log):
    units = shapefile(tmp_path / "queue.shp", [{"rank": 1}])
    units.setSubsetString("rank > 1")
    labels = set_nodata(raster(tmp_path / "labels.tif", [1, 250, 254]), (200, 255))
    assert sent("simulate", QUEUE=units, REFERENCE=[labels], NODATA="0")["nodata"] == ["0", "250", "254"]
    assert "The whole queue is read" in log.warnings[0]


@pytest.fixture
def photo(tmp_path):
    """Five stripes, of which the first has the file's nodata value."""
    bands = [50, 7, 3, 120, 7], [50, 7, 9, 130, 200], [50, 7, 5, 90, 200]
    return raster(tmp_path / "photo.tif", *bands, nodata=50, kind=gdal.GDT_Byte)


def unmapped(path):
    return (gdal.Open(str(path)).ReadAsArray()[0, ::8] == 255).tolist()


@pytest.mark.parametrize(
    ("bounds", "uses_source", "expected"),
    [((7, 7), True, [1, 1, 0, 0, 0]), ((1, 10), True, [1, 1, 1, 0, 0]), ((7, 7), False, [0, 1, 0, 0, 0])],
)
def test_a_photos_nodata_setting_is_used(photo, bounds, uses_source, expected, tmp_path):
    for band in (1, 2, 3):
        photo.dataProvider().setUseSourceNoDataValue(band, uses_source)
    outputs = {"CLASSES": str(tmp_path / "c.tif"), "UNCERTAINTY": str(tmp_path / "u.tif")}
    processing.run("maptriage:segment", {"INPUT": set_nodata(photo, bounds), "PASSES": 0, **outputs})
    assert unmapped(outputs["CLASSES"]) == expected


@pytest.fixture
def start_page(module, qgis_canvas, monkeypatch):
    def quick_job(name, arguments):
        return module("ui.setup.engine").job(name, {**arguments, **({} if name == "queue" else {"passes": 0})})

    monkeypatch.setattr(module("ui.dock.photo_choice"), "job", quick_job)
    page = module("ui.dock.start_page").StartPage(qgis_canvas)
    yield page
    sip.delete(page)
    QgsProject.instance().clear()
    QgsSettings().remove("maptriage")


@pytest.mark.parametrize(("bounds", "expected"), [((7, 7), [1, 1, 0, 0, 0]), ((1, 10), [1, 1, 1, 0, 0])])
def test_the_start_page_uses_a_photos_nodata_setting(start_page, photo, bounds, expected, module, log):
    start_page.map_photo.photo.setLayer(QgsProject.instance().addMapLayer(set_nodata(photo, bounds)))
    steps = start_page.map_photo.choice().mapping_steps()
    results = [step(module("processing_provider.feedback").ProcessingFeedback(log)) for step in steps]
    assert unmapped(Path(results[-1]["queue"]).with_name("photo_classes.tif")) == expected
    assert "as the layer photo is set in QGIS" in log.warnings[0]


def test_a_layers_encoding_reaches_the_delivery_and_not_the_legend(queue, photo, tmp_path):
    layer = shapefile(tmp_path / "map.shp", [{"class": "산림"}, {"class": "수역"}])
    layer.setProviderEncoding("windows-949")
    (tmp_path / "legend.csv").write_text("code,name\n5,산림\n6,수역\n", encoding="utf-8")
    legend, units = queue(MAP=layer, IMAGE=[photo], LEGEND=str(tmp_path / "legend.csv"))
    assert [entry[:2] for entry in legend] == [(5, "산림"), (6, "수역")]
    assert not (tmp_path / "queue_map").exists()
    delivered = processing.run("maptriage:apply", {"QUEUE": units, "LOAD": False, "OUTPUT": str(tmp_path / "out")})
    assert [feature["class"] for feature in QgsVectorLayer(delivered["MAP"]).getFeatures()] == ["산림", "수역"]


def test_qgiss_default_encoding_does_not_overrule_the_parameter_or_garble_a_copy(sent, tmp_path):
    layer = shapefile(tmp_path / "map.shp", [{"class": "산림"}, {"class": "수역"}])
    arguments = sent("queue", MAP=layer, ENCODING="cp949")
    assert (arguments["classes"], arguments["encoding"]) == ([str(tmp_path / "map.shp")], "cp949")
    layer.setSubsetString("FID > 0")
    with pytest.raises(QgsProcessingException, match="cannot read the text in the field class of the layer map"):
        sent("queue", MAP=layer)


def test_a_filter_a_crs_and_unsaved_edits_are_used(sent, tmp_path, log):
    layer = shapefile(tmp_path / "map.shp", [{"class": code} for code in (1, 2, 3)])
    layer.setSubsetString('"class" > 1')
    layer.setCrs(QgsCoordinateReferenceSystem("EPSG:3857"))
    layer.startEditing()
    layer.changeAttributeValue(2, 0, 7)
    added = QgsFeature(layer.fields())
    added.setGeometry(square(5))
    added.setAttributes([8])
    layer.addFeature(added)
    (path,) = sent("queue", MAP=layer)["classes"]
    copy = QgsVectorLayer(path)
    assert {feature.id(): feature["class"] for feature in copy.getFeatures()} == {1: 2, 2: 7, 3: 8}
    assert (copy.crs().authid(), Path(path).parent) == ("EPSG:3857", tmp_path / "out_map_1")
    assert any(path in line for line in log.lines)
    layer.rollBack()


@pytest.mark.parametrize("values", [(1, 2), ("F", "W")])
def test_a_categorised_style_gives_the_field_and_the_legend(queue, photo, values, tmp_path, log):
    layer = shapefile(tmp_path / "map.shp", [{"class": 9, "cover": value} for value in (*values, values[0])])
    classes = [(value, name, color) for value, (_, name, color) in zip(values, FOREST_AND_WATER)]
    legend, units = queue(MAP=categorised(layer, "cover", classes), IMAGE=[photo])
    assert [entry[1:] for entry in legend] == [entry[1:] for entry in FOREST_AND_WATER]
    assert sorted(unit["class"] for unit in units.getFeatures()) == [legend[0][0], legend[0][0], legend[1][0]]
    assert any("the field cover" in line for line in log.lines)


def test_a_style_of_another_field_is_reported(sent, tmp_path, log):
    layer = categorised(shapefile(tmp_path / "map.shp", [{"class": 9, "cover": 1}]), "cover", FOREST_AND_WATER)
    arguments = sent("queue", MAP=layer, CLASS_FIELD="class")
    assert (arguments["legend"], arguments["class_field"]) == (None, "class")
    assert "is not used as the legend" in log.warnings[0]


@pytest.mark.parametrize("algorithm", ["queue", "split", "train", "evaluate", "importmodel"])
def test_a_legend_may_be_chosen_in_any_format(algorithm):
    legend = QgsApplication.processingRegistry().algorithmById(f"maptriage:{algorithm}").parameterDefinition("LEGEND")
    assert all(f"*.{suffix}" in legend.fileFilter() for suffix in ("csv", "qml", "txt", "clr", "json"))


def test_the_start_page_carries_decisions_to_a_new_queue(start_page, queue, module, monkeypatch, tmp_path):
    def run_dialog(algorithm, parameters):
        results.update(processing.run(algorithm, parameters))
        return results

    queue(CLASSES=[raster(tmp_path / "a.tif", [1, 1, 2, 2])], TILE_SIZE=16, SEED=3, REVIEWERS="ana")
    old, results, opened = tmp_path / "queue.gpkg", {}, []
    review = module("engine").Review(old, "ana")
    review.draw(QgsGeometry.fromRect(QgsRectangle(650000, 6859999, 650001, 6860000)).asWkb(), 2)
    review.decide(2, "correct")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(old), ""))
    monkeypatch.setattr(processing, "execAlgorithmDialog", run_dialog)
    start_page.open_review.opening.connect(opened.append)
    start_page.open_review.carry.click()
    assert (opened, results["UNIT_COUNT"]) == ([tmp_path / "queue_2.gpkg"], 4)
    assert len(module("engine").Review(opened[0], "ana").decisions()) == 2
    assert [results[f"CARRIED_{kind}"] for kind in ("CORRECTIONS", "VERDICTS", "ANSWERS")] == [1, 1, 0]
    assert (results["NOT_CARRIED"], results["ASSIGNMENTS"]) == (0, "kept")
