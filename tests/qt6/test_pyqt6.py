"""QGIS 4 has Qt 6, and no build of it is at hand. So the widgets run under PyQt6, with the rest of QGIS stubbed."""

import ctypes.util
import os
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.mark.skipif(not ctypes.util.find_library("EGL"), reason="PyQt6 needs libEGL, which make test installs")
def test_the_widgets_work_under_pyqt6(tmp_path):
    """In a process of its own, so that no other test finds the stubs or a Qt application."""
    variables = {"PYTHONPATH": str(HERE / "stubs"), "QT_QPA_PLATFORM": "offscreen"}
    command = [sys.executable, "-m", "pytest", "-q", "--basetemp", tmp_path / "inner", HERE / "widgets.py"]
    result = subprocess.run(command, env={**os.environ, **variables}, capture_output=True, text=True, timeout=900)
    assert result.returncode == 0, result.stdout[-6000:] + result.stderr[-2000:]
