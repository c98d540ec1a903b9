"""Quality screening of tiles, by the criteria of section 3.1 of the paper except for cloud and shadow."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from ..errors import MapTriageError
from ..legend import NO_CLASS
from ..options import SplitOptions
from ..progress import Progress
from ..rasters.bands import RGB, band_tags, choose_bands
from ..rasters.classes import class_bands
from ..rasters.photo import Photo
from ..rasters.reading import strips
from .labels import Labels, OpenTile
from .tiles import Tile

_BLACK = 0.02
"""A pixel is black if no band is brighter than this, on a scale of 0 to 1."""
_PREVIEW_SIZE = 512
_THUMBNAIL = 32


@dataclass(frozen=True)
class Drop:
    """A tile that screening rejected, with the reason and the detail that go into the log."""

    tile: Tile
    reason: str
    detail: str


@dataclass(frozen=True)
class _TileQuality:
    """The measurements that a tile is screened by.

    Attributes:
        border: The share of the tile that is black or nodata and connected to its edge.
        unlabelled: The share of the photo's valid pixels that have no label.
        contrast: The standard deviation of the brightness outside the border, on a scale of 0 to 1.
        thumbnail: A grey thumbnail with a mean of 0 and a norm of 1, so the dot product of two is their correlation.
    """

    border: float
    unlabelled: float
    contrast: float
    thumbnail: np.ndarray


def screen(
    tiles: Sequence[Tile], labels: Labels, options: SplitOptions, progress: Progress
) -> tuple[list[Tile], list[Drop]]:
    """Return the tiles that pass, and a ``Drop`` with the first reason against each of the others.

    Of a set of near-duplicates, the first tile is kept.
    """
    passed, thumbnails, drops = [], [], []
    for tile, part in progress.shares(tiles):
        has_photo, has_labels = (path is not None and path.exists() for path in (tile.image, tile.label))
        if not (has_photo and has_labels):
            drops.append(Drop(tile, "missing labels" if has_photo else "missing photo", "there is no such file"))
            continue
        try:
            with labels.open(tile) as opened:
                quality = _measure_quality(opened, part)
        except MapTriageError as error:
            if error.code != "grid_mismatch":
                raise
            drops.append(Drop(tile, "mismatched grids", "photo and labels differ in size or place"))
            continue
        if quality.border > options.max_border:
            drops.append(Drop(tile, "black border", f"{quality.border:.1%} of the tile"))
        elif quality.unlabelled > options.max_unlabelled:
            drops.append(Drop(tile, "missing labels", f"{quality.unlabelled:.1%} of the photo is unlabelled"))
        elif quality.contrast < options.min_contrast:
            drops.append(Drop(tile, "near-uniform", f"brightness deviates by {quality.contrast:.4f}"))
        else:
            passed.append(tile)
            thumbnails.append(quality.thumbnail)
    copies = _near_duplicates(np.array(thumbnails), options.max_similarity) if passed else {}
    for copy, (original, correlation) in sorted(copies.items()):
        drops.append(
            Drop(passed[copy], "near-duplicate", f"correlation {correlation:.3f} with {passed[original].name}")
        )
    return [tile for index, tile in enumerate(passed) if index not in copies], drops


def _measure_quality(opened: OpenTile, progress: Progress) -> _TileQuality:
    """Measure a tile. Labels are counted in full, and the photo is subsampled to about ``_PREVIEW_SIZE`` a side."""
    base_raster = opened.base_raster
    photo = Photo.of(
        base_raster,
        choose_bands(base_raster, RGB, ()) if len(band_tags(base_raster)) >= len(RGB) else class_bands(base_raster)[:1],
    )
    if base_raster.dtypes[0] != "uint8":
        photo = replace(photo, full_scale=photo.compute_stats(progress.part(0, 0)).full_scale)
    step = max(1, max(base_raster.shape) // _PREVIEW_SIZE)
    greys, darks, valid_pixels, unlabelled = [], [], 0, 0
    for window in progress.over(strips(base_raster.shape)):
        pixels, valid = photo.read(window)
        valid_pixels += int(valid.sum())
        unlabelled += int((valid & (opened.labels(window) == NO_CLASS)).sum())
        rows, cols = slice(-window.row_off % step, None, step), slice(None, None, step)
        greys.append(pixels[:, rows, cols].mean(axis=0))
        darks.append((pixels[:, rows, cols].max(axis=0) <= _BLACK) | ~valid[rows, cols])
    grey, dark = np.concatenate(greys), np.concatenate(darks)
    patches = ndimage.label(dark)[0]
    border = dark & np.isin(patches, np.concatenate([patches[0], patches[-1], patches[:, 0], patches[:, -1]]))
    smooth = ndimage.uniform_filter(grey, np.maximum(1, np.array(grey.shape) // _THUMBNAIL))
    small = smooth[np.ix_(*(((np.arange(_THUMBNAIL) + 0.5) * side / _THUMBNAIL).astype(int) for side in grey.shape))]
    small = small - small.mean()
    contrast = 0.0 if border.all() else float(grey[~border].std())
    return _TileQuality(
        float(border.mean()), unlabelled / max(valid_pixels, 1), contrast, small / max(np.linalg.norm(small), 1e-9)
    )


def _near_duplicates(thumbnails: np.ndarray, similarity: float) -> dict[int, tuple[int, float]]:
    """Map the index of each near-duplicate to the index of the earlier tile that is kept, and their correlation.

    Coarser thumbnails are never further apart than the full ones, so a k-d tree of them finds all the candidates.
    """
    side = _THUMBNAIL // 4
    coarse = thumbnails.reshape(-1, 4, side, 4, side).sum(axis=(2, 4)).reshape(-1, 16) / side
    tree, flat = KDTree(coarse), thumbnails.reshape(len(thumbnails), -1)
    copies: dict[int, tuple[int, float]] = {}
    for index in range(len(flat)):
        if index not in copies:
            near = np.array(tree.query_ball_point(coarse[index], np.sqrt(2 - 2 * similarity)), int)
            near = near[near > index]
            for other, correlation in zip(near.tolist(), np.minimum(flat[near] @ flat[index], 1).tolist()):
                if correlation > similarity:
                    copies.setdefault(other, (index, correlation))
    return copies
