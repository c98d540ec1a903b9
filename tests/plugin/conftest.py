"""These tests run in QGIS's own Python, through scripts/qgis-python. The engine runs in .venv, as it does for users."""

import gc
import importlib
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal, osr
from qgis.core import QgsMapLayer, QgsProcessingFeedback
from qgis.PyQt import sip

gdal.UseExceptions()
# QGIS would leave band statistics beside every photo that it opens.
os.environ["GDAL_PAM_ENABLED"] = "NO"


@pytest.fixture(scope="session", autouse=True)
def delete_leftover_layers(qgis_app):
    """Delete the layers that tests still refer to. One that is freed after QGIS has exited crashes Python."""
    yield
    for item in gc.get_objects():
        if issubclass(type(item), QgsMapLayer) and not sip.isdeleted(item) and sip.ispyowned(item):
            sip.delete(item)


@pytest.fixture(scope="session")
def plugins_folder(tmp_path_factory, root):
    folder = tmp_path_factory.mktemp("plugins")
    (folder / "maptriage").symlink_to(root)
    # What a ZIP of the repository unpacks to.
    (folder / "maptriage-main").symlink_to(root)
    return folder


@pytest.fixture(scope="session")
def plugin(qgis_app, qgis_processing, qgis_iface, plugins_folder):
    sys.path.insert(0, str(plugins_folder))
    loaded = importlib.import_module("maptriage-main").classFactory(qgis_iface)
    loaded.initProcessing()
    yield loaded
    loaded.unload()


@pytest.fixture(scope="session")
def run_and_load(plugin):
    import processing

    with pytest.MonkeyPatch.context() as patch:
        # pytest-qgis's interface has no real layer tree.
        patch.setattr("processing.gui.Postprocessing.iface", None, raising=False)
        yield processing.runAndLoadResults


@pytest.fixture(scope="session")
def module(plugin):
    return lambda name: importlib.import_module(f"maptriage-main.{name}")


@pytest.fixture(scope="session", autouse=True)
def engine_python(root):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MAPTRIAGE_PYTHON", str(root / ".venv" / "bin" / "python"))
        yield os.environ["MAPTRIAGE_PYTHON"]


@pytest.fixture(scope="session")
def warm_python(engine_python, module):
    """The path of a program that acts as the engine's Python, but imports torch only once for all jobs."""
    script = str(Path(__file__).with_name("warm_python.py"))
    environment = module("engine.runtime.interpreter").child_environment(os.environ)
    # The path of a socket must be short, which pytest's own folders are not.
    with tempfile.TemporaryDirectory() as folder:
        address, program = f"{folder}/socket", Path(folder, "python")
        program.write_text(f'#!/bin/sh\nexec {shlex.join([engine_python, "-IS", script, "run", address])} "$@"\n')
        program.chmod(0o700)
        command = [engine_python, "-I", "-u", "-X", "utf8", script, "serve", address]
        with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
            server.stdout.readline()
            yield str(program)
            server.kill()


@pytest.fixture(scope="module")
def warm_engine(plugin, warm_python):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MAPTRIAGE_PYTHON", warm_python)
        yield


@pytest.fixture(scope="session")
def make_photo():
    def make(path, height=200, width=300, bands=3):
        coarse = np.random.default_rng(0).integers(1, 256, (bands, height // 40 + 1, width // 40 + 1), np.uint8)
        dataset = gdal.GetDriverByName("GTiff").Create(str(path), width, height, bands)
        dataset.SetGeoTransform((650000, 0.2, 0, 6860000, 0, -0.2))
        crs = osr.SpatialReference()
        crs.ImportFromEPSG(2154)
        dataset.SetSpatialRef(crs)
        for band, values in enumerate(coarse.repeat(40, 1).repeat(40, 2)[:, :height, :width], 1):
            dataset.GetRasterBand(band).WriteRaster(0, 0, width, height, values.tobytes())
        dataset.FlushCache()
        return path

    return make


class Log(QgsProcessingFeedback):
    def __init__(self):
        super().__init__()
        self.lines, self.warnings, self.errors, self.percentages = [], [], [], []
        self.progressChanged.connect(self.percentages.append)

    def pushInfo(self, text):
        self.lines.append(text)

    def pushWarning(self, text):
        self.warnings.append(text)

    def reportError(self, text, fatalError=False):
        self.errors.append(text)


@pytest.fixture
def log():
    return Log()


@pytest.fixture(scope="session")
def qgis_process_program():
    """Debian's wrapper for 3.22 adds an option that the program does not know."""
    return shutil.which("qgis_process.bin", path=Path(shutil.which("qgis_process")).parent) or "qgis_process"


@pytest.fixture(scope="session")
def qgis_environment(tmp_path_factory, plugins_folder, engine_python, qgis_process_program):
    """For QGIS's programs: a profile of their own, which has the plugin switched on."""
    environment = {
        **os.environ,
        "QGIS_CUSTOM_CONFIG_PATH": str(tmp_path_factory.mktemp("profile")),
        "QGIS_PLUGINPATH": str(plugins_folder),
    }
    subprocess.run([qgis_process_program, "plugins", "enable", "maptriage"], env=environment, check=True, timeout=300)
    return environment
