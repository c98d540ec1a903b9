"""``make bench``: time the engine's 20 MC passes against 20 whole forward passes and against a single one.

It covers the paper's four networks, and needs only torch, the model libraries and rasterio. Without ONNX Runtime,
everything runs in torch. Without the real data, it generates a photo.
"""

from __future__ import annotations

import argparse
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from maptriage.engine.options import ARCHITECTURES, SegmentOptions

from . import scenes
from .markdown import table
from .processes import run

CONTENDERS = {
    "paper": "The paper's way",
    "forward": "One stock forward",
    "onnxruntime": "One ONNX Runtime forward on the CPU",
    "ours_fp32": "Ours, fp32",
    "ours_bf16": "Ours, bf16",
    "ours_int8": "Ours, int8",
}
COLUMNS = ("Network", "Way", "s per window", "Mpx/s", "× the paper's way", "Stock forwards", "Peak GB", "Start-up, s")
_STRIDE = SegmentOptions.window - SegmentOptions.overlap


def measure(folder: Path, architecture: str, device: str, small: bool) -> Iterator[list[str]]:
    """Time each method on the photo in ``folder``, and yield a row of the table for each."""

    def run_step(name: str) -> tuple[dict[str, float], float]:
        done = run(
            sys.executable, "-m", "benchmarks.contenders", name, folder, architecture, device, *["--small"] * small
        )
        return json.loads(done.lines[-1]), done.gigabytes

    run_step("weights")
    found = {name: run_step(name) for name in json.loads((folder / "setup.json").read_text())["contenders"]}
    paper, forward = (found[name][0]["seconds"] for name in ("paper", "forward"))
    for name, (times, gigabytes) in found.items():
        seconds = times["seconds"]
        rates = (
            f"{seconds:.3g}",
            f"{_STRIDE**2 / 1e6 / seconds:.3g}",
            f"{paper / seconds:.1f}",
            f"{seconds / forward:.2f}",
        )
        yield [architecture, CONTENDERS[name], *rates, f"{gigabytes:.2f}", f"{times['start_up']:.1f}"]


def main() -> None:
    """Print the table for the architectures that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=ARCHITECTURES, default=ARCHITECTURES)
    parser.add_argument("--device", choices=("auto", "cpu", "cuda"), default="auto")
    parser.add_argument("--windows", type=int, default=3, help="along each side of the photo; a GPU needs 10 or more")
    parser.add_argument("--generated", action="store_true", help="generate the photo even if the real data is there")
    parser.add_argument("--small", action="store_true", help="only try the benchmark, with small networks and windows")
    arguments = parser.parse_args()
    real = scenes.DENSE.exists() and not arguments.generated
    side = 128 if arguments.small else arguments.windows * _STRIDE + SegmentOptions.overlap
    with tempfile.TemporaryDirectory() as folder:
        scenes.write(Path(folder, "photo.tif"), scenes.real() if real else scenes.generated(), (side, side))
        print(f"{side} pixels a side of {scenes.DENSE.name if real else 'generated ground'}.", end=" ")
        print("On a CPU, the paper's way is timed on one window.\n")
        print(*list(table(COLUMNS))[:2], sep="\n")
        for architecture in arguments.only:
            for row in measure(Path(folder), architecture, arguments.device, arguments.small):
                print(next(table(row)), flush=True)


if __name__ == "__main__":
    main()
