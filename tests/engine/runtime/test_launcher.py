import json
import os
import signal
import subprocess
import sys
import time
import venv

import pytest
import rasterio
import samples
from platforms import WINDOWS, not_on_windows, python_program
from samples import Recorder, listing, refused, write

from maptriage.engine import Cancelled
from maptriage.engine.runtime import launcher
from maptriage.engine.runtime.launcher import launch, stop_idle_engine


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


@not_on_windows("a shell script stands in for a Python that prints before it starts")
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
    venv.create(tmp_path / "bare", symlinks=not WINDOWS)
    bare = tmp_path / "bare" / ("Scripts/python.exe" if WINDOWS else "bin/python")
    crashing = python_program(tmp_path, "print('out of luck', file=sys.stderr); sys.exit(9)")
    for python, code, mentioning in (
        (str(tmp_path / "nowhere"), "engine_start", "nowhere"),
        (str(bare), "engine_incomplete", "lacks the package numpy"),
        (str(crashing), "engine_died", "out of luck"),
    ):
        with refused(code, mentioning):
            launch(python, "queue", {}, Recorder())


def test_cancelling_leaves_nothing(large, small, tmp_path):
    with pytest.raises(Cancelled):
        launch(sys.executable, "segment", request(large, tmp_path, small), Recorder(cancel_at=0.021))
    assert listing(tmp_path) == ["large.tif"]


@not_on_windows("a shell script stands in for the hanging Python")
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


def is_alive(process_id):
    try:
        os.kill(process_id, 0)
    except ProcessLookupError:
        return False
    return True


@pytest.mark.skipif(os.name == "nt", reason="A shell script records the process ids.")
def test_jobs_share_a_process_until_it_fails_dies_is_cancelled_or_idles(photo, tmp_path, monkeypatch):
    python = script(tmp_path / "python", f'echo $$ >> "{tmp_path}/ids"; exec "{sys.executable}" "$@"')

    def started_after(name, image=photo, feedback=None):
        """Map a photo with the starter model, and return the ids of all processes so far."""
        result = launch(python, "segment", request(image, tmp_path / name, {"passes": 2}), feedback or Recorder())
        assert samples.read(result["classes"]).shape[1:] == samples.read(image).shape[1:]
        return [int(line) for line in (tmp_path / "ids").read_text().split()]

    (first,) = started_after("a")
    other = write(tmp_path / "other.tif", samples.scene(40, 50)[0])
    assert started_after("b", other) == [first]
    with pytest.raises(Cancelled):
        started_after("c", feedback=Recorder(cancel_at=0))
    assert not is_alive(first)

    second = started_after("d")[-1]
    with refused("missing_file"):
        started_after("e", tmp_path / "gone.tif")
    assert not is_alive(second)

    third = started_after("f")[-1]
    os.kill(third, signal.SIGKILL)
    os.waitpid(third, 0)
    fourth = started_after("g")[-1]
    monkeypatch.setenv("A_SETTING", "changed")
    monkeypatch.setattr(launcher, "IDLE_SECONDS", 0.01)
    ids = started_after("h")
    assert (ids[:4], len(set(ids)), is_alive(fourth)) == ([first, second, third, fourth], 5, False)
    deadline = time.monotonic() + 60
    while is_alive(ids[-1]) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not is_alive(ids[-1])


@pytest.fixture(autouse=True)
def no_process_left():
    yield
    stop_idle_engine()
