"""The clicks that the outline tool's networks are fitted to. None is on a test scene or on a benchmark's tile.

The photos are windows of the train and val scenes, of FLAIR, and of generated scenes. Each has a map by the starter
model, and one made by spoiling its labels, which stands for a third-party map that is out of date.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import rasterio
import shapely
from rasterio import features
from scipy import ndimage

from maptriage.engine import segment
from maptriage.engine.geometry.boxes import Box, overlap
from maptriage.engine.legend import NO_CLASS
from maptriage.engine.outlining.frames import CORE, MARGIN, SIDE, Frame
from maptriage.engine.outlining.picture import Picture
from maptriage.engine.rasters.connected_components import label_regions
from maptriage.engine.rasters.reading import window_of

from .outlines import deepest, mapped_crop
from .scenes import DATA
from .scoring import UNLABELLED, band

_WINDOWS = {("train", "scene1"): 9, ("train", "scene4"): 12, ("train", "scene7"): 12, ("val", "scene2"): 15}
_FLAIR_WINDOWS, _GENERATED_WINDOWS = 12, 10
_FLAIR_CLASSES = {1: 1, 18: 1, 3: 2, 5: 4, 13: 4, 6: 3, 7: 3, 8: 3, 9: 3, 16: 3, 17: 3}
"""The starter's class for each of FLAIR's. The others are land."""
SHARP_SOURCES = ("flair", "generated")
"""The sources whose labels follow the things in the photo closely."""
_CLASSES, _CORE = 5, np.s_[MARGIN:-MARGIN, MARGIN:-MARGIN]


@dataclass(frozen=True)
class Example:
    """A click at ``point``, a row and a column, on a picture whose true classes are ``truth``."""

    source: str
    picture: Picture
    truth: np.ndarray
    point: tuple[int, int]


def examples(work: Path) -> Iterator[Example]:
    """Yield the clicks, those on one photo in a row. ``work`` keeps the starter's maps."""
    random = np.random.default_rng(0)
    windows = [*_dubai(work, random), *_flair(random)]
    by_starter = _starter_maps(windows, work, random)
    windows += [("generated", *_generated(random)) for _ in range(_GENERATED_WINDOWS)]
    unknown = np.full((SIDE, SIDE), np.nan, np.float32), np.full((SIDE, SIDE), NO_CLASS, np.uint8)
    for number, (source, rgb, truth) in enumerate(windows):
        is_sharp = source in SHARP_SOURCES
        maps = [(_spoiled(truth, random), unknown, 6 if is_sharp else 3) for _ in range(1 + (source == "generated"))]
        if number < len(by_starter):
            mapped, *doubts = by_starter[number]
            maps.append((mapped, (doubts[0], doubts[1]) if number % 6 else unknown, 5 if is_sharp else 12))
        for mapped, known, count in maps:
            picture = Picture(Frame(0, 0, 0), rgb / np.float32(255), mapped, lambda known=known: known)  # type: ignore[misc]
            points = _error_points((mapped != truth) & (truth != UNLABELLED), count)
            if is_sharp:
                # A reviewer also clicks the part of a house or a pond that is mapped correctly.
                inner = ndimage.minimum_filter(truth, 5) == ndimage.maximum_filter(truth, 5)
                right = np.argwhere((inner & (mapped == truth) & (truth > 0))[_CORE]) + MARGIN
                points += [(row, col) for row, col in random.permutation(right)[:2].tolist()]
            yield from (Example(source, picture, truth, point) for point in points)


def _error_points(errors: np.ndarray, count: int) -> list[tuple[int, int]]:
    """Return the deepest points of the errors in a frame's core, each some way from the ones before."""
    left = errors[_CORE].copy()
    points: list[tuple[int, int]] = []
    rows, cols = np.ogrid[:CORE, :CORE]
    while len(points) < count and (found := deepest(left))[2] >= 2:
        left &= np.hypot(rows - found[0], cols - found[1]) > 2 * found[2] + 8
        points.append((found[0] + MARGIN, found[1] + MARGIN))
    return points


def _dubai(work: Path, random: np.random.Generator) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    crop = mapped_crop("scene2", work)
    shift = (crop.window.row_off, crop.window.col_off) * 2
    kept_out = [tuple(np.add(tile, shift).tolist()) for tile in crop.tiles]
    for (partition, scene), count in _WINDOWS.items():
        truth = band(DATA / "dubai" / partition / "label" / f"{scene}.tif")
        taken: list[Box] = []
        with rasterio.open(DATA / "dubai" / partition / "image" / f"{scene}.tif") as photo:
            for top, left in random.integers(0, np.subtract(truth.shape, SIDE), (5000, 2)).tolist():
                window = window_of((top, left, top + SIDE, left + SIDE))
                core = top + MARGIN, left + MARGIN, top + MARGIN + CORE, left + MARGIN + CORE
                middle = top + 2 * MARGIN, left + 2 * MARGIN, top + CORE, left + CORE
                if len(taken) == count or any(overlap(middle, other) for other in taken):
                    continue
                if partition == "val" and any(overlap(core, tile) for tile in kept_out):
                    continue
                labels = truth[window.toslices()]
                if np.bincount(labels.ravel()).max() < 0.9 * labels.size:
                    taken.append(middle)
                    yield partition, photo.read(window=window), labels


def _flair(random: np.random.Generator) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    to_starter = np.array([_FLAIR_CLASSES.get(code, 0) for code in range(256)], np.uint8)
    paths = sorted((DATA / "flair" / "label").glob("*.tif"))
    for path in sorted(paths, key=lambda path: np.bincount(to_starter[band(path)].ravel()).max())[:_FLAIR_WINDOWS]:
        top, left = random.integers(0, 512 - SIDE, 2).tolist()
        window = window_of((top, left, top + SIDE, left + SIDE))
        with rasterio.open(DATA / "flair" / "image" / path.name) as photo:
            yield "flair", photo.read([1, 2, 3], window=window), to_starter[band(path)][window.toslices()]


