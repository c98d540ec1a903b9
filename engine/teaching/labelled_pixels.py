"""Turning samples into labelled pixels: about one for each cell that a point, line, polygon or class raster covers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely

from ..models.taught.features import CELL
from ..progress import Progress
from ..vectors.reading import crs_transformer
from .examples import balanced_subset, ranks_within
from .hyperparameters import DEFAULTS
from .photos import TeachingPhoto

MAX_PIXELS = 2**20
"""About the most pixels that all polygons together label on one photo. Beyond it, their lattice is coarser."""


@dataclass(frozen=True)
class LabelledPixels:
    """Pixels of the photos with their classes, as int64 arrays. Indexing gives a subset.

    Attributes:
        pixels: Each pixel's photo, row and column, of shape (pixel, 3).
        labels: The class indices.
        samples: The number of the sample that labels each pixel. A class raster counts as one sample.
    """

    pixels: np.ndarray
    labels: np.ndarray
    samples: np.ndarray

    @classmethod
    def of(cls, photo: int, rows: np.ndarray, cols: np.ndarray, labels: np.ndarray, sample: int = 0) -> LabelledPixels:
        """Return the pixels of one sample on one photo."""
        pixels = np.stack([np.full(len(rows), photo), rows, cols], axis=1).astype(np.int64)
        return cls(pixels, labels.astype(np.int64), np.full(len(rows), sample, np.int64))

    @classmethod
    def join(cls, parts: Sequence[LabelledPixels]) -> LabelledPixels:
        """Return the pixels of any number of parts, in order."""
        empty = cls.of(0, *np.empty((3, 0)))
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in (empty, *parts)))))

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: np.ndarray) -> LabelledPixels:
        return LabelledPixels(self.pixels[rows], self.labels[rows], self.samples[rows])

    @property
    def squares(self) -> np.ndarray:
        """The number of the square of ``group_side`` pixels that each pixel is in."""
        return _row_numbers(self.pixels // [1, DEFAULTS.group_side, DEFAULTS.group_side])

    @property
    def groups(self) -> np.ndarray:
        """The pixels' groups, as in ``Examples``. A group is the part of one sample that lies in one square."""
        return _row_numbers(np.stack([self.samples, self.squares], axis=1))

    def at_most(self, count: int, squares: int | None = None) -> LabelledPixels:
        """Return up to ``count`` pixels, chosen by ``balanced_subset`` in at most that many ``squares``.

        Features cost time by the square. The classes take turns to choose a square, so rare ones keep all of theirs.
        """
        if not len(self):
            return self
        kept, square_of = self, self.squares
        if squares is not None and square_of.max() >= squares:
            labels, numbers = np.unique(np.stack([self.labels, square_of]), axis=1)
            turns = ranks_within(labels, np.random.default_rng(0).permutation(len(labels)))
            chosen = list(dict.fromkeys(numbers[np.argsort(turns, kind="stable")].tolist()))[:squares]
            kept = self[np.isin(square_of, chosen)]
        return kept[balanced_subset(kept.labels, kept.groups, count)]


@dataclass(frozen=True)
class Samples:
    """Points, lines and polygons with their classes.

    Attributes:
        shapes: The shapely geometries, which must be valid.
        labels: Their class indices.
        crs: Their CRS. If it or a photo's is None, the coordinates are taken as they are, which is how QGIS draws them.
        photos: The position of the only photo that each sample is for, or -1 for every photo that it lies on.
        source: The file that they come from, for messages.
    """

    shapes: np.ndarray
    labels: np.ndarray
    crs: str | None = None
    photos: np.ndarray | None = None
    source: Path = Path()


def label_pixels(
    samples: Samples, photos: Sequence[TeachingPhoto], progress: Progress | None = None
) -> tuple[LabelledPixels, np.ndarray]:
    """Return the pixels that the samples label, and the positions of the samples that contradict another.

    Where samples of two classes meet, the smaller one counts, so a point can mark an exception inside a polygon. If
    they are equally large, neither counts there.
    """
    parts, contradictory = [], set()
    for (number, photo), part in (progress or Progress.of(None)).shares(list(enumerate(photos))):
        shapes = _in_pixels(samples, photo)
        wanted = shapely.intersects(shapes, shapely.box(0, 0, *photo.grid.shape[::-1]))
        if samples.photos is not None:
            wanted &= np.isin(samples.photos, (-1, number))
        (positions,) = np.nonzero(wanted)
        area = min(shapely.area(shapes[positions]).sum(), math.prod(photo.grid.shape))
        step = max(CELL, math.ceil(math.sqrt(area / MAX_PIXELS)))
        points = [_points_of(shapes[position], photo.grid.shape, step) for position in part.over(positions.tolist())]
        owners = np.repeat(positions, [len(each) for each in points]).astype(np.int64)
        cols, rows = np.concatenate([np.empty((0, 2), np.int64), *points]).T
        found = LabelledPixels(np.stack([np.full_like(rows, number), rows, cols], 1), samples.labels[owners], owners)
        overruled, involved = _contradictions(found, shapes, samples.labels, positions)
        contradictory.update(involved.tolist())
        parts.append(found[~overruled])
    return LabelledPixels.join(parts), np.array(sorted(contradictory), np.int64)


