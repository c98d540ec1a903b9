"""One contender of ``make bench``, in a process of its own. The last line that it prints has its times."""

from __future__ import annotations

import argparse
import json
import statistics
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from . import scenes

PASSES, WINDOW = 20, 512
_FORWARDS = 5


class Contest:
    """``folder`` holds the photo and the weights. Each method gets ready, and gives the work that is to be timed."""

    def __init__(self, folder: Path, architecture: str, device: str, small: bool) -> None:
        self.folder, self.architecture, self.device, self.small = folder, architecture, device, small
        self.photo, self.side = folder / "photo.tif", WINDOW // 4 if small else WINDOW
        self.window = scenes.real(self.photo)[None, :, : self.side, : self.side] / np.float32(255)

    def weights(self) -> Callable[[], float]:
        import safetensors.torch

        from . import networks

        network = networks.settle(networks.build(self.architecture, self.small), scenes.real(self.photo))
        safetensors.torch.save_file(network.state_dict(), self.folder / "weights.safetensors")
        return float

    def export(self) -> Callable[[], float]:
        import torch

        network, window = self._network().body, torch.from_numpy(self.window)
        with warnings.catch_warnings(action="ignore"):  # The newer exporter needs a further package.
            torch.onnx.export(network, (window,), self.folder / "onnx", dynamo=False)
        return float

    def ours(self, precision: str = "auto") -> Callable[[], float]:
        from maptriage.engine.inference.devices import keep_freed_memory
        from maptriage.engine.inference.layer_fusion import fuse_for_inference
        from maptriage.engine.inference.predictor import Predictor

        device = self._device(precision)
        keep_freed_memory()
        predictor = Predictor(fuse_for_inference(self._network(), device), PASSES, device)
        predictor(self.window)
        return lambda: self._end_to_end(predictor, self.photo)

    def ours_fp32(self) -> Callable[[], float]:
        return self.ours("fp32")

    def paper(self) -> Callable[[], float]:
        """On a CPU it maps two windows of the photo."""
        from .baselines import Stock

        stock, photo = Stock(self._network(), PASSES, self._device("fp32")), self.photo
        stock.forward(self.window).cpu()
        if stock.device.name == "cpu":
            photo = scenes.write(self.folder / "part.tif", scenes.real(photo), (self.side, self.side * 15 // 8))
        return lambda: self._end_to_end(stock, photo)

    def forward(self) -> Callable[[], float]:
        from .baselines import Stock

        stock = Stock(self._network(), 0, self._device("fp32"))
        return _repeated(lambda: stock.forward(self.window).cpu())

    def onnxruntime(self) -> Callable[[], float]:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = int((self.folder / "threads").read_text())
        session = onnxruntime.InferenceSession(self.folder / "onnx", options, ["CPUExecutionProvider"])
        return _repeated(lambda: session.run(None, {session.get_inputs()[0].name: self.window}))

    def _device(self, precision: str) -> Any:
        import torch

        from maptriage.engine.inference.devices import Device
        from maptriage.engine.options import NetworkOptions

        device = Device.choose(NetworkOptions(device=self.device, precision=precision))
        (self.folder / "threads").write_text(str(torch.get_num_threads()))
        print(torch.cuda.get_device_name() if device.name == "cuda" else "CPU", device.precision, sep=", ")
        return device

    def _network(self) -> Any:
        import safetensors.torch

        from . import networks

        network = networks.build(self.architecture, self.small)
        network.load_state_dict(safetensors.torch.load_file(self.folder / "weights.safetensors"))
        return network

    def _end_to_end(self, predictor: Any, path: Path) -> float:
        """Seconds per window of what ``segment`` does: survey, read, predict, blend, and write three rasters."""
        from maptriage.engine.inference.sliding_window import spans, stitch
        from maptriage.engine.inference.write_rasters import OutputRasters
        from maptriage.engine.legend import Legend
        from maptriage.engine.options import SegmentOptions
        from maptriage.engine.progress import Progress
        from maptriage.engine.rasters.grid import Grid
        from maptriage.engine.rasters.photo import Photo
        from maptriage.engine.rasters.reading import gdal_settings, open_raster

        from .networks import LEGEND

        options = SegmentOptions(window=self.side, overlap=max(self.side // 8, 32))
        progress, start = Progress.of(None), time.perf_counter()
        with tempfile.TemporaryDirectory() as out, gdal_settings(), open_raster(path) as dataset:
            photo = Photo.of(dataset, [1, 2, 3])
            photo.survey(progress)
            targets = {kind: Path(out, f"{kind}.tif") for kind in ("classes", "runner_up", "uncertainty")}
            tags: dict[str, dict[str, str]] = {kind: {} for kind in targets}
            recording = OutputRasters(
                path, Grid.of(dataset), targets, tags, Legend.from_json(LEGEND, path), 1.0, options
            )
            recording.write(stitch(photo, predictor, options, progress), progress)
            rows, cols = (spans(length, options.window, options.overlap) for length in photo.shape)
            return (time.perf_counter() - start) / (len(rows) * len(cols))


def _repeated(work: Callable[[], object]) -> Callable[[], float]:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    once()
    return lambda: statistics.median(once() for _ in range(_FORWARDS))


if __name__ == "__main__":
    began = time.perf_counter()
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("contender", "folder", "architecture", "device"):
        parser.add_argument(name)
    parser.add_argument("--small", action="store_true")
    given = parser.parse_args()
    timed = getattr(Contest(Path(given.folder), given.architecture, given.device, given.small), given.contender)()
    print(json.dumps({"start_up": time.perf_counter() - began, "seconds": timed()}))