def _starter_maps(
    windows: list[tuple[str, np.ndarray, np.ndarray]], work: Path, random: np.random.Generator
) -> list[tuple[np.ndarray, ...]]:
    """Return the classes, risk and runner-up of each window. The train scenes are tinted, as the starter knows them."""
    tinted = []
    for source, rgb, _ in windows:
        amount = random.uniform(0.3, 1) if source == "train" else 0
        gamma, gains = np.exp(amount * random.normal(0, 0.5)), np.exp(amount * random.normal(0, 0.1, (3, 1, 1)))
        tinted.append((255 * (rgb / 255) ** gamma * gains).clip(0, 255).astype(np.uint8))
    columns, path = 6, work / "windows.tif"
    tinted += tinted[: -len(tinted) % columns]
    mosaic = np.block([tinted[start : start + columns] for start in range(0, len(tinted), columns)])
    with rasterio.open(path, "w", "GTiff", mosaic.shape[2], mosaic.shape[1], 3, dtype="uint8") as photo:
        photo.write(mosaic)
    sheet = segment(path, work, resolution="native", collar="keep").sheets[0]
    layers = band(sheet.classes), band(sheet.uncertainty, "risk"), band(work / "windows_runner_up.tif")
    corners = (np.multiply(divmod(number, columns), SIDE) for number in range(len(windows)))
    return [tuple(layer[top : top + SIDE, left : left + SIDE] for layer in layers) for top, left in corners]


def _blob(random: np.random.Generator, radius: float, centre: np.ndarray) -> shapely.Geometry:
    """Return a rotated rectangle or a rounded shape."""
    if random.random() < 0.55:
        shape = shapely.box(-radius, -radius * random.uniform(0.4, 1), radius, radius * random.uniform(0.4, 1))
    else:
        angles = np.linspace(0, 2 * np.pi, 60)[:-1]
        radii = radius * (1 + sum(random.normal(0, 0.1) * np.sin(k * angles + random.uniform(0, 6)) for k in (2, 3, 4)))
        shape = shapely.Polygon(np.transpose([radii * np.cos(angles), radii * np.sin(angles)]))
    angle = random.uniform(0, np.pi) * (random.random() < 0.7)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    return shapely.transform(shape, lambda points: points @ turn + centre)


def _noise(random: np.random.Generator, sigma: float) -> np.ndarray:
    noise = ndimage.gaussian_filter(random.normal(size=(SIDE, SIDE)), sigma)
    return np.asarray(noise / noise.std())


def _generated(random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return a photo of fields, ponds, a road and roofs with sharp borders, and its classes."""
    road = shapely.LineString([(0, random.uniform(0, SIDE)), (SIDE, random.uniform(0, SIDE))])
    shapes = [(_blob(random, np.exp(random.uniform(3.5, 5.6)), random.uniform(0, SIDE, 2)), x) for x in (3, 4, 3, 4)]
    shapes.sort(key=lambda item: -item[0].area)
    shapes += [(road.buffer(random.uniform(3, 8)), 2)]
    shapes += [(_blob(random, random.uniform(6, 36), random.uniform(40, SIDE - 40, 2)), 1) for _ in range(9)]
    objects = features.rasterize([(shape, number) for number, (shape, _) in enumerate(shapes, 1)], (SIDE, SIDE))
    truth = np.array([0, *(code for _, code in shapes)], np.uint8)[objects]
    colours = random.uniform(40, 215, (_CLASSES, 1)) + random.normal(0, 28, (_CLASSES, 3))
    texture = _noise(random, random.uniform(1, 5)) * random.uniform(0, 9, _CLASSES)[truth] * random.integers(2)
    rgb = np.moveaxis(colours[truth], 2, 0) + texture + random.normal(0, random.uniform(1, 12), (3, SIDE, SIDE))
    return rgb.clip(0, 255).astype(np.uint8), truth


def _spoiled(truth: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Return the labels with objects missing, cut short, swollen, mislabelled or invented."""
    mapped = np.where(truth == UNLABELLED, np.uint8(0), truth)
    labels = label_regions(mapped)[0]
    sizes = np.bincount(labels[_CORE].ravel(), minlength=labels.max() + 1)
    for label in random.permutation(np.flatnonzero(sizes > 120))[:9]:
        mask, action = labels == label, random.integers(6)
        own, places = int(mapped[mask][0]), np.argwhere(mask)
        patch = _blob(
            random, min(np.sqrt(len(places)) * random.uniform(0.3, 0.8), 90), random.permutation(places)[0][::-1]
        )
        near = features.rasterize([patch], (SIDE, SIDE)) > 0
        around = np.bincount(mapped[ndimage.binary_dilation(mask) & ~mask], minlength=1).argmax()
        other = (own + random.integers(1, _CLASSES)) % _CLASSES
        if action < 2 and own:
            mapped[mask] = around
        elif action == 2 and own:
            mapped[mask] = other
        elif action == 3:
            mapped[near] = own
        else:
            mapped[mask & near] = around if own and action == 4 else other
    rows, cols = np.indices(truth.shape) + random.choice([0, 0, 1, 2]) * np.array([_noise(random, 8) for _ in range(2)])
    return np.asarray(mapped[rows.round().astype(int).clip(0, SIDE - 1), cols.round().astype(int).clip(0, SIDE - 1)])
