"""The audit's sampling design: a random sample of pixels, stratified by mapped class and drawn with the queue."""

from __future__ import annotations

from functools import partial

import numpy as np
import shapely
from rasterio.windows import Window

from ..errors import MapTriageError
from ..legend import NO_CLASS
from ..mosaic.mosaic import Mosaic
from ..mosaic.reader import BLOCK_SIDE, open_mosaic_sheet
from ..options import QueueOptions
from ..prefetch import prefetch_map
from ..progress import Progress
from ..rasters.grid import Grid
from ..rasters.pixel_area import pixel_areas
from ..rasters.reading import one_pass
from ..store.queue_info import Stratum

FLOOR = 10
BACKGROUND_FLOOR = 30
_CANDIDATE = [("key", "f8"), ("sheet", "i8"), ("row", "i8"), ("col", "i8"), ("area", "f8"), ("index", "i8")]


def allocate(total: int, areas: np.ndarray, pixels: np.ndarray, background: int | None) -> np.ndarray:
    """Divide ``total`` points among the strata, and return the number for each.

    A stratum gets about its share of the area, at least its floor, and no more than its number of ``pixels``. The floor
    is higher for the stratum ``background``. In a small sample the floors shrink until they take half of it, but not
    below the two points that a variance needs.
    """
    floors = np.where(np.arange(len(areas)) == background, BACKGROUND_FLOOR, FLOOR) * (pixels > 0)
    floors = np.minimum(np.maximum(2, (floors * min(1, total / 2 / max(floors.sum(), 1))).astype(int)), pixels)
    points = np.zeros(len(areas), np.int64)
    for _ in range(min(total, pixels.sum())):
        # Webster's apportionment method, once the floors are filled.
        priorities = np.where(points < pixels, areas / (points + 0.5), -1)
        short = np.flatnonzero(points < floors)
        points[min(short, key=lambda index: (points[index], -areas[index])) if len(short) else priorities.argmax()] += 1
    return points


def interleave(points: np.ndarray) -> np.ndarray:
    """Return each point's stratum in answering order, given the number of ``points`` in each stratum.

    Every prefix of the result has the strata in about the planned proportions.
    """
    strata = np.repeat(np.arange(len(points)), points)
    position = (np.arange(len(strata)) - np.searchsorted(strata, strata) + 0.5) / points[strata]
    return strata[np.argsort(position, kind="stable")]


def draw_audit(
    mosaic: Mosaic, options: QueueOptions, progress: Progress
) -> tuple[dict[str, np.ndarray], list[Stratum]]:
    """Draw the audit's sample from a mosaic.

    Returns:
        The points as columns in answering order, where ``index`` is the class index, and a stratum for each class that
        occurs on the map.

    Raises:
        MapTriageError: Only the background is to be audited, and the map has none.
    """
    legend = mosaic.sheets[0].legend
    candidates, pixels, areas = _scan_candidates(mosaic, options, progress)
    sampled = pixels
    if options.audit_scope == "background" and options.audit:
        sampled = pixels * (np.arange(len(legend)) == legend.background)
        if not sampled.any():
            raise MapTriageError("no_background_to_audit", path=mosaic.sheets[0].classes)
    points = allocate(options.audit, areas, sampled, legend.background)
    if 0 < options.audit < (needed := int(np.minimum(sampled, 2).sum())):
        progress.warn(MapTriageError("audit_too_small", count=options.audit, needed=needed))
    strata = interleave(points)
    chosen = np.empty(len(strata), _CANDIDATE)
    for index, count in enumerate(points):
        chosen[strata == index] = candidates[candidates["index"] == index][:count]
    geometry = np.empty(len(chosen), object)
    for number in np.unique(chosen["sheet"]):
        here = chosen["sheet"] == number
        centres = shapely.points(chosen["col"][here] + 0.5, chosen["row"][here] + 0.5)
        geometry[here] = mosaic.geometries_to_map(mosaic.sheets[number], centres)
    probabilities = np.where(points == pixels, np.inf, points)[strata] * chosen["area"] / areas[strata]
    columns = {name: chosen[name] for name in ("index", "sheet", "row", "col")}
    return {**columns, "inclusion_probability": probabilities.clip(max=1), "geometry": geometry}, [
        Stratum(code, int(count), float(area), int(planned))
        for code, count, area, planned in zip(legend.codes, pixels, areas, points)
        if count
    ]


def _scan_candidates(
    mosaic: Mosaic, options: QueueOptions, progress: Progress
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Read the map once, and return candidate pixels in random order, and each class's pixel count and area.

    Each pixel gets an exponential random key with its ground area as the rate (Efraimidis and Spirakis). The lowest
    keys of a class are then a sample without replacement in which every square metre has the same chance, and so is
    every prefix of them.
    """
    count = len(mosaic.sheets[0].legend)
    rng = np.random.default_rng([options.seed, 1]) if options.audit else None
    pixels, areas = np.zeros(count, np.int64), np.zeros(count)
    kept, ceilings = np.empty(0, _CANDIDATE), np.full(NO_CLASS + 1, np.inf)
    ceilings[NO_CLASS] = 0
    for number, part in progress.shares(range(len(mosaic.sheets))):
        with open_mosaic_sheet(mosaic, number) as reader, one_pass(reader.raster.dataset, BLOCK_SIDE):
            for window, ground, keys in prefetch_map(
                partial(_random_keys, reader.sheet.grid, rng), part.over(reader.windows())
            ):
                indices = reader.read(window).ravel()
                pixels += np.bincount(indices, minlength=count)[:count]
                areas += np.bincount(indices, ground, count)[:count]
                if keys is None:
                    continue
                found = np.flatnonzero(keys < ceilings[indices])
                found = found[_lowest(keys[found], indices[found], options.audit)]
                rows, cols = np.divmod(found, window.width)
                place = np.full(len(found), number), rows + window.row_off, cols + window.col_off
                new = np.rec.fromarrays([keys[found], *place, ground[found], indices[found]], dtype=_CANDIDATE)
                kept = np.concatenate([kept, new])
                kept = kept[_lowest(kept["key"], kept["index"], options.audit)]
                for index in np.flatnonzero(np.bincount(kept["index"]) == options.audit):
                    ceilings[index] = kept["key"][kept["index"] == index][-1]
    return kept, pixels, areas


def _random_keys(
    grid: Grid, rng: np.random.Generator | None, window: Window
) -> tuple[Window, np.ndarray, np.ndarray | None]:
    """Return the window, its pixels' ground areas, and their random keys if there is a sample to draw."""
    ground = pixel_areas(grid, window).ravel()
    return window, ground, rng.standard_exponential(len(ground)) / ground if rng else None


def _lowest(keys: np.ndarray, indices: np.ndarray, count: int) -> np.ndarray:
    """Return the positions of each class's ``count`` lowest keys, sorted by class and then by key."""
    order = np.lexsort((keys, indices))
    ordered = indices[order]
    return order[np.arange(len(order)) - np.searchsorted(ordered, ordered) < count]
