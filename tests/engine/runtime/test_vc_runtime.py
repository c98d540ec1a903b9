import platform
import subprocess
import sys
from pathlib import Path

import pytest
from package_servers import WINDOWS, serving, write_runtime
from samples import Recorder, refused

from maptriage.engine import MapTriageError
from maptriage.engine.runtime import vc_runtime
from maptriage.engine.runtime.installer import Installer
from maptriage.engine.runtime.vc_runtime import DLLS, naming_missing_runtime, runtime_to_copy

on_windows = pytest.mark.skipif(not WINDOWS, reason="it loads real DLLs")


@pytest.fixture
def old_windows(tmp_path, monkeypatch):
    """Windows and QGIS both have the runtime of Visual Studio 2019."""
    monkeypatch.setattr(platform, "system", lambda: "Windows")
    monkeypatch.setattr(platform, "machine", lambda: "AMD64")
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "QGIS/apps/Python312"))
    for name, folder in (("SYSTEMROOT", "Windows/System32"), ("OSGEO4W_ROOT", "QGIS/bin")):
        monkeypatch.setenv(name, str(write_runtime(tmp_path / folder, (14, 29), DLLS[:-1]).parent))


def test_without_a_runtime_nothing_is_downloaded(old_windows, directory, wheels):
    with serving(wheels) as (address, asked), refused("vc_runtime_missing", "vc_redist.x64.exe"):
        Installer(directory, Recorder(), print).install("cpu", mirror=f"{address}/simple")
    assert (asked, directory.folder.exists()) == ([], False)


def test_windows_runtime_comes_before_the_pythons_and_that_before_qgis(old_windows, tmp_path):
    write_runtime(tmp_path / "Windows/System32", (14, 44), DLLS[:-1])
    with refused("vc_runtime_missing", "too old: vcruntime140_threads.dll."):
        runtime_to_copy()
    assert write_runtime(tmp_path / "QGIS/bin", (14, 40)) == runtime_to_copy()
    assert write_runtime(tmp_path / "conda", (14, 51)) == runtime_to_copy(str(tmp_path / "conda/python.exe"))
    write_runtime(tmp_path / "Windows/System32", (14, 44))
    assert runtime_to_copy() is None


def test_no_repair_is_advised_for_a_missing_runtime(old_windows, tmp_path):
    def fail(code):
        with naming_missing_runtime(str(tmp_path / "env/Scripts/python.exe")):
            raise MapTriageError(code, path="python.exe", cause="WinError 126")

    with refused("vc_runtime_missing", "msvcp140.dll"):
        fail("engine_broken")
    with refused("missing_file"):
        fail("missing_file")
    write_runtime(tmp_path / "env", (14, 44))
    with refused("engine_broken"):
        fail("engine_broken")


@on_windows
def test_the_version_is_read_from_a_real_dll():
    assert vc_runtime.dll_version(Path(sys.base_prefix, "python3.dll")) == sys.version_info[:2]


@on_windows
def test_a_virtual_environment_finds_its_copy(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    vc_runtime.copy_runtime(Path(sys.base_prefix), tmp_path / "env")
    (tmp_path / "env/vcruntime140_threads.dll").rename(tmp_path / "env/only_here.dll")
    subprocess.run(
        [tmp_path / "env/Scripts/python.exe", "-I", "-c", "import ctypes; ctypes.CDLL('only_here')"], check=True
    )
