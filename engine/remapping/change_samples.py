"""A random sample of the pixels that a new map changes, each with pictures of its surroundings before and after."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..geometry.boxes import Box, overlap
from ..options import SegmentOptions
from ..progress import Progress
from ..rasters.classes import ClassRaster
from ..rasters.reading import open_raster, window_of
from ..similar.sheet_photos import photo_on_grid
from ..teaching.photos import open_photos
from .new_map import NewSheet

SAMPLES, SIDE = 24, 144
_DIM_BELOW = 0.5


def change_samples(
    sheets: Sequence[NewSheet], hidden: Sequence[int] | None, progress: Progress
) -> list[dict[str, Any]]:
    """Return up to ``SAMPLES`` places in random order. Each changed pixel is equally likely to be one.

    Args:
        sheets: The new sheets.
        hidden: The sheet, row and column of a pixel that no picture may show, such as a blind audit point.
        progress: Receives the progress.

    Returns:
        For each place, ``photo`` as RGB bytes of shape (row, column, 3), the class indices ``before`` and ``after``
        with the corrections applied to both, and the ``row`` and ``col`` of the sampled pixel in those arrays.
    """
    blocks = [(sheet, box) for sheet in sheets for box, count in sheet.changed.items() if count]
    counts = np.array([sheet.changed[box] for sheet, box in blocks])
    if not blocks:
        return []
    generator = np.random.default_rng()
    drawn = np.minimum(generator.multinomial(SAMPLES, counts / counts.sum()), counts)
    pixels: dict[int, list[tuple[int, int]]] = {}
    for (sheet, box), count in zip(blocks, drawn.tolist()):
        if count:
            chosen = generator.choice(
                np.argwhere(_new_classes(sheet, box) != sheet.old.mapped(box)), count, replace=False
            )
            pixels.setdefault(sheet.old.index, []).extend((chosen + box[:2]).tolist())
    samples = []
    for sheet, part in progress.shares([sheet for sheet in sheets if sheet.old.index in pixels]):
        with open_photos([sheet.old.sheet.photo or Path()], None, SegmentOptions(), part) as photos:
            reader = photo_on_grid(photos.items[0], sheet.old)
            for row, col in pixels[sheet.old.index]:
                box = _box_around(row, col, sheet.old.box)
                if (
                    hidden
                    and hidden[0] == sheet.old.index
                    and overlap(box, (hidden[1], hidden[2], hidden[1] + 1, hidden[2] + 1))
                ):
                    continue
                before, decided = sheet.old.decided(box, sheet.old.mapped(box), prompted=True)
                after, photo = np.where(decided, before, _new_classes(sheet, box)), _rgb(reader.read(window_of(box))[0])
                samples.append(
                    {"photo": photo, "before": before, "after": after, "row": row - box[0], "col": col - box[1]}
                )
    return [samples[index] for index in generator.permutation(len(samples))]


def _new_classes(sheet: NewSheet, box: Box) -> np.ndarray:
    with open_raster(sheet.classes) as dataset:
        return ClassRaster(dataset, sheet.old.sheet.legend).read(window_of(box))


def _box_around(row: int, col: int, whole: Box) -> Box:
    top, left = (max(0, min(middle - SIDE // 2, end - SIDE)) for middle, end in zip((row, col), whole[2:]))
    return top, left, min(top + SIDE, whole[2]), min(left + SIDE, whole[3])


def _rgb(pixels: np.ndarray) -> np.ndarray:
    """Convert pixels (band, row, column) in 0–1 to a picture. A dim one is brightened, up to fourfold."""
    colours = pixels[:3] if len(pixels) >= 3 else pixels[[0, 0, 0]]
    gain = np.clip(_DIM_BELOW / max(float(np.quantile(colours, 0.99)), 1e-6), 1, 4)
    return np.ascontiguousarray((255 * gain * colours).clip(0, 255).astype(np.uint8).transpose(1, 2, 0))
