"""The kernel classifier: the posterior mean of a Gaussian process (GP) that regresses one-hot class labels."""

from __future__ import annotations

from dataclasses import dataclass

import torch
from torch import Tensor

from .config import NOWHERE as NOWHERE

DISTANCE_OFFSET = 1e-4
_CHUNK_VALUES = {"cpu": 2**17, "cuda": 2**24}
"""How many kernel values to compute at once: few enough for a core's cache, or enough to fill a GPU."""


@dataclass(frozen=True)
class Kernel:
    """The covariance of two cells' class scores, from their features and their places.

    It is ``alike × (1 + a × near + b × far) + c × far``. ``alike`` is an exponential (Matérn 1/2) kernel of the
    features. ``near`` and ``far`` are Cauchy kernels of the places, so a sample counts for most where it was made.

    Attributes:
        feature_weights: The weight of each feature in the squared distance.
        spatial: The weights ``a``, ``b`` and ``c``, and the length scales of ``near`` and ``far`` in pixels.
    """

    feature_weights: Tensor
    spatial: Tensor

    def __call__(self, features: Tensor, places: Tensor, other_features: Tensor, other_places: Tensor) -> Tensor:
        """Return the covariance matrix of two sets of cells, which have shapes (cell, feature) and (cell, 2)."""
        return self.terms(features, places, other_features, other_places)[0]

    @property
    def variance(self) -> Tensor:
        """The covariance of any cell with itself, to within 1%."""
        return 1 + self.spatial[:3].sum()

    def terms(
        self, features: Tensor, places: Tensor, other_features: Tensor, other_places: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return the covariance matrix, and the matrix of ``alike × near``."""
        scales = self.feature_weights.sqrt()
        return self.of_distances(
            squared_distances(features * scales, other_features * scales), squared_separations(places, other_places)
        )

    def of_distances(self, distances: Tensor, separations: Tensor) -> tuple[Tensor, Tensor]:
        """Return ``terms`` for squared distances of the weighted features, and of the places. It is differentiable."""
        near_weight, far_weight, place_weight, near_length, far_length = self.spatial
        # The offset keeps the root from magnifying rounding errors, which could make the matrix indefinite.
        alike = (distances.clamp(min=0) + DISTANCE_OFFSET).sqrt().neg().exp()
        alike_and_near = alike / (separations / near_length**2).add_(1)
        far = (alike * far_weight).add_(place_weight) / (separations / far_length**2).add_(1)
        return (alike + far).addcmul_(alike_and_near, near_weight), alike_and_near


def squared_distances(features: Tensor, others: Tensor) -> Tensor:
    """Return the squared Euclidean distance of each row of ``features`` to each row of ``others``."""
    norms = features.square().sum(dim=1, keepdim=True) + others.square().sum(dim=1)
    return norms.addmm_(features, others.T, alpha=-2)


def squared_separations(places: Tensor, others: Tensor) -> Tensor:
    """Return ``squared_distances`` for places, whose large coordinates must be subtracted before they are squared."""
    across, down = places[:, :1] - others[:, 0].contiguous(), places[:, 1:] - others[:, 1].contiguous()
    return across.square_().addcmul_(down, down)


@dataclass(frozen=True)
class Classifier:
    """A fitted classifier of cells. ``teaching.fitting.fit`` makes one.

    A cell's *scores* are the GP's estimates of its one-hot label. Its logits are ``scale × scores + bias``.

    Attributes:
        kernel: The covariance function.
        centres: The features of the samples that the scores are a weighted sum over, of shape (centre, feature).
        places: Their places, of shape (centre, 2).
        weights: Their weights, of shape (centre, class).
        near_weights: Their further weights in the kernel's ``near`` term alone. These are 0 except for a sample that
            the interactive fit lets act only around its own place.
        from_base: The scores that each class of the base model gives before any sample, of shape (base class, class).
            The base's probabilities are a cell's last features. Without a base it has no rows.
        scale: The factor that calibrates the scores, which is an inverse temperature.
        bias: Each class's correction for its share of the photo. It is very low for a class that was not taught.
    """

    kernel: Kernel
    centres: Tensor
    places: Tensor
    weights: Tensor
    near_weights: Tensor
    from_base: Tensor
    scale: Tensor
    bias: Tensor

    def scores(self, features: Tensor, places: Tensor) -> Tensor:
        """Return the scores (..., class), with a mean of 0, of features (..., feature) at places (..., 2)."""
        flat, flat_places = features.flatten(0, -2), places.flatten(0, -2)
        scores = base_scores(flat, self.from_base)
        roots = self.kernel.feature_weights.sqrt()
        centres, size = self.centres * roots, max(64, _CHUNK_VALUES[flat.device.type] // max(1, len(self.centres)))
        for out, part, part_places in zip(*(torch.split(each, size) for each in (scores, flat, flat_places))):
            distances = squared_distances(part * roots, centres), squared_separations(part_places, self.places)
            covariance, near = self.kernel.of_distances(*distances)
            out.addmm_(covariance, self.weights).addmm_(near, self.near_weights)
        return (scores - scores.mean(dim=1, keepdim=True)).view(*features.shape[:-1], len(self.bias))

    def logits(self, scores: Tensor) -> Tensor:
        """Return the calibrated logits for scores of shape (..., class)."""
        return scores * self.scale + self.bias

    def probabilities(self, features: Tensor, places: Tensor) -> Tensor:
        """Return the class probabilities of single cells, without the smoothing that a map gets."""
        return self.logits(self.scores(features, places)).softmax(dim=-1)


def base_scores(features: Tensor, from_base: Tensor) -> Tensor:
    """Return the scores (cell, class) that the base model alone gives to cells. They are 0 without a base."""
    return features[:, features.shape[1] - len(from_base) :] @ from_base