def _in_pixels(samples: Samples, photo: TeachingPhoto) -> np.ndarray:
    """Return the shapes in the photo's columns and rows. Those that cannot be projected become empty."""
    crs = photo.grid.crs.to_wkt() if photo.grid.crs else None
    transformer, shapes = crs_transformer(samples.crs, crs, samples.source, photo.path), samples.shapes
    if transformer:
        shapes = shapely.transform(shapes, transformer.transform, interleaved=False)
    shapes = np.where(np.isfinite(shapely.bounds(shapes)).all(axis=1), shapes, shapely.Point())
    return np.asarray(shapely.transform(shapes, photo.grid.to_pixels, interleaved=False))


def _points_of(shape: shapely.Geometry, size: tuple[int, int], step: int) -> np.ndarray:
    """Return the column and row of the pixels that a shape labels in a photo of this size, of shape (pixel, 2).

    A polygon labels those on a lattice of ``step`` pixels, or one pixel inside it if it is too small for that.
    """
    if shapely.get_type_id(shape) == shapely.GeometryType.GEOMETRYCOLLECTION:
        return np.concatenate([np.empty((0, 2), np.int64), *(_points_of(x, size, step) for x in shape.geoms)])
    limits = np.array(size[::-1])
    if shapely.length(shape) == 0:
        points = np.unique(shapely.get_coordinates(shape), axis=0)
    elif shapely.get_dimensions(shape) == 1:
        line = shapely.clip_by_rect(shape, 0, 0, *limits)
        count = math.ceil(line.length / CELL)
        along = shapely.line_interpolate_point(line, (np.arange(count) + 0.5) / count, normalized=True) if count else []
        points = shapely.get_coordinates(along)
    else:
        low, high = np.clip(np.reshape(shape.bounds, (2, 2)), 0, limits)
        axes = (np.arange(start // step * step + step // 2 + 0.5, end, step) for start, end in zip(low, high))
        lattice = np.stack(np.meshgrid(*axes), axis=2).reshape(-1, 2)
        shapely.prepare(shape)
        points = lattice[shapely.contains_xy(shape, *lattice.T)]
        if not len(points):
            points = shapely.get_coordinates(shapely.clip_by_rect(shape, 0, 0, *limits).point_on_surface())
    return np.asarray(points[((points >= 0) & (points < limits)).all(axis=1)], np.int64)


def _contradictions(
    found: LabelledPixels, shapes: np.ndarray, labels: np.ndarray, positions: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return a mask of the pixels that a sample of another class overrules, and the samples that are involved."""
    centres = shapely.points(found.pixels[:, :0:-1] + 0.5)
    tree, areas = shapely.STRtree(centres), np.nan_to_num(shapely.area(shapes))
    polygons, (thin,) = positions[areas[positions] > 0], np.nonzero(areas[found.samples] == 0)
    in_polygon, under_polygon = tree.query(shapes[polygons], "contains")
    on_pixel, under_pixel = tree.query(centres[thin])
    others = np.concatenate([polygons[in_polygon], found.samples[thin[on_pixel]]])
    rows = np.concatenate([under_polygon, under_pixel])
    # A point or line that is on a polygon's pixel without being inside it merely touches it.
    real = np.concatenate([np.ones(len(in_polygon), bool), areas[found.samples[under_pixel]] == 0])
    differ = real & (labels[others] != found.labels[rows])
    others, rows, overruled = others[differ], rows[differ], np.zeros(len(found), bool)
    overruled[rows[areas[others] <= areas[found.samples[rows]] * (1 + 1e-9)]] = True
    return overruled, np.union1d(others, found.samples[rows])


def _row_numbers(rows: np.ndarray) -> np.ndarray:
    """Number the distinct rows of a table of non-negative integers from 0, in sorted order."""
    keys = np.ravel_multi_index(tuple(rows.T), rows.max(axis=0, initial=0) + 1)
    return np.asarray(np.unique(keys, return_inverse=True)[1], np.int64)
