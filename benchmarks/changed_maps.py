"""Label maps with known changes, and the share of those changes that the head of a queue finds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyogrio
import rasterio
from rasterio import features
from scipy import ndimage

from maptriage.engine.rasters.connected_components import label_regions

from .scenes import DATA
from .teaching_data import FLAIR, UNLABELLED, read_band

WRONG, ERASED, INVENTED = "wrong class", "erased", "invented"
SMALLEST, LARGEST, CHANGED_SHARE = 200, 40_000, 0.05
ITEMS_PER_CHANGE, AREA_SHARE = 4, 0.15


@dataclass(frozen=True)
class Scene:
    """Photos with their label maps, which are the sheets of one map."""

    name: str
    photos: list[Path]
    labels: list[np.ndarray]

    @classmethod
    def load(cls, name: str) -> Scene:
        """Return a whole Dubai scene, or the 17 FLAIR tiles."""
        photos = sorted(DATA.glob(f"{FLAIR}/image/*.tif" if name == FLAIR else f"dubai/*/image/{name}.tif"))
        return cls(name, photos, [read_band(photo.parents[1] / "label" / photo.name) for photo in photos])


@dataclass(frozen=True)
class ChangedMap:
    """A scene's label maps after some objects were changed.

    Attributes:
        scene: The scene.
        maps: Each sheet's class codes.
        changes: Each pixel's change, from 1, or 0.
        kinds: The kind of each change.
    """

    scene: Scene
    maps: list[np.ndarray]
    changes: list[np.ndarray]
    kinds: np.ndarray

    @classmethod
    def draw(cls, scene: Scene, kinds: Sequence[str], seed: int, shift: int = 0) -> ChangedMap:
        """Change one in twenty of the 4-connected objects of 200 to 40,000 pixels, for each of ``kinds``.

        A wrong class is any other class of the map. An erased object takes the commonest class along its border. An
        invented one is a copy of an object, put at random on ground of one other class. Then the map is moved down and
        right by ``shift`` pixels each.
        """
        generator, regions = np.random.default_rng(seed), [label_regions(labels)[0] + 1 for labels in scene.labels]
        codes = np.setdiff1d(
            np.flatnonzero(sum(np.bincount(x.ravel(), minlength=256) for x in scene.labels)), UNLABELLED
        )
        objects = [
            (sheet, number, box)
            for sheet, numbers in enumerate(regions)
            for number, (box, size) in enumerate(
                zip(ndimage.find_objects(numbers), np.bincount(numbers.ravel())[1:]), 1
            )
            if SMALLEST <= size <= LARGEST
        ]
        maps, changes = [x.copy() for x in scene.labels], [np.zeros(x.shape, np.int32) for x in scene.labels]
        wanted, made = list(np.repeat(kinds, max(1, round(CHANGED_SHARE * len(objects))))), list[str]()
        for sheet, number, tight in (objects[x] for x in generator.permutation(len(objects))):
            if len(made) == len(wanted):
                break
            box, kind = tuple(slice(max(0, x.start - 1), x.stop + 1) for x in tight), wanted[len(made)]
            mask, labels = regions[sheet][box] == number, scene.labels[sheet][box]
            code, around = labels[mask][0], labels[ndimage.binary_dilation(mask) & ~mask & (labels != UNLABELLED)]
            if kind == INVENTED:
                box = _free_place(mask, code, maps[sheet], changes[sheet], generator)
            elif kind == WRONG:
                code = generator.choice(codes[codes != code])
            elif len(around):
                code = np.bincount(around).argmax()
            else:
                continue
            if box:
                made.append(kind)
                maps[sheet][box][mask], changes[sheet][box][mask] = code, len(made)
        moved = ([np.pad(x, (shift, 0), mode="edge")[: len(x), : x.shape[1]] for x in each] for each in (maps, changes))
        return cls(scene, next(moved), next(moved), np.array(made))

    def write(self, folder: Path) -> list[Path]:
        """Write the maps as class rasters on their photos' grids."""
        for photo, codes in zip(self.scene.photos, self.maps):
            with rasterio.open(photo) as source:
                place = {"crs": source.crs, "transform": source.transform, "nodata": UNLABELLED, "tiled": True}
            with rasterio.open(folder / photo.name, "w", "GTiff", *codes.shape[::-1], 1, dtype="uint8", **place) as out:
                out.write(codes, 1)
        return [folder / photo.name for photo in self.scene.photos]

    @property
    def sizes(self) -> np.ndarray:
        """The pixels of each change."""
        counts = [np.bincount(x.ravel(), minlength=len(self.kinds) + 1)[1:] for x in self.changes]
        return np.asarray(np.sum(counts, axis=0))

    @property
    def area(self) -> int:
        """The pixels that have a class."""
        return sum(int((codes != UNLABELLED).sum()) for codes in self.maps)

    def found(self, queue: Path) -> float:
        """Return the share of the changes that the head of a queue covers by half or more."""
        units = pyogrio.read_dataframe(queue, layer="queue", where=f"rank <= {ITEMS_PER_CHANGE * len(self.kinds)}")
        units = units.sort_values("rank")
        units, covered = units[units["pixels"].cumsum() <= AREA_SHARE * self.area], np.zeros(len(self.kinds) + 1)
        for sheet, own in units.groupby("sheet"):
            with rasterio.open(self.scene.photos[sheet]) as photo:
                head = features.rasterize(own.geometry, photo.shape, transform=photo.transform, dtype="uint8")
            covered += np.bincount(self.changes[sheet][head > 0], minlength=len(covered))
        return float((covered[1:] >= self.sizes / 2).mean())


def _free_place(
    mask: np.ndarray, code: int, codes: np.ndarray, changes: np.ndarray, generator: np.random.Generator
) -> tuple[slice, ...]:
    """Return a random box in which ``mask`` lies on unchanged ground of one class other than ``code``, or nothing."""
    for corner in generator.integers(np.subtract(codes.shape, mask.shape) + 1, size=(200, 2)):
        box = tuple(slice(start, start + side) for start, side in zip(corner, mask.shape))
        under = codes[box][mask]
        if under[0] not in (code, UNLABELLED) and (under == under[0]).all() and not changes[box][mask].any():
            return box
    return ()
