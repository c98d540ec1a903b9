"""Maps with realistic errors, on which the weights of Fix similar and of suggestions are fitted.

The starter has seen the train scenes and makes few systematic errors there. The colours of some parts are therefore
changed, as another camera or season would change them. The FLAIR tiles are mapped by a model that is taught a few
points, which brings another legend and other errors.
"""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import rasterio
from rasterio.windows import Window

from maptriage.engine import segment, teach

from .scenes import DATA
from .teaching_data import FLAIR, LabelledPhotos

PARTS = {
    "s2": ("val", "scene2", None, (1, 1, 1), 1, 1),
    "a1": ("train", "scene1", Window(400, 200, 1536, 1536), (0.62, 0.72, 0.78), 1.25, 0.7),
    "b1": ("train", "scene1", Window(800, 350, 1536, 1536), (1.25, 1.1, 0.6), 0.75, 0.5),
    "a4": ("train", "scene4", Window(900, 500, 1536, 1536), (0.8, 0.95, 0.85), 1.5, 0.45),
    "a7": ("train", "scene7", Window(1500, 2500, 1536, 1536), (1, 0.85, 0.7), 0.8, 0.6),
    "b7": ("train", "scene7", Window(3200, 600, 1536, 1536), (0.55, 0.7, 0.9), 1.3, 0.8),
    "p1": ("train", "scene1", Window(700, 450, 1280, 1280), (1, 1, 1), 1, 1),
    "p4": ("train", "scene4", Window(1500, 900, 1280, 1280), (1, 1, 1), 1, 1),
    "p7": ("train", "scene7", Window(2600, 2000, 1280, 1280), (1, 1, 1), 1, 1),
}
"""By name, each part's partition, scene and window, and the gains, gamma and saturation of its colours."""
_POINTS_PER_CLASS = 10


@dataclass(frozen=True)
class LabelledMap:
    """The class raster, the photo and the label raster of each sheet of a map."""

    classes: list[Path]
    photos: list[Path]
    labels: list[Path]


def labelled_map(name: str, folder: Path) -> LabelledMap:
    """Return the map of one of ``PARTS`` or of ``flair``. It is written into ``folder`` unless it is there."""
    if name == FLAIR:
        return _taught_map(folder)
    partition, scene, window, gains, gamma, saturation = PARTS[name]
    photo, labels, classes = (folder / f"{name}{suffix}.tif" for suffix in ("", "_label", "_classes"))
    for kind, path in () if classes.exists() else (("image", photo), ("label", labels)):
        with rasterio.open(DATA / "dubai" / partition / kind / f"{scene}.tif") as source:
            pixels, transform = source.read(window=window), source.window_transform(window or Window(0, 0, 1, 1))
            if kind == "image" and window:
                grey = pixels.mean(axis=0)
                values = ((grey + saturation * (pixels - grey)) / 255) ** gamma * np.reshape(gains, (3, 1, 1))
                pixels = (255 * values).clip(1, 255).astype(np.uint8)
            with rasterio.open(path, "w", "GTiff", *pixels.shape[::-1], source.crs, transform, "uint8") as target:
                target.write(pixels)
    if not classes.exists():
        segment(photo, folder, passes=0, measures=["risk"])
    return LabelledMap([classes], [photo], [labels])


def _taught_map(folder: Path) -> LabelledMap:
    """Map every second FLAIR tile with a model that is taught random points on them."""
    every = LabelledPhotos.load(FLAIR, folder)
    tiles = LabelledPhotos(FLAIR, every.photos[::2], every.labels[::2])
    classes = [folder / FLAIR / f"{photo.stem}_classes.tif" for photo in tiles.photos]
    if not classes[-1].exists():
        points = tiles.write_points(tiles.random_points(_POINTS_PER_CLASS, seed=0), folder / "flair_points.gpkg")
        model = teach(tiles.photos, points, folder / "flair_model", legend=DATA / FLAIR / "classes.csv").model
        segment(tiles.photos, folder / FLAIR, model=model, passes=0, measures=["risk"])
    return LabelledMap(classes, tiles.photos, [DATA / FLAIR / "label" / photo.name for photo in tiles.photos])
