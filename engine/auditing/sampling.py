"""Drawing the audit's points: a stratified random sample of pixels without replacement."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np
import shapely

from ..errors import MapTriageError
from ..legend import NO_CLASS, Legend
from ..mosaic.mosaic import Mosaic
from ..options import QueueOptions
from ..options.queues import MAX_AUDIT_POINTS
from ..progress import Progress
from ..store.audit_design import AuditDesign
from ..store.queue_info import Stratum
from .allocation import STRATUM_FLOOR, NeymanAllocation, allocate, covering_order, interleave
from .risk_cells import AuditBlock, measure_cells, read_audit_blocks
from .stratification import stratify

_PIXEL = [("key", "f8"), ("stratum", "i8"), ("sheet", "i8"), ("row", "i8"), ("col", "i8"), ("area", "f8")]


@dataclass(frozen=True)
class AuditSample:
    """The audit that is drawn with a queue.

    Attributes:
        points: The points as columns in answering order. ``index`` is the class index, and ``stratum`` the index of the
            design stratum.
        classes: Each class that occurs on the map.
        design: The strata if they are finer than the classes, and otherwise None.
    """

    points: dict[str, np.ndarray]
    classes: list[Stratum]
    design: AuditDesign | None


def planned_points(options: QueueOptions, sheets: int) -> int:
    """Return how many points the options ask for, or raise ``MapTriageError`` if they are too many."""
    count = options.audit_per_sheet * sheets if options.audit_per_sheet else options.audit
    if count > MAX_AUDIT_POINTS:
        raise MapTriageError("audit_too_large", count=count, limit=MAX_AUDIT_POINTS)
    return count


def draw_audit(
    mosaic: Mosaic, names: Sequence[str], options: QueueOptions, by_risk: bool, progress: Progress
) -> AuditSample:
    """Design and draw a queue's audit. ``names`` are the sheets', and ``by_risk`` requires that they all have risk.

    Raises:
        MapTriageError: Only the background is to be audited, and the map has none.
    """
    legend, per_sheet = mosaic.sheets[0].legend, bool(options.audit_per_sheet)
    size, only_background = options.audit_per_sheet or options.audit, options.audit_scope == "background"
    sizes, areas = measure_cells(mosaic, by_risk, progress.part(0, 0.5))
    pixels = sizes.pixels.sum(axis=(0, 2))
    if only_background and size and (legend.background is None or not pixels[legend.background]):
        raise MapTriageError("no_background_to_audit", path=mosaic.sheets[0].classes)
    design = stratify(sizes, legend, names, size, per_sheet, only_background)
    allocation, every = NeymanAllocation(design.strata, legend), np.arange(len(design.strata))
    samples = [np.array(own, int) for own in design.strata_by_sheet(len(names))] if per_sheet else [every]
    _warn_if_too_small(allocation, samples, size, per_sheet, progress)
    if by_risk or per_sheet:
        for among in samples:
            allocation.fill(size, among)
        order = covering_order(allocation.points, np.random.default_rng([options.seed, 2]))
        stratum_areas = np.array([stratum.area for stratum in design.strata])
    else:
        audited = allocation.by_class(allocation.pixels, every).astype(np.int64)
        allocation.points = allocate(size, areas, audited, legend.background)[allocation.classes]
        order, stratum_areas = interleave(allocation.points), areas[allocation.classes]
    chosen = draw_pixels(mosaic, range(len(names)), design, order, [options.seed, 1], progress.part(0.5, 1))
    counts = np.where(allocation.points == allocation.pixels, np.inf, allocation.points)
    columns = {
        **{name: chosen[name] for name in ("stratum", "sheet", "row", "col")},
        "index": allocation.classes[order],
        "design_stratum": np.array([stratum.name for stratum in design.strata], object)[order],
        "inclusion_probability": (counts[order] * chosen["area"] / stratum_areas[order]).clip(max=1),
        "geometry": pixel_centres(mosaic, chosen),
    }
    by_class = zip(legend.codes, pixels, areas, allocation.by_class(allocation.points, every))
    classes = [Stratum(code, int(count), float(area), int(points)) for code, count, area, points in by_class if count]
    return AuditSample(columns, classes, design if by_risk or per_sheet else None)


def _warn_if_too_small(
    allocation: NeymanAllocation, samples: list[np.ndarray], size: int, per_sheet: bool, progress: Progress
) -> None:
    needed = max(int(allocation.by_class(allocation.pixels, x).clip(max=STRATUM_FLOOR).sum()) for x in samples)
    if 0 < size < needed and per_sheet:
        progress.warn(MapTriageError("sheet_audit_too_small", count=size, needed=needed))
    elif 0 < size < needed:
        progress.warn(MapTriageError("audit_too_small", count=size, needed=needed))


def pixel_centres(mosaic: Mosaic, chosen: np.ndarray) -> np.ndarray:
    """Return the centres of the pixels that ``draw_pixels`` has chosen, as points in the queue's CRS."""
    geometry = np.empty(len(chosen), object)
    for number in np.unique(chosen["sheet"]):
        here = chosen["sheet"] == number
        centres = shapely.points(chosen["col"][here] + 0.5, chosen["row"][here] + 0.5)
        geometry[here] = mosaic.geometries_to_map(mosaic.sheets[number], centres)
    return geometry


