"""Writing a sheet's new rasters, which follow a new model except where a person has decided."""

from __future__ import annotations

import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from rasterio.io import DatasetReader
from rasterio.vrt import WarpedVRT

from ..files.atomic import signature
from ..files.paths import relative
from ..geometry.boxes import Box
from ..inference.write_rasters import UNCERTAINTY_BITS
from ..legend import NO_CLASS
from ..mosaic.reader import BLOCK_SIDE
from ..progress import Progress
from ..rasters.grid import Grid
from ..rasters.pixel_area import pixel_areas
from ..rasters.reading import blocks, box_of, open_raster, read
from ..rasters.tags import Tags, sibling
from ..rasters.writing import Bands, new_raster
from ..similar.sheets import ReviewSheet
from ..teaching.task import match_classes

_KINDS = ("classes", "runner_up", "uncertainty")


@dataclass(frozen=True)
class NewSheet:
    """A sheet's new class raster, and how it differs from the old one.

    Attributes:
        old: The sheet of the review.
        classes: The new class raster, which has the old one's grid and legend.
        changed: The number of changed pixels in each block.
        areas: The changed area by old and new class code, in the queue's area unit.
        mapped_area: The area of all pixels that have a class.
    """

    old: ReviewSheet
    classes: Path
    changed: dict[Box, int]
    areas: Counter[tuple[int, int]]
    mapped_area: float


def write_new_sheet(old: ReviewSheet, draft: Path, tags: Tags, folder: Path, progress: Progress) -> NewSheet:
    """Write the rasters of the class raster ``draft``, which has these ``tags``, into ``folder`` on the old grid.

    Where a person has decided, the old map's pixels are kept, with no uncertainty. The review's corrections and
    verdicts then carry over to the same result. Pixels that had no class get none.
    """
    legend, grid, codes = old.sheet.legend, old.sheet.grid, np.array(old.sheet.legend.codes)
    to_index = np.full(2**16, NO_CLASS, np.uint8)
    to_index[tags.legend.codes] = [NO_CLASS if index < 0 else index for index in match_classes(tags.legend, legend)]
    paths = {kind: sibling(folder / old.sheet.classes.name, kind) for kind in _KINDS}
    files = {name: relative(path, folder) for name, path in {"photo": Path(tags.photo), **paths}.items()}
    run_id, changed, areas, total = str(uuid.uuid4()), {}, Counter[tuple[int, int]](), 0.0
    tags = replace(tags, legend=legend, files=files, run_id=run_id, signature=signature(tags.signature, run_id))
    with ExitStack() as stack:
        drafts = {kind: stack.enter_context(_on_grid(sibling(draft, kind), grid)) for kind in _KINDS}
        bands = {
            "classes": Bands.of_classes("class", legend),
            "runner_up": Bands.of_classes("runner_up", legend),
            "uncertainty": Bands(tags.settings["measures"], mantissa_bits=UNCERTAINTY_BITS),
        }
        writers = {
            kind: stack.enter_context(
                new_raster(path, path, grid, bands[kind], replace(tags, kind=kind).encode(), BLOCK_SIDE)
            )
            for kind, path in paths.items()
        }
        for window in progress.over(blocks(grid.shape, BLOCK_SIDE, BLOCK_SIDE)):
            box = box_of(window)
            mapped = old.mapped(box)
            first, second = (to_index[read(drafts[kind], 1, window)] for kind in _KINDS[:2])
            valid, kept = mapped != NO_CLASS, old.decided(box, mapped, prompted=True)[1] | (first == NO_CLASS)
            classes = np.where(kept, mapped, first)
            runner_up = np.where(classes == first, second, first)
            measures = read(drafts["uncertainty"], list(drafts["uncertainty"].indexes), window)
            writers["classes"].write(window, codes.take(classes, mode="clip")[None], valid)
            writers["runner_up"].write(
                window, codes.take(runner_up, mode="clip")[None], valid & (runner_up != NO_CLASS)
            )
            writers["uncertainty"].write(window, np.where(kept, np.float32(0), measures), valid)
            differs, sizes = valid & (classes != mapped), pixel_areas(grid, window)
            sums = np.bincount(mapped[differs].astype(np.int64) * len(codes) + classes[differs], sizes[differs])
            for pair in np.flatnonzero(sums).tolist():
                areas[int(codes[pair // len(codes)]), int(codes[pair % len(codes)])] += sums[pair]
            changed[box], total = int(differs.sum()), total + float(sizes[valid].sum())
    return NewSheet(old, paths["classes"], changed, areas, total)


@contextmanager
def _on_grid(path: Path, grid: Grid) -> Iterator[DatasetReader]:
    """Open a raster, resampled to ``grid`` if the new model has another pixel size than the old map."""
    with open_raster(path) as dataset:
        if dataset.shape == grid.shape:
            yield dataset
            return
        height, width = grid.shape
        with WarpedVRT(dataset, crs=grid.crs, transform=grid.transform, width=width, height=height) as warped:
            yield warped
