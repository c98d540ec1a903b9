import json
import subprocess

import pytest
from qgis.core import QgsRasterLayer, QgsVectorLayer


@pytest.fixture
def qgis_process(qgis_process_program, qgis_environment, warm_python):
    environment = {**qgis_environment, "MAPTRIAGE_PYTHON": warm_python}

    def run(algorithm, **parameters):
        arguments = [f"{name}={value}" for name, value in parameters.items()]
        command = [qgis_process_program, "--json", "run", f"maptriage:{algorithm}", "--", *arguments]
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600, check=False)

    return run


@pytest.mark.parametrize("source", ["generated", "flair"])
def test_segment_and_queue_run(source, request, qgis_process, make_photo, tmp_path):
    if source == "flair":
        photo = min((request.getfixturevalue("data") / "flair" / "image").glob("*.tif"))
    else:
        photo = make_photo(tmp_path / "photo.tif", 64, 64)
    side = QgsRasterLayer(str(photo)).width()
    classes, uncertainty, queue = (tmp_path / name for name in ("c.tif", "u.tif", "q.gpkg"))
    segmented = qgis_process("segment", INPUT=photo, PASSES=2, CLASSES=classes, UNCERTAINTY=uncertainty)
    assert segmented.returncode == 0, segmented.stderr
    assert json.loads(segmented.stdout)["results"]["CLASSES"] == str(classes)
    ranked = qgis_process("queue", CLASSES=classes, TILE_SIZE=side // 2, OUTPUT=queue)
    assert ranked.returncode == 0, ranked.stderr
    assert json.loads(ranked.stdout)["results"]["UNIT_COUNT"] == 4
    layer = QgsVectorLayer(str(queue))
    assert layer.crs().authid() == QgsRasterLayer(str(classes)).crs().authid() == "EPSG:2154"
    assert sum(unit["pixels"] for unit in layer.getFeatures()) == side * side


def test_a_cut_file_fails_with_its_name(qgis_process, make_photo, tmp_path):
    photo = make_photo(tmp_path / "cut.tif")
    photo.write_bytes(photo.read_bytes()[:90_000])
    done = qgis_process("segment", INPUT=photo, CLASSES=tmp_path / "c.tif", UNCERTAINTY=tmp_path / "u.tif")
    assert done.returncode != 0
    assert "cut.tif is cut short or damaged" in done.stdout + done.stderr
    assert "Traceback" not in done.stdout + done.stderr
    assert list(tmp_path.iterdir()) == [photo]
