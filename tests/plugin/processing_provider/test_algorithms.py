import math
import string
import struct
import subprocess
import sys
from pathlib import Path

import processing
import pytest
from processing.core.ProcessingConfig import ProcessingConfig
from qgis.core import (
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsPointXY,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelChildParameterSource,
    QgsProject,
    QgsRasterLayer,
    QgsVectorLayer,
)

TEMPORARY = "TEMPORARY_OUTPUT"
pytestmark = pytest.mark.usefixtures("warm_engine")


def segment(photo, folder, log=None, **more):
    outputs = {"CLASSES": str(folder / "a_classes.tif"), "UNCERTAINTY": str(folder / "a_uncertainty.tif")}
    return processing.run("maptriage:segment", {"INPUT": photo, "PASSES": 0, **outputs, **more}, feedback=log)


@pytest.fixture(scope="module")
def photo(make_photo, tmp_path_factory):
    return str(make_photo(tmp_path_factory.mktemp("photo") / "Île <b>d'été & {co}.tif", 64, 96))


@pytest.fixture(scope="module")
def loaded(run_and_load, photo):
    """Both algorithms as their dialogs run them: temporary outputs, loaded into the project."""
    outputs = dict.fromkeys(("CLASSES", "UNCERTAINTY"), TEMPORARY)
    rasters = run_and_load("maptriage:segment", {"INPUT": photo, "PASSES": 2, **outputs})
    ranking = {"CLASSES": [rasters["CLASSES"]], "TILE_SIZE": 16, "OUTPUT": TEMPORARY}
    results = {**rasters, **run_and_load("maptriage:queue", ranking)}
    layers = {layer.source().split("|")[0]: layer for layer in QgsProject.instance().mapLayers().values()}
    yield {name: layers.get(value, value) for name, value in results.items()}
    QgsProject.instance().clear()


def test_every_option_is_a_parameter_with_its_default(module):
    jobs = ("segment", "apply", "report", "simulate", "split", "teach", "train", "calibrate", "evaluate")
    classes = {"queue": "MapQueue", "estimate": "Text", "importmodel": "Import", **{job: job.title() for job in jobs}}
    for name, options in classes.items():
        algorithm = QgsApplication.processingRegistry().algorithmById(f"maptriage:{name}")
        for option, spec in getattr(module("engine.options"), f"{options}Options").specs().items():
            parameter = algorithm.parameterDefinition(option.upper())
            assert not spec.added or parameter.flags() & parameter.Flag.FlagOptional, option
            if option not in ("overwrite", "probabilities", "units", "labels", "scheduler"):
                value = module("processing_provider.parameters").option_value(
                    parameter, spec, {}, QgsProcessingContext()
                )
                assert spec.parse(option, value) == spec.default, option


def test_qgis_python_loads_no_heavy_library(loaded):
    assert not {"torch", "rasterio", "pyogrio", "pydantic", "typer"} & set(sys.modules)


def test_classes_load_with_names_and_colours(loaded, photo):
    layer = loaded["CLASSES"]
    classes = [(item.value, item.label, item.color.name()) for item in layer.renderer().classes()]
    assert [label for _, label, _ in classes] == ["Land", "Building", "Road", "Vegetation", "Water"]
    assert classes[3] == (3, "Vegetation", "#1a9641")
    assert layer.crs().authid() == "EPSG:2154"
    assert layer.extent() == QgsRasterLayer(photo).extent()
    assert Path(layer.source()).name == f"{Path(photo).stem}_classes.tif"
    assert Path(loaded["RUNNER_UP"]).is_file()


def test_qgis_reads_the_uncertainty_values_that_the_engine_wrote(loaded, engine_python, module):
    layer = loaded["UNCERTAINTY"]
    assert layer.renderer().type() == "singlebandpseudocolor"
    script = "import rasterio, sys; sys.stdout.buffer.write(rasterio.open(sys.argv[1]).read().tobytes())"
    environment = module("engine.runtime.interpreter").child_environment({})
    written = subprocess.check_output([engine_python, "-I", "-c", script, layer.source()], env=environment)
    provider = layer.dataProvider()
    blocks = [provider.block(band, layer.extent(), layer.width(), layer.height()) for band in range(1, 8)]
    assert b"".join(bytes(block.data()) for block in blocks) == written
    risk, _ = provider.sample(QgsPointXY(650000.1, 6859999.9), 1)
    assert 0 < risk == struct.unpack_from("f", written)[0] < 1
    assert layer.bandName(1).endswith("risk")


def test_the_queue_loads_outlined_by_rank(loaded):
    layer = loaded["OUTPUT"]
    assert [rule.label() for rule in layer.renderer().rootRule().children()] == ["Ranks 1–2", "Ranks 3–5", "Ranks 6–24"]
    assert sorted(unit["rank"] for unit in layer.getFeatures()) == list(range(1, 25))
    assert loaded["UNIT_COUNT"] == 24
    assert math.isclose(loaded["EXPECTED_ERRORS"], sum(unit["expected_errors"] for unit in layer.getFeatures()))
    assert layer.extent() == loaded["CLASSES"].extent()


def test_only_maptriage_layers_are_styled(loaded, photo, module):
    style = module("ui.styles").style_layer
    assert style(QgsRasterLayer(loaded["RUNNER_UP"]))
    assert style(QgsVectorLayer(loaded["OUTPUT"].source()))
    assert not style(QgsRasterLayer(photo))
    assert not style(QgsVectorLayer("Polygon?field=rank:integer", "other", "memory"))


