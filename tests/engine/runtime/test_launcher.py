import json
import os
import subprocess
import sys
import venv

import pytest
import rasterio
import samples
from samples import Recorder, listing, refused, write

from maptriage.engine import Cancelled
from maptriage.engine.runtime.launcher import launch


def request(photo, folder, small):
    targets = {kind: folder / f"{kind}.tif" for kind in ("classes", "runner_up", "uncertainty")}
    return {"image": photo, "targets": targets, **small}


@pytest.fixture
def large(tmp_path):
    return write(tmp_path / "large.tif", samples.scene()[0].repeat(20, 1).repeat(20, 2))


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return str(path)


def test_a_job_runs_in_a_clean_environment(photo, small, tmp_path, monkeypatch):
    (tmp_path / "numpy.py").write_text("raise ImportError('from QGIS')")
    for name in ("PYTHONPATH", "PYTHONHOME", "PROJ_DATA", "GDAL_DATA"):
        monkeypatch.setenv(name, str(tmp_path))
    talkative = script(tmp_path / "python", f'echo Activating; echo 1; exec "{sys.executable}" "$@"')
    feedback = Recorder()
    result = launch(talkative, "segment", request(photo, tmp_path, small), feedback)
    monkeypatch.undo()
    with rasterio.open(result["classes"]) as dataset:
        assert dataset.crs.to_epsg() == 2154
    assert feedback.fractions[-1] == 1


def test_errors_keep_their_code(tmp_path):
    with refused("missing_file", "gone.tif"):
        launch(sys.executable, "queue", {"classes": tmp_path / "gone.tif", "out": tmp_path / "q.gpkg"}, Recorder())


def test_a_python_that_cannot_run_the_engine_says_why(tmp_path):
    venv.create(tmp_path / "bare", symlinks=True)
    for python, code, mentioning in (
        (str(tmp_path / "nowhere"), "engine_start", "nowhere"),
        (str(tmp_path / "bare/bin/python"), "engine_incomplete", "lacks the package numpy"),
        (script(tmp_path / "crash", "echo out of luck >&2; exit 9"), "engine_died", "out of luck"),
    ):
        with refused(code, mentioning):
            launch(python, "queue", {}, Recorder())


def test_cancelling_leaves_nothing(large, small, tmp_path):
    with pytest.raises(Cancelled):
        launch(sys.executable, "segment", request(large, tmp_path, small), Recorder(cancel_at=0.021))
    assert listing(tmp_path) == ["large.tif"]


def test_a_child_that_hangs_is_killed(tmp_path):
    progress = json.dumps({"event": "progress", "fraction": 1, "message": ""})
    hanging = script(tmp_path / "hang", f"echo $$ > '{tmp_path}/pid'; echo '{progress}'; exec sleep 600")
    with pytest.raises(Cancelled):
        launch(hanging, "queue", {}, Recorder(cancel_at=1))
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


def test_the_child_ends_when_its_parent_is_gone(large, small, root, tmp_path):
    command = [sys.executable, "-I", root / "engine/runtime/child.py"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as child:
        print(
            json.dumps({"job": "segment", "arguments": request(large, tmp_path, small)}, default=str), file=child.stdin
        )
        next(line for line in child.stdout if "Segmenting" in line)
    # Leaving the block closed both pipes, as the parent's death does.
    assert (child.returncode, listing(tmp_path)) == (130, ["large.tif"])
