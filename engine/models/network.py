"""The interface of every segmentation network: a trunk, then the MC-dropout layer, then a head."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional

if TYPE_CHECKING:
    from .card import ModelCard

Features = tuple[Tensor, ...]


class Network(nn.Module):
    """Base class of a segmentation network that is split at its one MC-dropout layer (section 3.3 of the paper).

    Nothing before that layer is random at inference, so the MC passes (``inference.mc_dropout``) share one run of the
    trunk. ``body`` is the module that the architecture's library builds.
    """

    has_passes: ClassVar[bool] = True
    """Whether MC-dropout passes are possible. They are not if the network cannot be split before its last layer."""
    is_taught: ClassVar[bool] = False
    """Whether it is a taught model, which scores cells and takes two channels of places after the bands."""
    margin = 0
    """The pixels along each side of the input that are only context, and get no scores of their own."""
    least_overlap = 0
    """The overlap that windows need to join without a seam, for a network that looks unusually far."""
    fixed_scale: float | None = None
    """The value by which pixels of every type must be divided, without clipping, if the network needs one."""
    threshold: float | None = None
    """The score that a class must reach, if the network has a threshold built in."""
    aligned_corners: ClassVar[bool] = True
    """The ``align_corners`` of the bilinear upsampling that follows a convolutional last layer."""
    body: Any
    mean: Tensor
    std: Tensor

    def __init__(self, card: ModelCard) -> None:
        """Build the network with random weights, without reading from the disk or the internet."""
        super().__init__()
        self.card = card
        self.dropout = card.dropout
        self.body = self.build()
        self.register_buffer("mean", torch.tensor(card.normalisation.mean).view(-1, 1, 1))
        self.register_buffer("std", torch.tensor(card.normalisation.std).view(-1, 1, 1))

    def build(self) -> nn.Module:
        """Return the library's module for ``self.card``."""
        raise NotImplementedError

    def pretrain(self, backbone: str, revision: str) -> None:
        """Load the published weights of ``backbone``. The last layer stays untrained."""
        raise NotImplementedError

    def last_layer(self) -> nn.Conv2d | nn.Linear:
        """Return the layer after the dropout. Its first outputs are the legend's classes."""
        raise NotImplementedError

    def fusable_parts(self) -> list[Network]:
        """Return the networks whose layers may be fused and cast for inference. Usually that is this one."""
        return [self]

    def trunk(self, pixels: Tensor) -> Features:
        """Return the features of a batch (image, band, row, column). Dropout acts on the first tensor of the result.

        The pixels are in 0–1, and the height and width are multiples of 32.
        """
        raise NotImplementedError

    def head(self, *features: Tensor) -> Tensor:
        """Return the logits (image, class, row, column) for the trunk's features, at the size of the input."""
        raise NotImplementedError

    def weights_to_save(self) -> dict[str, Tensor]:
        """Return the weights under the names that they have in a model folder."""
        return dict(self.body.state_dict())

    def restore(self, weights: Mapping[str, Tensor]) -> None:
        """Load the weights of a model folder, and raise an error unless they match the network exactly."""
        self.body.load_state_dict(weights)

    def normalise(self, pixels: Tensor) -> Tensor:
        """Standardise pixels in 0–1 with the card's mean and standard deviation."""
        return ((pixels - self.mean) / self.std).contiguous(memory_format=torch.channels_last)

    def drop(self, features: Tensor) -> Tensor:
        """Apply dropout, in training mode only."""
        return functional.dropout(features, self.dropout, self.training)

    def forward(self, pixels: Tensor) -> Tensor:
        """Return the logits of a batch of pixels in 0–1."""
        first, *others = self.trunk(pixels)
        return self.head(self.drop(first), *others)

    def training_forward(self, pixels: Tensor, labels: Tensor) -> tuple[Tensor, Tensor | None]:
        """Run the forward pass of training, and return the logits and the architecture's own loss.

        The loss is None for an architecture that is trained with the cross-entropy of its logits.
        """
        return self(pixels), None