def test_options_progress_and_optional_outputs(photo, tmp_path, log):
    options = {"PASSES": 0, "MEASURES": [1], "BANDS": "3,2,1", "PROBABILITIES": str(tmp_path / "p.tif")}
    result = segment(QgsRasterLayer(photo), tmp_path, log, **options)
    assert QgsRasterLayer(result["UNCERTAINTY"]).bandCount() == 2
    assert QgsRasterLayer(result["PROBABILITIES"]).bandCount() == 5
    assert result["RUNNER_UP"] == str(tmp_path / "a_runner_up.tif")
    assert log.percentages == sorted(log.percentages)
    assert log.percentages[-1] == 100
    assert f"Segmenting {Path(photo).name}" in log.lines


def test_a_model_chains_the_algorithms(photo, tmp_path):
    source = QgsProcessingModelChildParameterSource
    model = QgsProcessingModelAlgorithm("chain")
    steps = {
        "segment": {"INPUT": source.fromStaticValue(photo), "PASSES": source.fromStaticValue(0)},
        "queue": {"CLASSES": source.fromChildOutput("segment", "CLASSES"), "TILE_SIZE": source.fromStaticValue(64)},
    }
    for name, sources in steps.items():
        child = QgsProcessingModelChildAlgorithm(f"maptriage:{name}")
        child.setChildId(name)
        for parameter, value in sources.items():
            child.addParameterSources(parameter, [value])
        model.addChildAlgorithm(child)
    assert processing.run(model, {})["CHILD_RESULTS"]["queue"]["UNIT_COUNT"] == 2


def test_cancel_stops_the_engine_and_leaves_nothing(make_photo, tmp_path, log):
    photo = make_photo(tmp_path / "large.tif", 2000, 2000)
    log.progressChanged.connect(lambda percentage: percentage > 3 and log.cancel())
    assert segment(str(photo), tmp_path, log) == {}
    assert max(log.percentages) < 50
    assert list(tmp_path.iterdir()) == [photo]


def test_errors_speak_of_the_dialog(make_photo, tmp_path, log):
    with pytest.raises(QgsProcessingException, match=r"grey.tif has 1 band\(s\).* as in “Bands” 1,1,1"):
        segment(str(make_photo(tmp_path / "grey.tif", 64, 64, bands=1)), tmp_path, log)
    assert [path.name for path in tmp_path.iterdir()] == ["grey.tif"]
    assert "Traceback" not in "".join(log.errors)


def test_a_bad_option_is_refused_in_one_message(photo, tmp_path, log):
    with pytest.raises(QgsProcessingException, match=r"“Window size” cannot be 100\. Give a multiple of 32"):
        segment(photo, tmp_path, log, WINDOW=100)
    assert "Traceback" not in "".join(log.errors)


def test_every_message_can_be_worded(module):
    for code, template in module("engine.messages").MESSAGES.items():
        names = [name for _, name, _, _ in string.Formatter().parse(template) if name]
        assert "{" not in module("ui.engine_strings").message_text(code, dict.fromkeys(names, "x"))


def test_the_setting_names_the_engine(photo, tmp_path, monkeypatch):
    monkeypatch.delenv("MAPTRIAGE_PYTHON")
    setting = ProcessingConfig.settings["MAPTRIAGE_PYTHON"]
    monkeypatch.setattr(setting, "value", str(tmp_path / "nowhere"))
    with pytest.raises(QgsProcessingException, match=r"nowhere, could not be started"):
        segment(photo, tmp_path)


def test_a_layer_that_is_open_shows_the_new_result(photo, tmp_path, run_and_load):
    outputs = {"CLASSES": str(tmp_path / "c.tif"), "UNCERTAINTY": str(tmp_path / "u.tif")}
    for passes, size in ((0, 32), (2, 16)):
        run_and_load("maptriage:segment", {"INPUT": photo, "PASSES": passes, **outputs})
        ranking = {"CLASSES": [outputs["CLASSES"]], "TILE_SIZE": size, "OUTPUT": str(tmp_path / "q.gpkg")}
        run_and_load("maptriage:queue", ranking)
    layers = {Path(layer.source().split("|")[0]): layer for layer in QgsProject.instance().mapLayers().values()}
    assert layers[tmp_path / "u.tif"].bandCount() == 7
    assert layers[tmp_path / "q.gpkg"].renderer().rootRule().children()[-1].label() == "Ranks 6–24"


def test_a_file_that_maptriage_did_not_write_is_not_replaced(photo, make_photo, tmp_path):
    before = make_photo(tmp_path / "a_runner_up.tif").read_bytes()
    with pytest.raises(QgsProcessingException, match="is not MapTriage's"):
        segment(photo, tmp_path)
    assert (tmp_path / "a_runner_up.tif").read_bytes() == before


def test_a_crs_set_only_in_qgis_is_warned_of(photo, tmp_path, log):
    layer = QgsRasterLayer(photo, "mine")
    layer.setCrs(QgsCoordinateReferenceSystem("EPSG:3857"))
    segment(layer, tmp_path, log, PASSES=0)
    assert [line[:25] for line in log.warnings] == ["The CRS of the layer mine"]
