"""``python -m benchmarks.net_change``: what the active-learning order gains from measuring the net change.

A simulated reviewer works through a real session until 20% of the effort is spent. At each unit it fixes the patches of
wrong pixels that touch the unit, as far as they lie within ``VIEW`` pixels of it. The score is the share of the map's
wrong pixels that are gone. It is measured once with the net change, and once with the journal's own counts alone.
"""

from __future__ import annotations

import argparse
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
import shapely
from rasterio import features
from scipy import ndimage

from maptriage.engine import queue
from maptriage.engine.jobs.simulate import HEADLINE_EFFORT
from maptriage.engine.review.session import ReviewSession, ShapeFix

from .markdown import table

VIEW = 48
SMALLEST_PATCH = 64
UNITS: dict[str, dict[str, Any]] = {"Tiles": {"tile_size": 128}, "Polygons": {"unit": "polygon"}}


def errors_removed(path: Path, classes: Path, labels: Path, measured: bool, redraws: bool) -> float:
    """Review a queue, and return the share of the wrong pixels that are gone.

    With ``redraws``, the reviewer first erases each unit that has a fix, and then draws all of it again.
    """
    with rasterio.open(classes) as raster, rasterio.open(labels) as reference:
        now, transform, truth = raster.read(1), raster.transform, reference.read(1)
    session = ReviewSession(path, "simulated", path.parent)
    truth = np.where(np.isin(truth, codes := session.info.legend.codes), truth, now)
    if not measured:
        session.review.net_changes.original = None
    wrong, cost = int((now != truth).sum()), session.info.settings["unit_cost"]
    budget = HEADLINE_EFFORT * (session.units.pixels + cost).sum()
    while (unit := session.unit) and (budget := budget - unit.pixels - cost) >= 0:
        outline = shapely.from_wkb(session.review.geometry(unit.unit_id))
        (left, top), (right, bottom) = (
            ~transform * corner for corner in np.reshape(outline.bounds, 4)[[[0, 3], [2, 1]]]
        )
        row, col = max(0, round(top) - VIEW), max(0, round(left) - VIEW)
        view = np.s_[row : round(bottom) + VIEW, col : round(right) + VIEW]
        placed, before = transform * rasterio.Affine.translation(col, row), now[view].copy()
        inside = features.rasterize([outline], before.shape, transform=placed) > 0
        patches = ndimage.label(before != truth[view])[0]
        touching = np.unique(patches[inside & (patches > 0)])
        fixed = np.isin(patches, touching[np.bincount(patches.ravel())[touching] >= SMALLEST_PATCH])
        now[view][fixed], fixes = truth[view][fixed], []
        if redraws and fixed.any():
            erased = next(code for code in codes if code != unit.mapped)
            fixes.append(ShapeFix(outline.wkb, erased, None, int((before[inside] != erased).sum())))
            before[inside] = erased
        fixes += _shapes(before, now[view], placed, codes)
        session.relabel_shapes(fixes, "", finish=True) if fixes else session.decide(unit, "correct", "")
    return 1 - int((now != truth).sum()) / wrong


def _shapes(before: np.ndarray, after: np.ndarray, transform: rasterio.Affine, codes: list[int]) -> Iterator[ShapeFix]:
    """Yield one correction for each class that some pixels get."""
    for code in codes:
        if (mask := (before != after) & (after == code)).any():
            parts = features.shapes(mask.astype(np.uint8), mask, transform=transform)
            outline = shapely.MultiPolygon([shapely.geometry.shape(part) for part, _ in parts])
            yield ShapeFix(outline.wkb, code, None, int(mask.sum()))


def main() -> None:
    """Print the table for one mapped scene."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("classes", type=Path, help="A class raster from segment.")
    parser.add_argument("labels", type=Path, help="Its reference labels, with the same grid and codes.")
    arguments, rows = parser.parse_args(), []
    for name, options in UNITS.items():
        with tempfile.TemporaryDirectory() as folder:
            built = queue([arguments.classes], Path(folder, "built", "queue.gpkg"), audit=0, **options).queue.parent
            for redraws in (False, True):
                scores = []
                for measured in (False, True):
                    path = shutil.copytree(built, Path(folder, f"{redraws}_{measured}")) / "queue.gpkg"
                    scores.append(errors_removed(path, arguments.classes, arguments.labels, measured, redraws))
                rows.append([name, "Erases and redraws" if redraws else "Fixes", *(f"{x:.1%}" for x in scores)])
    print("\n".join(table(["Unit", "The reviewer", "The journal's counts", "Net change"], *rows)))


if __name__ == "__main__":
    main()