def draw_pixels(
    mosaic: Mosaic,
    sheets: Sequence[int],
    design: AuditDesign,
    order: np.ndarray,
    seed: Sequence[int],
    progress: Progress,
    taken: Mapping[int, np.ndarray] = MappingProxyType({}),
) -> np.ndarray:
    """Draw one pixel for each entry of ``order`` from the stratum that it names.

    Each pixel gets an exponential random key with its ground area as the rate (Efraimidis and Spirakis). The lowest
    keys of a stratum are then a sample without replacement in which every square metre has the same chance, and so is
    every prefix of them.

    Args:
        mosaic: The map.
        sheets: The sheets to read, which must hold all pixels of those strata.
        design: The strata.
        order: The index of each point's stratum.
        seed: The seed of the keys.
        progress: Receives progress.
        taken: By sheet, the row and column of each pixel that may not be drawn, in the shape (pixels, 2).

    Returns:
        A record for each point, with the fields ``stratum``, ``sheet``, ``row``, ``col`` and its pixel's ``area``.
    """
    chosen, wanted = np.empty(len(order), _PIXEL), np.bincount(order, minlength=len(design.strata))
    pixels, areas = np.array([(stratum.pixels, stratum.area) for stratum in design.strata]).reshape(-1, 2).T
    # Only keys under a ceiling are kept. It lets more than twice enough through, and is raised if they are too few.
    expected = np.where(wanted > 0, 2.0 * wanted + 60, 0)
    while len(order):
        with np.errstate(divide="ignore"):
            ceilings = -np.log1p(-(expected / pixels).clip(max=1)) * pixels / areas
        found = _pixels_under(mosaic, sheets, design, ceilings, np.random.default_rng(seed), taken, progress)
        short = np.bincount(found["stratum"], minlength=len(wanted)) < wanted
        if not short.any():
            found = found[np.lexsort((found["key"], found["stratum"]))]
            number = np.arange(len(found)) - np.searchsorted(found["stratum"], found["stratum"])
            chosen[np.argsort(order, kind="stable")] = found[number < wanted[found["stratum"]]]
            break
        if np.isinf(ceilings[short]).any():
            raise MapTriageError("audit_strata_changed", path=mosaic.sheets[sheets[0]].classes)
        expected[short] *= 8
        progress = progress.part(1, 1)
    return chosen


def _pixels_under(
    mosaic: Mosaic,
    sheets: Sequence[int],
    design: AuditDesign,
    ceilings: np.ndarray,
    rng: np.random.Generator,
    taken: Mapping[int, np.ndarray],
    progress: Progress,
) -> np.ndarray:
    """Read the sheets once, and return the pixels whose key is under their stratum's ceiling."""
    found, by_sheet = [np.empty(0, _PIXEL)], design.strata_by_sheet(len(mosaic.sheets))
    for number, part in progress.shares(sheets):
        strata = _strata_by_cell(design, by_sheet[number], mosaic.sheets[number].legend)
        cell_ceilings = np.append(ceilings, 0)[strata].ravel()
        for block in read_audit_blocks(mosaic, number, bool(design.risk_edges), part):
            keys = rng.standard_exponential(len(block.ground)) / block.ground
            keys[_positions_in(block, taken.get(number, np.empty((0, 2), int)))] = np.inf
            cells = block.indices.astype(np.intp) * strata.shape[1] + block.cells(design.risk_edges, design.head_level)
            low = np.flatnonzero(keys < cell_ceilings[cells])
            rows, cols = np.divmod(low, block.window.width)
            place = np.full(len(low), number), rows + block.window.row_off, cols + block.window.col_off
            values = [keys[low], strata.ravel()[cells[low]], *place, block.ground[low]]
            found.append(np.rec.fromarrays(values, dtype=_PIXEL))
    return np.concatenate(found)


def _strata_by_cell(design: AuditDesign, in_sheet: list[int], legend: Legend) -> np.ndarray:
    """Return the stratum of each class index and cell of one sheet, or -1 where there is none."""
    strata = np.full((NO_CLASS + 1, 2 * len(design.risk_edges) + 2), -1)
    for index in in_sheet:
        strata[legend.codes.index(design.strata[index].code), design.strata[index].cells] = index
    return strata


def _positions_in(block: AuditBlock, pixels: np.ndarray) -> np.ndarray:
    """Return the positions in a block's flat arrays of those ``pixels`` that lie in it."""
    window = block.window
    rows, cols = (pixels - (window.row_off, window.col_off)).T
    inside = (rows >= 0) & (rows < window.height) & (cols >= 0) & (cols < window.width)
    return np.asarray(rows[inside] * window.width + cols[inside])
