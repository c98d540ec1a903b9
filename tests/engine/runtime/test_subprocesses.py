import os
import subprocess
import sys

import pytest

from maptriage.engine.runtime import subprocesses


@pytest.mark.parametrize(
    ("prefix", "program", "python"),
    [
        ("apps/Python312", "bin/qgis-bin.exe", "apps/Python312/python.exe"),
        ("Contents/MacOS", "Contents/MacOS/QGIS", "Contents/MacOS/bin/python3"),
        ("Contents/Frameworks", "Contents/MacOS/QGIS", "Contents/MacOS/python"),
    ],
)
def test_qgis_is_never_taken_for_its_python(prefix, program, python, tmp_path, monkeypatch):
    for name in (program, python):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    monkeypatch.setattr(sys, "prefix", str(tmp_path / prefix))
    monkeypatch.setattr(sys, "executable", str(tmp_path / program))
    monkeypatch.setenv("PATH", str(tmp_path / "nowhere"))
    assert {command[0] for command, _ in subprocesses.pip_commands()} == {str(tmp_path / python)}


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a shell and a named pipe")
def test_a_tool_ends_when_qgis_dies(tmp_path):
    """The tool holds a pipe open, so reading that ends only when it does."""
    os.mkfifo(tmp_path / "pipe")
    script = (
        "import os; from maptriage.engine import Feedback; from maptriage.engine.runtime.subprocesses import run_tool;"
        "run_tool(['sh', '-c', 'exec >pipe; sleep 100; echo lived on'], os.environ, '.', print, Feedback())"
    )
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path) as qgis, (tmp_path / "pipe").open() as pipe:
        qgis.kill()
        assert pipe.read() == ""
