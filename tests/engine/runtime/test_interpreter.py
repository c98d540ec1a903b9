import os
from pathlib import Path

from samples import refused

from maptriage.engine.runtime import interpreter
from maptriage.engine.runtime.interpreter import child_environment, find_python


def test_on_windows_qgis_folders_are_removed_from_the_path():
    parent = {"OSGEO4W_ROOT": r"C:\PROGRA~1\QGIS", "PATH": r"c:\progra~1\qgis\bin;C:\WINDOWS\system32"}
    assert child_environment(parent)["PATH"] == r"C:\WINDOWS\system32"


def test_only_qgis_folders_are_removed_from_the_library_path(tmp_path):
    (tmp_path / "libqgis_core.so.3").touch()
    parent = {"LD_LIBRARY_PATH": f"{tmp_path}{os.pathsep}/opt/cuda/lib", "PROJ_LIB": "x", "HOME": "h"}
    assert child_environment(parent) == {"LD_LIBRARY_PATH": "/opt/cuda/lib", "HOME": "h"}


def test_the_variable_comes_before_the_setting(tmp_path, monkeypatch):
    monkeypatch.setenv("MAPTRIAGE_PYTHON", "/from/variable")
    assert find_python("/from/setting") == str(Path("/from/variable"))
    monkeypatch.delenv("MAPTRIAGE_PYTHON")
    assert find_python(' "/from/setting" ') == str(Path("/from/setting"))
    (python := tmp_path / ".venv/bin/python").parent.mkdir(parents=True)
    python.touch()
    monkeypatch.setattr(interpreter, "_OWN_ENVIRONMENT", tmp_path / ".venv")
    assert find_python(str(tmp_path / ".venv")) == find_python() == str(python)
    monkeypatch.setattr(interpreter, "_OWN_ENVIRONMENT", tmp_path)
    with refused("no_engine"):
        find_python()
