"""The benchmarks' own scoring, and the speed benchmark on a machine with few packages."""

import os
import subprocess
import sys

import numpy as np
import pytest
import samples

from benchmarks import scoring

# Packages that a GPU test machine may lack.
ABSENT = ("pydantic", "shapely", "pyproj", "pyogrio", "scipy", "matplotlib", "jinja2", "onnxruntime", "hypothesis")


def test_the_device_tests_and_the_speed_benchmark_need_only_the_networks_libraries(root, tmp_path):
    # Several short processes import torch, and they do so a third faster without the garbage collector.
    quick = "import atexit, gc; gc.disable(); atexit.register(gc.freeze)"
    (tmp_path / "sitecustomize.py").write_text(f"import sys; sys.modules.update(dict.fromkeys({ABSENT})); {quick}")
    bare = {**os.environ, "PYTHONPATH": str(tmp_path), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}

    def run(line):
        return subprocess.check_output([sys.executable, "-m", *line.split()], cwd=root, env=bare, text=True)

    assert "1 passed" in run(
        "pytest tests/devices/test_devices.py::test_a_photo_is_the_same_in_batches_with_flips_and_holes[cpu]"
    )
    rows = [line.split(" | ") for line in run("benchmarks.speed --small --generated --only unet").splitlines()[4:]]
    assert [row[1] for row in rows][:3] == ["The paper's way", "One stock forward", "Ours, fp32"]
    assert all(float(row[2]) > 0 for row in rows)


def test_the_seam_ratio_sees_a_seam():
    classes = samples.scene(200, 200)[1]
    assert scoring.seam_ratio(classes, 96, 32) < 1.5
    classes[:, 96:] = classes[::-1, 96:]
    assert scoring.seam_ratio(classes, 96, 32) > 2


def test_capture_on_a_worked_example():
    pixels, errors = np.array([100, 200, 700]), np.array([10, 60, 30])
    assert scoring.captured(pixels, errors) == pytest.approx((10 + 60 / 2) / 100)
    assert scoring.oracle(pixels, errors) == pytest.approx(0.6)
