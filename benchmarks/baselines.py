"""The speed baseline: the libraries' unmodified forward passes in fp32, with the interface of ``Predictor``."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from maptriage.engine.inference.devices import Device
from maptriage.engine.inference.window_predictor import Corner, WindowPredictor
from maptriage.engine.models.network import Network


class Stock(WindowPredictor):
    """MC dropout as the paper runs it: ``passes`` whole forward passes with dropout on, and then the statistics.

    To the baseline's advantage, the first pass replaces the additional forward pass with dropout off.
    """

    def __init__(self, network: Network, passes: int, device: Device) -> None:
        self.network, self.passes, self.device = network.to(device.name), passes, device
        network.last_layer().register_forward_pre_hook(
            lambda _, inputs: functional.dropout(inputs[0], network.dropout, training=self.passes > 0)
        )

    @torch.inference_mode()
    def forward(self, windows: np.ndarray) -> Tensor:
        """Return the class probabilities from one forward pass over a batch of one window."""
        network = self.network
        output = network.body((torch.from_numpy(windows).to(self.device.name) - network.mean) / network.std)
        if isinstance(output, Tensor):
            return output[0].softmax(dim=0)
        masks = getattr(output, "masks_queries_logits", None)
        large = functional.interpolate(output.logits if masks is None else masks, windows.shape[2:], mode="bilinear")[0]
        if masks is None:
            return large.softmax(dim=0)
        scores = torch.einsum("qc,qhw->chw", output.class_queries_logits[0].softmax(dim=1)[:, :-1], large.sigmoid())
        return scores / scores.sum(dim=0)

    def start(self, windows: np.ndarray, corners: Sequence[Corner] = ()) -> Callable[[], np.ndarray]:
        """Run all passes over one window, and return a function that gives the same channels as ``Predictor``."""
        passes = torch.stack([self.forward(windows) for _ in range(self.passes)])
        mean = passes.mean(dim=0)
        bald = torch.special.entr(mean).sum(dim=0) - torch.special.entr(passes).sum(dim=1).mean(dim=0)
        std = passes.std(dim=0, correction=0).amax(dim=0)
        return torch.cat([passes[0], mean, bald[None], std[None]])[None].cpu().numpy
