"""Predicting a batch of windows in torch, with MC dropout, test-time flips and ensembles.

The trunk of each network runs once per window and flip. The passes themselves are in ``mc_dropout``.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count

import numpy as np
import torch
from torch import Tensor

from ..models.network import Features, Network
from .batching import BatchRunner, CudaBatchRunner
from .devices import Device
from .mc_dropout import DropoutPasses
from .moments import Moments, average, summarise
from .window_predictor import FLIPS, SIDE_MULTIPLE, Corner, Pending, WindowPredictor


class Predictor(WindowPredictor):
    """The ``WindowPredictor`` for torch networks, on the CPU or a GPU. It pools the passes of all networks and flips.

    Args:
        networks: One network, or several with the same classes. Results have the class order of the first.
        passes: The number of MC-dropout passes per network and flip. With 0, dropout is not used.
        device: The device, to which the networks are moved.
        flips: Whether to also predict each window flipped horizontally and flipped vertically.
    """

    def __init__(self, networks: Network | Sequence[Network], passes: int, device: Device, flips: bool = False) -> None:
        self.device, self.threads, self.lookahead = device, torch.get_num_threads(), int(device.name == "cuda")
        members = [networks] if isinstance(networks, Network) else networks
        self.margin = max(network.margin for network in members)
        self.side_multiple = 1 if all(network.margin for network in members) else SIDE_MULTIPLE
        codes = [[item["code"] for item in network.card.legend] for network in members]
        self._members = [_Member(network, passes, device, own, codes[0]) for network, own in zip(members, codes)]
        self._channels = _input_channels(members)
        self._flips = FLIPS if flips else FLIPS[:1]
        self._batch_runner = (CudaBatchRunner if device.name == "cuda" else BatchRunner)(self._summaries)

    def batch_size(self, pixels: int) -> int:
        return self._batch_runner.batch_size(pixels)

    def start(self, windows: np.ndarray, corners: Sequence[Corner] = ()) -> Pending:
        return self._batch_runner.start(windows)

    @torch.inference_mode()
    def _summaries(self, windows: Tensor) -> Tensor:
        # Without the flag, recent cards compute "fp32" convolutions with a 10-bit mantissa.
        with torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=False):
            inputs = (windows[:, x] if x[-1] < windows.shape[1] > len(x) else windows for x in self._channels)
            views = [member.predict(own, axes) for member, own in zip(self._members, inputs) for axes in self._flips]
        summaries = []
        for window in zip(*views):
            passes = [moments for _, moments in window if moments]
            single = average([single for single, _ in window])
            summaries.append(summarise(single, Moments.pooled(passes) if passes else None))
        return summaries[0][None] if len(summaries) == 1 else torch.stack(summaries)


def _input_channels(networks: Sequence[Network]) -> list[list[int]]:
    """Return the channels that each network takes from windows with places: the bands, and a taught one's places."""
    bands = list(range(len(networks[0].card.bands)))
    places = count(len(bands))
    return [[*bands, next(places), next(places)] if x.is_taught else bands for x in networks]


class _Member:
    """One network of an ensemble. Its classes, which have ``codes``, are reordered to match ``wanted``."""

    def __init__(self, network: Network, passes: int, device: Device, codes: list[int], wanted: list[int]) -> None:
        self._network = network.to(device.name, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._passes = DropoutPasses.of(network, passes, device) if passes else None
        self._device = device
        self._order = slice(None) if codes == wanted else [codes.index(code) for code in wanted]

    def predict(self, windows: Tensor, axes: tuple[int, ...]) -> list[tuple[Tensor, Moments | None]]:
        """Return each window's dropout-off probabilities and the moments of its passes.

        The network sees the windows with ``axes`` reversed, and the results are flipped back.
        """
        self._network.eval()
        with self._device.autocast():
            features = self._network.trunk(self._padded(_flipped(windows, axes)))
        return [self._predict_window(one, axes, windows.shape) for one in zip(*(part.split(1) for part in features))]

    def _padded(self, windows: Tensor) -> Tensor:
        """Pad the windows by reflection to the network's input size, if it has a fixed one."""
        if side := self._network.card.window:
            rows, cols = (np.pad(np.arange(x), (0, max(side - x, 0)), mode="symmetric") for x in windows.shape[2:])
            return windows[:, :, rows][..., cols]
        return windows

    def _predict_window(
        self, features: Features, axes: tuple[int, ...], shape: torch.Size
    ) -> tuple[Tensor, Moments | None]:
        def unflipped(values: Tensor) -> Tensor:
            return _flipped(values[..., : shape[2], : shape[3]], axes)

        logits = self._network.head(*(part.float() for part in features))[0].contiguous()
        single, order = logits.softmax(dim=0), self._order
        if not self._passes:
            return unflipped(single[order]), None
        moments = Moments.of(single, self._passes.strips(features, logits))
        return unflipped(single[order]), Moments(
            *map(unflipped, (moments.mean[order], moments.variance[order], moments.entropy))
        )


def _flipped(values: Tensor, axes: tuple[int, ...]) -> Tensor:
    return values.flip(axes) if axes else values
