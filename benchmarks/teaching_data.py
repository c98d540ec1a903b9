"""The labelled photos of the teaching benchmark, random points on them, and the scores of a map."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import rasterio
import shapely
from pyogrio import raw
from rasterio.windows import Window

from .scenes import DATA

CROPS = {"scene2": ("val", 1344), "scene4": ("train", 1344), "scene5": ("test", 1792), "scene6": ("test", 1792)}
"""Each Dubai scene's partition, and the side of its central crop."""
FLAIR = "flair"
UNLABELLED = 255
COMMON_SHARE = 0.01


@dataclass(frozen=True)
class LabelledPhotos:
    """Photos of one size and CRS, and their reference codes of shape (photo, row, column)."""

    name: str
    photos: list[Path]
    labels: np.ndarray

    @classmethod
    def load(cls, name: str, folder: Path) -> LabelledPhotos:
        """Return the 17 FLAIR tiles, or the central crop of a Dubai scene, which is written into ``folder``."""
        if name == FLAIR:
            photos = sorted((DATA / FLAIR / "image").glob("*.tif"))
            return cls(name, photos, np.stack([read_band(DATA / FLAIR / "label" / photo.name) for photo in photos]))
        (partition, side), crop = CROPS[name], folder / f"{name}.tif"
        with rasterio.open(DATA / "dubai" / partition / "image" / f"{name}.tif") as scene:
            window = Window((scene.width - side) // 2, (scene.height - side) // 2, side, side)
            with rasterio.open(
                crop, "w", "GTiff", side, side, 3, scene.crs, scene.window_transform(window), "uint8"
            ) as out:
                out.write(scene.read(window=window))
        return cls(
            name, [crop], read_band(DATA / "dubai" / partition / "label" / f"{name}.tif")[window.toslices()][None]
        )

    @property
    def codes(self) -> list[int]:
        """The codes of the classes that the photos have."""
        return [int(code) for code in np.flatnonzero(np.bincount(self.labels.ravel())) if code != UNLABELLED]

    def random_points(self, count: int, seed: int) -> np.ndarray:
        """Return the photo, row and column of ``count`` random pixels of each class."""
        generator = np.random.default_rng(seed)
        chosen = [generator.choice(np.flatnonzero(self.labels == code), count) for code in self.codes]
        return np.column_stack(np.unravel_index(np.concatenate(chosen), self.labels.shape))

    def write_points(self, points: np.ndarray, path: Path) -> Path:
        """Write pixels as a layer of points with their reference codes."""
        shapes = []
        for photo, row, col in points:
            with rasterio.open(self.photos[photo]) as dataset:
                crs = dataset.crs
                shapes.append(shapely.Point(dataset.xy(row, col)))
        codes, layer = self.labels[tuple(points.T)].astype(int), {"geometry_type": "Point", "crs": crs.to_wkt()}
        raw.write(str(path), shapely.to_wkb(shapes), [codes], ["class"], **layer)
        return path

    def scores(self, mapped: np.ndarray) -> tuple[float, float, float]:
        """Return a map's mIoU, its mIoU over the classes that cover at least 1%, and its overall accuracy."""
        known = self.labels != UNLABELLED
        pairs = self.labels[known].astype(np.int32) * 256 + mapped[known]
        confusion = np.bincount(pairs, minlength=256**2).reshape(256, 256)
        right, unions = confusion.diagonal(), confusion.sum(axis=0) + confusion.sum(axis=1) - confusion.diagonal()
        ious, shares = right[self.codes] / unions[self.codes], confusion.sum(axis=1)[self.codes] / confusion.sum()
        return float(ious.mean()), float(ious[shares >= COMMON_SHARE].mean()), float(right.sum() / confusion.sum())


def read_band(path: Path) -> np.ndarray:
    """Return the first band of a raster."""
    with rasterio.open(path) as dataset:
        return np.asarray(dataset.read(1))
