"""The settings of the comparison of a map with a photo."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Hyperparameters:
    """The settings of ``check``. They were chosen on the Dubai train and val scenes and on the FLAIR tiles.

    Attributes:
        examples: The most cells that the classifier of cells learns from.
        centres: Its number of centres.
        noise: The variance of the noise in a cell's label.
        object_examples: The most objects that the classifier of objects learns from.
        object_centres: Its number of centres.
        object_noise: The variance of the noise in an object's label.
        object_weights: The weights in its squared distance of the cells' mean features, and of an object's own colour,
            its shape and its neighbours.
        largest_object: The pixels up to which an object is always held out whole.
        dominant_share: The share of its class from which a larger object is held out square by square. The class could
            not be learned without it.
        buffer: The pixels around a held-out square in which such an object teaches nothing either.
        margin: A pixel is disputed where another class leads its mapped class by more than this. It is negative, so
            that a change which the classifier is unsure of in places still forms one part.
        narrowest: The width in pixels below which a disputed strip is a sliver, and no change. It is odd.
        least_likelihood: The likelihood from which a change is suspected.
        least_separation: The held-out area under the ROC curve below which two classes cannot be told apart.
    """

    examples: int = 10_000
    centres: int = 800
    noise: float = 0.5
    object_examples: int = 4000
    object_centres: int = 800
    object_noise: float = 0.3
    object_weights: tuple[float, float, float, float] = (1.0, 0.2, 0.2, 0.2)
    largest_object: int = 50_000
    dominant_share: float = 1 / 3
    buffer: int = 64
    margin: float = -0.2
    narrowest: int = 5
    least_likelihood: float = 0.04
    least_separation: float = 0.66


DEFAULTS = Hyperparameters()
