"""MC dropout at the price of one forward pass and many runs of the last layer."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from ..models.network import Network
from .devices import Device
from .measures import summarise


def dropout_mask(seed: int, shape: tuple[int, ...], rate: float) -> Tensor:
    """True for the features that a pass keeps. It is drawn on the CPU, so every device gets the same one."""
    return torch.rand(shape, generator=torch.Generator().manual_seed(seed)) >= rate


class Predictor:
    """Runs a network with the masks of seeds 1 to ``passes``, which are the same for every window."""

    def __init__(self, network: Network, passes: int, device: Device) -> None:
        self.network = network.to(device.name, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.passes = passes
        self.device = device
        self._masks: list[Tensor] = []

    @torch.inference_mode()
    def __call__(self, windows: np.ndarray) -> np.ndarray:
        """For a batch of windows in 0–1, the channels that ``measures.summarise`` describes."""
        self.network.eval()
        # Without the flag, recent cards compute "fp32" convolutions with a 10-bit mantissa.
        with torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=False):
            with self.device.autocast():
                features = self.network.trunk(torch.from_numpy(windows).to(self.device.name))
            # The head stays in fp32: BALD and std measure differences that bf16's rounding would swamp.
            singly = zip(*(part.float().split(1) for part in features))
            summaries = [summarise(self._head(*one), self._passes(*one)) for one in singly]
        return torch.stack(summaries).cpu().numpy()

    def _head(self, *features: Tensor) -> Tensor:
        logits: Tensor = self.network.head(*features)[0]
        return logits.contiguous().softmax(dim=0)

    def _passes(self, features: Tensor, *others: Tensor) -> Iterator[Tensor]:
        rate = self.network.dropout
        if not self._masks or self._masks[0].shape != features.shape:
            self._masks = [
                torch.empty_like(features, dtype=torch.uint8).copy_(dropout_mask(seed, features.shape, rate))
                for seed in range(1, self.passes + 1)
            ]
        scaled = features / (1 - rate)
        dropped = torch.empty_like(scaled)
        for mask in self._masks:
            yield self._head(dropped.copy_(mask).mul_(scaled), *others)
