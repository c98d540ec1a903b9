"""``make benchmark-release``: ``segment`` with the starter, beside release 0.2.0 and a bare ONNX Runtime forward.

Each time is that of the whole command, with its start-up, 20 passes, all measures and the writing of the rasters.
"""

from __future__ import annotations

import argparse
import io
import statistics
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from maptriage.engine.inference.devices import cpu_threads
from maptriage.engine.inference.sliding_window import spans
from maptriage.engine.models.save_load import load_model
from maptriage.engine.options import SegmentOptions

from . import contenders, scenes
from .markdown import table
from .processes import Run, run

RELEASE = "50a85f9"
"""The commit of release 0.2.0."""
_ROOT = Path(__file__).parents[1]
_COMMAND = """
import importlib.util, sys
spec = importlib.util.spec_from_file_location("maptriage", sys.argv.pop(1) + "/__init__.py")
sys.modules["maptriage"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["maptriage"])
from maptriage.engine.cli import main
sys.exit(main())
"""


def _segment(root: Path, photo: Path, precision: str) -> Run:
    """Run ``maptriage segment`` from the source in ``root``."""
    with tempfile.TemporaryDirectory() as out:
        options = "--out", out, "--precision", precision, "--device", "cpu", "--json"
        return run(sys.executable, "-I", "-c", _COMMAND, root, "segment", photo, *options)


def report(folder: Path, side: int, repeats: int) -> Iterator[str]:
    """Time each way on one window and on a photo of ``side`` pixels a side, and yield a Markdown table."""
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=_ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(released := folder / "release", filter="data")
    window = SegmentOptions.window
    photos = [scenes.write(folder / f"{length}.tif", scenes.real(), (length, length)) for length in (window, side)]
    pixels = scenes.real(photos[0])[None] / np.float32(255)
    contenders.export(load_model(None).network.body, pixels, folder / "onnx")
    forward, forwards = contenders.bare_forward(folder / "onnx", pixels, cpu_threads()), []
    ways = {
        **{"0.2.0, default": (released, "auto"), "0.2.0, fp32": (released, "fp32")},
        **{"Default, which is fp32": (_ROOT, "auto"), "int8": (_ROOT, "int8")},
    }
    for root in (released, _ROOT):  # Python compiles the source once.
        _segment(root, photos[0], "auto")
    runs: dict[str, list[list[Run]]] = {name: [] for name in ways}
    for _ in range(repeats):
        for name, (root, precision) in ways.items():
            runs[name].append([_segment(root, photo, precision) for photo in photos])
            forwards.append(forward())
    windows, bare = len(spans(side, window, SegmentOptions.overlap)) ** 2, statistics.median(forwards)
    yield f"The median of {repeats} runs. The photo has {windows} windows. A bare forward takes {bare:.3f} s.\n"
    seconds = {name: np.median([[x.seconds for x in pair] for pair in pairs], axis=0) for name, pairs in runs.items()}
    rows = []
    for name, (one, whole) in seconds.items():
        each = (whole - one) / (windows - 1)
        gains = (f"{seconds[other][1] / whole:.2f}" for other in list(ways)[:2])
        peak = max(pair[1].gigabytes for pair in runs[name])
        rows.append([name, f"{one:.1f}", f"{whole:.1f}", *gains, f"{each:.3f}", f"{each / bare:.2f}", f"{peak:.2f}"])
    header = "Way", "One window, s", f"{side**2 / 1e6:.2g} Mpx, s", "× 0.2.0", "× 0.2.0 in fp32", "s per further window"
    yield from table([*header, "Bare forwards", "Peak GB"], *rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=3000, help="of the large photo, in pixels")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    scenes.require_data(parser)
    with tempfile.TemporaryDirectory() as scratch:
        print("\n".join(report(Path(scratch), arguments.side, arguments.repeats)))
