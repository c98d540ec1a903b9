"""``make test-install``: the zip in a new profile, the real set-up, and the sample model on three real tiles.

The set-up downloads torch from the default index. If MAPTRIAGE_WHEELS names a folder, it installs from there instead.
"""

import json
import os
import subprocess
import zipfile

from qgis.core import QgsRasterLayer, QgsVectorLayer


def test_from_the_zip_to_three_queues(root, data, qgis_process_program, tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "MAPTRIAGE_PYTHON"}
    environment["QGIS_CUSTOM_CONFIG_PATH"] = str(tmp_path / "새 프로필 ä")
    plugins = tmp_path / "새 프로필 ä/profiles/default/python/plugins"
    with zipfile.ZipFile(max(root.glob("dist/*.zip"), key=os.path.getmtime)) as archive:
        archive.extractall(plugins)

    def qgis_process(*words):
        command = [qgis_process_program, *words]
        return subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True, check=False)

    def run(algorithm, *parameters):
        done = qgis_process("--json", "run", algorithm, "--", *parameters)
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)["results"]

    assert qgis_process("plugins", "enable", "maptriage").returncode == 0
    early = qgis_process("run", "maptriage:doctor")
    assert "not set up yet" in early.stdout + early.stderr
    wheels = os.environ.get("MAPTRIAGE_WHEELS")
    try:
        source = [f"WHEELS={wheels}", f"PYTHON={root / '.venv'}"] if wheels else ["BUILD=3"]
        assert run("maptriage:setup", *source)["ENGINE"].startswith(str(plugins.parents[1]))
        print(run("maptriage:doctor")["REPORT"])
        for photo in sorted((data / "flair" / "image").glob("*.tif"))[:3]:
            classes, risk, queue = (tmp_path / f"{photo.stem}{end}" for end in ("_classes.tif", "_risk.tif", ".gpkg"))
            outputs = f"segment:CLASSES={classes}", f"segment:UNCERTAINTY={risk}", f"queue:QUEUE={queue}"
            run(plugins / "maptriage/resources/orthophoto_to_queue.model3", f"INPUT={photo}", *outputs)
            assert QgsRasterLayer(str(classes)).extent() == QgsRasterLayer(str(photo)).extent()
            units = list(QgsVectorLayer(f"{queue}|layername=queue").getFeatures())
            assert sorted((unit["rank"], unit["pixels"]) for unit in units) == [(n, 256**2) for n in (1, 2, 3, 4)]
    finally:
        run("maptriage:setup", "ACTION=2")
    assert [path.name for path in (plugins.parents[1] / "maptriage" / "engine").iterdir()] == ["lock"]
