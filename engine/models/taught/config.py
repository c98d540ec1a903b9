"""The ``config`` section of a taught model's card."""

from __future__ import annotations

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from ..card import ModelCard

NOWHERE = 1e9
"""The place of a cell whose photo shares no frame with the samples. It is far from all of them."""


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Frame(_Strict):
    """A coordinate system in which the places of samples are measured, in the model's pixels.

    All photos with one CRS share a frame. A photo without a CRS has its own.

    Attributes:
        key: The CRS as WKT, or else the photo's fingerprint.
        to_places: The affine transform from map coordinates to places, as a GDAL geotransform.
    """

    key: str
    to_places: tuple[float, float, float, float, float, float]


class Appearance(_Strict):
    """The distribution of the pixel values in the photos that a model was taught on.

    Attributes:
        fingerprints: The fingerprint of each of these photos.
        mean: The mean of each band.
        whitening: The matrix that turns deviations from the mean into uncorrelated values of unit variance.
        limit: The Mahalanobis distance that 99% of the pixels stay within.
    """

    fingerprints: list[str]
    mean: list[float]
    whitening: list[list[float]]
    limit: float


class TaughtConfig(_Strict):
    """The frozen networks of a taught model, and what it knows about the photos that it was taught on.

    Attributes:
        starter: The card of the U-Net whose layers give the features.
        base: The card of the model that was built on, if there is one.
        base_is_starter: Whether that model is the starter, which then runs only once.
        base_bands: The positions of the base's bands among the taught model's, from 0.
        kept: The index of the class that each of the base's classes became, or -1 if it was split or dropped.
        frames: The coordinate systems of the samples' places.
        photo_bands: The number of bands in the photos, without their masks.
        appearances: The pixel values of the photos, for each time that the model was taught.
    """

    starter: ModelCard
    base: ModelCard | None = None
    base_is_starter: bool = False
    base_bands: list[Annotated[int, Field(ge=0)]] = []
    kept: list[Annotated[int, Field(ge=-1)]] = []
    frames: list[Frame] = []
    photo_bands: int | None = None
    appearances: list[Appearance] = []
