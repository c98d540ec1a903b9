"""Time one of the methods that ``make bench`` compares, in a separate process. The last line printed has its times."""

from __future__ import annotations

import argparse
import json
import statistics
import tempfile
import time
import warnings
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from maptriage.engine.models.onnx_session import cpu_session

from . import scenes
from .scenes import LEGEND

PASSES, WINDOW = 20, 512
_REPEATS = 3


class Contest:
    """The methods that ``speed`` compares for one architecture, and the steps that prepare their files.

    ``folder`` holds the photo and the weights. Each public method does its setup, and returns a function that runs the
    timed work and returns its seconds per window. The step ``weights`` has nothing to time.
    """

    def __init__(self, folder: Path, architecture: str, device: str, small: bool) -> None:
        self.folder, self.architecture, self.device, self.small = folder, architecture, device, small
        self.photo, self.side = folder / "photo.tif", WINDOW // 4 if small else WINDOW
        self.window = scenes.real(self.photo)[None, :, : self.side, : self.side] / np.float32(255)

    def weights(self) -> Callable[[], float]:
        """Generate the weights that all methods load, export them to ONNX, and list the methods that can run here."""
        import safetensors.torch
        import torch

        from maptriage.engine.inference.devices import native_bf16

        from . import networks

        network = networks.settle(networks.build(self.architecture, self.small), scenes.real(self.photo))
        safetensors.torch.save_file(network.weights_to_save(), self.folder / "weights.safetensors")
        device = self._device("fp32").name
        in_onnx = self.architecture in ("unet", "deeplabv3plus") and device == "cpu" and bool(find_spec("onnxruntime"))
        if exported := in_onnx and bool(find_spec("onnx")):
            export(network.body, self.window, self.folder / "onnx")
        names = ["paper", "forward", *["onnxruntime"] * exported, "ours_fp32"]
        names += ["ours_bf16"] * native_bf16(device == "cuda") + ["ours_int8"] * (
            in_onnx and self.architecture == "unet"
        )
        setup = {"contenders": names, "threads": torch.get_num_threads(), "card": in_onnx and vars(network.card)}
        (self.folder / "setup.json").write_text(json.dumps(setup, default=vars))
        return float

    def ours_fp32(self) -> Callable[[], float]:
        """Prepare the engine's own inference in fp32, from the photo to its rasters."""
        return self._ours("fp32")

    def ours_bf16(self) -> Callable[[], float]:
        """Prepare the engine's own inference in bf16."""
        return self._ours("bf16")

    def ours_int8(self) -> Callable[[], float]:
        """Prepare the engine's own inference in int8."""
        return self._ours("int8")

    def paper(self) -> Callable[[], float]:
        """Prepare the baseline of 20 whole forward passes. On a CPU it segments only one window of the photo."""
        from .baselines import Stock

        stock, photo = Stock(self._network(), PASSES, self._device("fp32")), self.photo
        stock.forward(self.window).cpu()
        if stock.device.name == "cpu":
            photo = scenes.write(self.folder / "part.tif", scenes.real(photo), (self.side, self.side))
        return lambda: self._end_to_end(stock, photo)

    def forward(self) -> Callable[[], float]:
        """Prepare one unmodified forward pass over one window."""
        from .baselines import Stock

        stock = Stock(self._network(), 0, self._device("fp32"))
        return _repeated(lambda: stock.forward(self.window).cpu())

    def onnxruntime(self) -> Callable[[], float]:
        """Prepare one forward pass of ONNX Runtime on the CPU, with as many threads as torch used."""
        threads = json.loads((self.folder / "setup.json").read_text())["threads"]
        return bare_forward(self.folder / "onnx", self.window, threads)

    def _ours(self, precision: str) -> Callable[[], float]:
        """Load the network as ``Ensemble`` does, in ONNX Runtime where it can run there and else in torch."""
        from maptriage.engine.inference.devices import keep_freed_memory

        fields = json.loads((self.folder / "setup.json").read_text())["card"]
        predictor = self._in_onnx(fields, precision) if fields and precision != "bf16" else self._in_torch(precision)
        keep_freed_memory()
        predictor(self.window)
        repeats = 1 if self.small else _REPEATS
        return lambda: statistics.median(self._end_to_end(predictor, self.photo) for _ in range(repeats))

    def _in_onnx(self, fields: dict[str, Any], precision: str) -> Any:
        import safetensors.numpy

        from maptriage.engine.inference.onnx_predictor import OnnxModels
        from maptriage.engine.models.card import ModelCard
        from maptriage.engine.models.layer_graph import layer_graph
        from maptriage.engine.options import SegmentOptions

        card = ModelCard(**fields, temperature=None)
        graph = layer_graph(card, safetensors.numpy.load_file(self.folder / "weights.safetensors"))
        return OnnxModels([graph], SegmentOptions(precision=precision)).predictor(PASSES, False)

    def _in_torch(self, precision: str) -> Any:
        from maptriage.engine.inference.layer_fusion import fuse_for_inference
        from maptriage.engine.inference.predictor import Predictor

        device = self._device(precision)
        return Predictor(fuse_for_inference(self._network(), device), PASSES, device)

    def _device(self, precision: str) -> Any:
        from maptriage.engine.inference.devices import Device
        from maptriage.engine.options import NetworkOptions

        return Device.choose(NetworkOptions(device=self.device, precision=precision))

    def _network(self) -> Any:
        import safetensors.torch

        from . import networks

        network = networks.build(self.architecture, self.small)
        network.restore(safetensors.torch.load_file(self.folder / "weights.safetensors"))
        return network

    def _end_to_end(self, predictor: Any, path: Path) -> float:
        """Return the seconds per window of the work of ``segment``: scan, read, predict, blend and write rasters."""
        from maptriage.engine.inference.sliding_window import spans, stitch
        from maptriage.engine.inference.write_rasters import OutputRasters
        from maptriage.engine.legend import Legend
        from maptriage.engine.options import SegmentOptions
        from maptriage.engine.progress import Progress
        from maptriage.engine.rasters.grid import Grid
        from maptriage.engine.rasters.photo import Photo
        from maptriage.engine.rasters.reading import gdal_settings, open_raster

        options = SegmentOptions(window=self.side, overlap=max(self.side // 8, 32))
        progress, start = Progress.of(None), time.perf_counter()
        with tempfile.TemporaryDirectory() as out, gdal_settings(), open_raster(path) as dataset:
            photo = Photo.of(dataset, [1, 2, 3])
            photo.compute_stats(progress)
            targets = {kind: Path(out, f"{kind}.tif") for kind in ("classes", "runner_up", "uncertainty")}
            tags: dict[str, dict[str, str]] = {kind: {} for kind in targets}
            outputs = OutputRasters(path, Grid.of(dataset), targets, tags, Legend.from_json(LEGEND, path), 1.0, options)
            outputs.write(stitch(photo, predictor, options, progress), progress)
            rows, cols = (spans(length, options.window, options.overlap) for length in photo.shape)
            return (time.perf_counter() - start) / (len(rows) * len(cols))


def export(body: Any, window: np.ndarray, path: Path) -> None:
    """Export a network to ONNX with torch's own exporter, as one would for the Deepness plugin."""
    import torch

    with warnings.catch_warnings(action="ignore"):  # The newer exporter needs a further package.
        torch.onnx.export(body, (torch.from_numpy(window),), path, dynamo=False)


def bare_forward(path: Path, window: np.ndarray, threads: int) -> Callable[[], float]:
    """Prepare one forward pass of an exported network in ONNX Runtime, and return a function that times it."""
    session = cpu_session(path.read_bytes(), threads, spinning=True)
    return _repeated(lambda: session.run(None, {session.get_inputs()[0].name: window}))


def _repeated(work: Callable[[], object]) -> Callable[[], float]:
    """Run ``work`` once to warm up, and return a function that gives the median time of several more runs."""

    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    once()
    return lambda: statistics.median(once() for _ in range(_REPEATS))


if __name__ == "__main__":
    began = time.perf_counter()
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("contender", "folder", "architecture", "device"):
        parser.add_argument(name)
    parser.add_argument("--small", action="store_true")
    arguments = parser.parse_args()
    timed = getattr(
        Contest(Path(arguments.folder), arguments.architecture, arguments.device, arguments.small), arguments.contender
    )()
    print(json.dumps({"start_up": time.perf_counter() - began, "seconds": timed()}))
