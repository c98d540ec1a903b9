"""ONNX models, run on the CPU by ONNX Runtime. They cannot be split at their last layer, so have no MC passes."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ..errors import MapTriageError
from .card import ModelCard
from .network import Features, Network
from .onnx_file import metadata, self_contained, stated_threshold
from .onnx_session import cpu_session

_INPUT_TYPES = {"tensor(float)": np.float32, "tensor(float16)": np.float16, "tensor(double)": np.float64}
_TRIAL_SIDE = 256
_LARGEST_BATCH = 64
_TINY = 1e-12
_DEEPNESS_SCALE = 255.0
_LEAD = 0.01
"""By how much the first class's logit leads where no class reaches the threshold. The pixel stays uncertain."""


class Graph:
    """An ONNX Runtime session for a model that maps images to one score per class and pixel.

    No library of custom operators is ever loaded. ``side`` is the fixed input size in pixels, or None if it is free.
    An output that is smaller than the input scores its centre, and ``margin`` is the width that it leaves on each side.
    """

    def __init__(self, content: bytes, path: Path) -> None:
        self.path = path
        self.content = self_contained(content, path.parent)
        with self._running():
            self._session = cpu_session(self.content, torch.get_num_threads())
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
        self.margin = 0

    def __call__(self, pixels: Tensor) -> Tensor:
        """Return the scores of any number of normalised images, whatever batch size the model was exported with.

        The scores have the size of the images, but mean nothing within ``margin`` of the edge.
        """
        images, margin = pixels.cpu(), self.margin
        scores = self._tiled(images, self.side) if margin and self.side else self._batched(images)
        with self._running():
            if tuple(size + 2 * margin for size in scores.shape[2:]) != images.shape[2:]:
                raise ValueError(f"it gives {list(scores.shape)} for an input of {list(images.shape)}")
        return (nn.functional.pad(scores, [margin] * 4, "replicate") if margin else scores).to(pixels.device)

    def trial(self, side: int | None) -> Tensor:
        """Return the scores of a test image that is half noise, a quarter black and a quarter white.

        This also measures ``margin``.
        """
        side = side or _TRIAL_SIDE
        image = torch.rand(1, self.bands, side, side, generator=torch.Generator().manual_seed(0))
        image[..., : side // 4], image[..., -side // 4 :] = 0, 1
        scores = self._batched(image)
        height, width = scores.shape[2:]
        with self._running():
            if height != width or not 0 < width <= side or (side - width) % 2 or self._is_reduced(image, scores):
                raise ValueError(f"it gives {height} × {width} scores for {side} × {side} pixels")
        self.margin = (side - width) // 2
        return scores

    def _is_reduced(self, image: Tensor, scores: Tensor) -> bool:
        """Return whether smaller ``scores`` cover the whole image at a coarser resolution, and not its centre.

        A patch of the image is changed, to see at which of the two possible places the scores change more.
        """
        side, width = image.shape[-1], scores.shape[-1]
        if width == side or side % width:
            return False
        start, size, factor = (side - width) // 2, math.ceil(width / 4), side // width
        patch, reduced = slice(start, start + size), slice(start // factor, math.ceil((start + size) / factor))
        changed = image.clone()
        changed[..., patch, patch] = 1 - changed[..., patch, patch].round()
        change = (self._batched(changed) - scores).abs()
        return bool(change[..., reduced, reduced].mean() > change[..., :size, :size].mean())

    def _tiled(self, images: Tensor, side: int) -> Tensor:
        """Return the scores inside the margin of images that may be larger than the model's fixed ``side``."""
        step, scores = side - 2 * self.margin, None
        height, width = images.shape[2:]
        for top, left in product(*([*range(0, size - side, step), size - side] for size in (height, width))):
            tile = self._batched(images[..., top : top + side, left : left + side])
            if scores is None:
                scores = tile.new_empty(*tile.shape[:2], height - 2 * self.margin, width - 2 * self.margin)
            scores[..., top : top + step, left : left + step] = tile
        return torch.as_tensor(scores)

    def _batched(self, images: Tensor) -> Tensor:
        return torch.cat([self._run(batch.numpy()) for batch in torch.split(images, self._batch)])

    def _run(self, batch: np.ndarray) -> Tensor:
        filled = np.resize(batch, (self._batch, *batch.shape[1:])).astype(_INPUT_TYPES[self._input.type])
        with self._running():
            output = np.asarray(self._session.run(None, {self._input.name: filled})[0])
            if output.ndim == 3:
                output = output[:, None]
            if output.ndim != 4 or output.dtype.kind != "f":
                raise ValueError(f"it gives {output.dtype} of {list(output.shape)}, not a score per class and pixel")
            if not np.isfinite(output).all():
                raise ValueError("some of its outputs are not finite")
        return torch.from_numpy(output[: len(batch)]).float()

    @contextmanager
    def _running(self) -> Iterator[None]:
        """Turn an error inside the block into a ``MapTriageError`` that names the model's file."""
        try:
            yield
        except ImportError:
            raise
        except Exception as error:  # Each of ONNX Runtime's errors derives directly from Exception.
            cause = re.sub(r"^\[ONNXRuntimeError\] : \d+ : \w+ : ", "", " ".join(str(error).split()))[:200]
            raise MapTriageError("onnx_failed", path=self.path, cause=cause) from error


class OnnxNetwork(Network):
    """An ONNX model as a ``Network``, whose trunk is the whole model and whose head does nothing.

    The card's ``config["output"]`` says whether the model gives ``probabilities`` or ``logits``. Deepness's scale and
    threshold are read from the file's own metadata, so they hold for every card.
    """

    has_passes = False

    def __init__(self, card: ModelCard, graph: Graph) -> None:
        super().__init__(card)
        self.graph = graph
        classes = max(2, graph.trial(card.window).shape[1]) if graph.side in (None, card.window) else 0
        if (graph.bands, classes) != (len(card.bands), len(card.legend)):
            raise ValueError("its bands, classes or window are others")
        values, self._gives_logits = metadata(graph.content), card.config.get("output") == "logits"
        self.margin = graph.margin
        self.fixed_scale = _DEEPNESS_SCALE if "model_type" in values else None
        threshold = stated_threshold(values)
        # The likelier of two probabilities reaches one half anyway.
        self.threshold = None if threshold == 0.5 and classes == 2 and not self._gives_logits else threshold

    def build(self) -> nn.Module:
        return nn.Identity()

    def trunk(self, pixels: Tensor) -> Features:
        """Return log-probabilities. A model with one output channel scores the second of two classes.

        The threshold is built into them, so that the likeliest class is Deepness's class in every job. With one
        channel, the odds are scaled to be even at the threshold. With several, the first class wins where none reaches
        it.
        """
        scores = self.graph(self.normalise(pixels.float()))
        one_channel = scores.shape[1] == 1
        if self._gives_logits:
            logits = torch.cat([torch.zeros_like(scores), scores], dim=1) if one_channel else scores
        else:
            logits = (torch.cat([1 - scores, scores], dim=1) if one_channel else scores).clamp(min=_TINY).log()
        if (threshold := self.threshold) and one_channel:
            logits[:, 1] -= threshold if self._gives_logits else math.log(threshold / (1 - threshold))
        elif threshold:
            undecided = (scores.amax(dim=1) < threshold) & (logits.argmax(dim=1) > 0)
            logits[:, 0] = torch.where(undecided, logits.amax(dim=1) + _LEAD, logits[:, 0])
        return (logits.log_softmax(dim=1),)

    def head(self, *features: Tensor) -> Tensor:
        return features[0]
