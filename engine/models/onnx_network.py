"""ONNX models, run on the CPU by ONNX Runtime. They cannot be split at their last layer, so have no MC passes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ..errors import MapTriageError
from .card import ModelCard
from .network import Features, Network
from .onnx_file import self_contained

_INPUT_TYPES = {"tensor(float)": np.float32, "tensor(float16)": np.float16, "tensor(double)": np.float64}
_TRIAL_SIDE = 256
_LARGEST_BATCH = 64
_TINY = 1e-12


class Graph:
    """An ONNX Runtime session for a model that maps images to one score per class and pixel.

    No library of custom operators is ever loaded. ``side`` is the fixed input size in pixels, or None if it is free.
    """

    def __init__(self, content: bytes, path: Path) -> None:
        import onnxruntime

        self.path = path
        self.content = self_contained(content, path.parent)
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.intra_op_num_threads = torch.get_num_threads()
        options.add_session_config_entry("session.load_model_format", "ONNX")
        # Its threads would keep spinning while torch computes the measures.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        with self._running():
            self._session = onnxruntime.InferenceSession(
                self.content, options, ["CPUExecutionProvider"], enable_fallback=False
            )
        inputs, outputs = self._session.get_inputs(), self._session.get_outputs()
        if len(inputs) != 1 or len(outputs) != 1:
            raise ValueError(f"it has {len(inputs)} inputs and {len(outputs)} outputs, and needs one of each")
        (self._input,) = inputs
        sizes = [size if isinstance(size, int) and size > 0 else 0 for size in self._input.shape]
        if len(sizes) != 4 or not sizes[1] or sizes[2] != sizes[3] or self._input.type not in _INPUT_TYPES:
            raise ValueError(f"its input is a {self._input.type} of {self._input.shape}, not square NCHW floats")
        self._batch, self.bands, self.side = sizes[0] or 1, sizes[1], sizes[2] or None
        if self._batch > _LARGEST_BATCH:
            raise ValueError(f"its batch size is above {_LARGEST_BATCH}")

    def __call__(self, pixels: Tensor) -> Tensor:
        """Return the scores of any number of normalised images, whatever batch size the model was exported with."""
        batches = torch.split(pixels.cpu(), self._batch)
        return torch.cat([self._run(batch.numpy()) for batch in batches]).to(pixels.device)

    def trial(self, side: int | None) -> Tensor:
        """Return the scores of a test image that is half noise, a quarter black and a quarter white."""
        side = side or _TRIAL_SIDE
        image = torch.rand(1, self.bands, side, side, generator=torch.Generator().manual_seed(0))
        image[..., : side // 4], image[..., -side // 4 :] = 0, 1
        return self(image)

    def _run(self, batch: np.ndarray) -> Tensor:
        filled = np.resize(batch, (self._batch, *batch.shape[1:])).astype(_INPUT_TYPES[self._input.type])
        with self._running():
            output = np.asarray(self._session.run(None, {self._input.name: filled})[0])
            if output.ndim == 3:
                output = output[:, None]
            if output.ndim != 4 or output.shape[2:] != batch.shape[2:] or output.dtype.kind != "f":
                raise ValueError(f"it gives {output.dtype} of {list(output.shape)}, not a score per class and pixel")
            if not np.isfinite(output).all():
                raise ValueError("some of its outputs are not finite")
        return torch.from_numpy(output[: len(batch)]).float()

    @contextmanager
    def _running(self) -> Iterator[None]:
        """Turn an error inside the block into a ``MapTriageError`` that names the model's file."""
        try:
            yield
        except Exception as error:  # Each of ONNX Runtime's errors derives directly from Exception.
            cause = re.sub(r"^\[ONNXRuntimeError\] : \d+ : \w+ : ", "", " ".join(str(error).split()))[:200]
            raise MapTriageError("onnx_failed", path=self.path, cause=cause) from error


class OnnxNetwork(Network):
    """An ONNX model as a ``Network``, whose trunk is the whole model and whose head does nothing.

    The card's ``config["output"]`` says whether the model gives ``probabilities`` or ``logits``.
    """

    has_passes = False

    def __init__(self, card: ModelCard, graph: Graph) -> None:
        super().__init__(card)
        self.graph = graph
        classes = max(2, graph.trial(card.window).shape[1]) if graph.side in (None, card.window) else 0
        if (graph.bands, classes) != (len(card.bands), len(card.legend)):
            raise ValueError("its bands, classes or window are others")

    def build(self) -> nn.Module:
        return nn.Identity()

    def trunk(self, pixels: Tensor) -> Features:
        """Return log-probabilities. A model with one output channel scores the second of two classes."""
        scores = self.graph(self.normalise(pixels.float()))
        one_channel = scores.shape[1] == 1
        if self.card.config.get("output") == "logits":
            logits = torch.cat([torch.zeros_like(scores), scores], dim=1) if one_channel else scores
        else:
            logits = (torch.cat([1 - scores, scores], dim=1) if one_channel else scores).clamp(min=_TINY).log()
        return (logits.log_softmax(dim=1),)

    def head(self, *features: Tensor) -> Tensor:
        return features[0]
