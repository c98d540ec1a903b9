import json
import subprocess
from pathlib import Path

import processing
import pytest
from qgis.core import QgsFeature, QgsGeometry, QgsProcessingException, QgsRectangle, QgsVectorLayer

TEMPORARY = "TEMPORARY_OUTPUT"
TINY = {"BACKBONE": "tu-resnet18", "PRETRAINED": False, "ENCODER_DEPTH": 3, "EPOCHS": 1, "CROP_SIZE": 64}
pytestmark = pytest.mark.usefixtures("warm_engine")


@pytest.fixture
def labels():
    """A scratch layer: water in the left 100 pixels of every photo."""
    layer = QgsVectorLayer("Polygon?crs=EPSG:2154&field=note:string&field=cover:string", "labels", "memory")
    feature = QgsFeature(layer.fields())
    feature.setGeometry(QgsGeometry.fromRect(QgsRectangle(650000, 6859000, 650020, 6860000)))
    feature.setAttributes(["checked", "water"])
    layer.dataProvider().addFeature(feature)
    return {"LABELS": layer, "LABEL_FIELD": "cover", "UNCOVERED": 1}


def test_from_tiles_to_an_evaluation(plugin, make_photo, labels, root, tmp_path):
    (tmp_path / "tiles/image").mkdir(parents=True)
    for height in (80, 100, 120):
        make_photo(tmp_path / f"tiles/image/{height}.tif", height)
    (tmp_path / "legend.csv").write_text("code,name,background\n0,Land,yes\n1,Water,\n")
    legend = {"LEGEND": str(tmp_path / "legend.csv")}
    split = processing.run("maptriage:split", {"DATASET": str(tmp_path / "tiles"), **labels, "OUTPUT": TEMPORARY})
    assert Path(split["MAP"]).is_file()

    shared = {"MANIFEST": split["OUTPUT"], **labels, "OUTPUT": TEMPORARY}
    trained = processing.run("maptriage:train", {**shared, **legend, **TINY})
    assert Path(trained["CURVE"]).is_file()
    calibrated = processing.run(
        "maptriage:calibrate", {**shared, "MODEL": trained["OUTPUT"], "PASSES": 2, "WINDOW": 128}
    )
    models = [trained["OUTPUT"], str(Path(calibrated["OUTPUT"], "card.json"))]
    scored = processing.run(
        "maptriage:evaluate", {**shared, "MODEL": models, "PASSES": 2, "WINDOW": 128, "REPLICATES": 0}
    )
    first, second = json.loads(Path(scored["METRICS"]).read_text())["models"]
    assert scored["MIOU"] == first["miou_all"] == second["miou_all"]
    assert first["temperature"] == pytest.approx(calibrated["TEMPERATURE"], abs=1e-3)
    assert first["classes"]["Water"]["pixels"] == first["pixels"] / 3
    assert Path(scored["PAGE"]).stat().st_size > 100_000

    mapping = {"INPUT": str(tmp_path / "tiles/image/80.tif"), "CLASSES": TEMPORARY, "UNCERTAINTY": TEMPORARY}
    with pytest.raises(QgsProcessingException, match="cannot be averaged"):
        processing.run(
            "maptriage:segment", {**mapping, "MODEL": str(root / "resources/starter"), "MORE_MODELS": models}
        )


def test_a_dataset_is_a_folder_or_a_manifest(plugin):
    with pytest.raises(QgsProcessingException, match="either a dataset folder or a manifest"):
        processing.run("maptriage:evaluate", {"OUTPUT": TEMPORARY})


def test_a_model_is_imported_from_a_file_or_a_folder(warm_python, module, root, tmp_path, tmp_path_factory):
    script, support = tmp_path_factory.mktemp("script") / "write_model.py", str(root / "tests/support")
    script.write_text(
        f"import sys; sys.path.append({support!r}); import foreign\n"
        f"foreign.onnx_file({str(tmp_path / 'a.onnx')!r}, resolution=25)"
    )
    subprocess.run([warm_python, script], stdin=subprocess.DEVNULL, check=True)
    assert module("ui.layer_export")._stated_resolution(str(tmp_path)) == 0.25
    result = processing.run("maptriage:importmodel", {"SOURCE": str(tmp_path / "a.onnx"), "OUTPUT": TEMPORARY})
    assert (result["ARCHITECTURE"], module("ui.layer_export")._stated_resolution(result["OUTPUT"])) == ("onnx", 0.25)
    with pytest.raises(QgsProcessingException, match="“Dropout rate” does not apply"):
        processing.run("maptriage:importmodel", {"FOLDER": str(tmp_path), "DROPOUT": 0.2, "OUTPUT": TEMPORARY})
    with pytest.raises(QgsProcessingException, match="either a model file"):
        processing.run("maptriage:importmodel", {"OUTPUT": TEMPORARY})
