"""MC dropout at the price of one forward pass and many runs of the last layer."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ..models.network import Features, Network
from .batching import BatchRunner, CudaBatchRunner, Pending
from .devices import Device
from .mc_dropout import Passes
from .uncertainty import Moments, average, summarise

_MIRRORS = ((), (-1,), (-2,))
"""The axes to reverse: the photo as it is, left to right, and top to bottom."""


class Predictor:
    """Runs networks with the masks of seeds 1 to ``passes``, and pools the passes of all networks and views.

    The networks have the same classes. Those come in the first one's order.
    """

    def __init__(self, networks: Network | Sequence[Network], passes: int, device: Device, flips: bool = False) -> None:
        self.device = device
        members = [networks] if isinstance(networks, Network) else networks
        codes = [[item["code"] for item in network.card.legend] for network in members]
        self._members = [_Member(network, passes, device, own, codes[0]) for network, own in zip(members, codes)]
        self._mirrors = _MIRRORS if flips else _MIRRORS[:1]
        self._feeder = (CudaBatchRunner if device.name == "cuda" else BatchRunner)(self._summaries)

    def batch_size(self, pixels: int) -> int:
        """How many windows of this many pixels the device should be given next."""
        return self._feeder.batch_size(pixels)

    def start(self, windows: np.ndarray) -> Pending:
        """As a call, but a card goes on working until the result is asked for."""
        return self._feeder.start(windows)

    def __call__(self, windows: np.ndarray) -> np.ndarray:
        """For a batch of windows in 0–1, the channels that ``measures.summarise`` describes."""
        return self.start(windows)()

    @torch.inference_mode()
    def _summaries(self, windows: Tensor) -> Tensor:
        # Without the flag, recent cards compute "fp32" convolutions with a 10-bit mantissa.
        with torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=False):
            views = [member.view(windows, axes) for member in self._members for axes in self._mirrors]
        summaries = []
        for window in zip(*views):
            passes = [moments for _, moments in window if moments]
            single = average([single for single, _ in window])
            summaries.append(summarise(single, Moments.pooled(passes) if passes else None))
        return summaries[0][None] if len(summaries) == 1 else torch.stack(summaries)


class _Member:
    def __init__(self, network: Network, passes: int, device: Device, codes: list[int], wanted: list[int]) -> None:
        self._network = network.to(device.name, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._passes = Passes.of(network, passes, device) if passes else None
        self._device = device
        self._order = slice(None) if codes == wanted else [codes.index(code) for code in wanted]

    def view(self, windows: Tensor, axes: tuple[int, ...]) -> list[tuple[Tensor, Moments | None]]:
        """The dropout-off probabilities and the passes of each window, seen with ``axes`` reversed."""
        self._network.eval()
        with self._device.autocast():
            features = self._network.trunk(self._padded(_mirrored(windows, axes)))
        return [self._window(one, axes, windows.shape) for one in zip(*(part.split(1) for part in features))]

    def _padded(self, windows: Tensor) -> Tensor:
        """Mirrored out to the square that the network takes, if it takes only one."""
        if side := self._network.card.window:
            rows, cols = (np.pad(np.arange(x), (0, max(side - x, 0)), mode="symmetric") for x in windows.shape[2:])
            return windows[:, :, rows][..., cols]
        return windows

    def _window(self, features: Features, axes: tuple[int, ...], shape: torch.Size) -> tuple[Tensor, Moments | None]:
        def upright(values: Tensor) -> Tensor:
            return _mirrored(values[..., : shape[2], : shape[3]], axes)

        logits = self._network.head(*(part.float() for part in features))[0].contiguous()
        single, order = logits.softmax(dim=0), self._order
        if not self._passes:
            return upright(single[order]), None
        found = Moments.of(single, self._passes.strips(features, logits))
        return upright(single[order]), Moments(*map(upright, (found.mean[order], found.variance[order], found.entropy)))


def _mirrored(values: Tensor, axes: tuple[int, ...]) -> Tensor:
    return values.flip(axes) if axes else values
