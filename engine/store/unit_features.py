"""The features of each unit that the active-learning ranker reads from a queue file."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from .queue_info import QueueInfo
from .queue_items import UnitTable, reading

TABLE = "unit_traits"
STORED_AS = "<f4"
COLOURS = ("red", "green", "blue", "contrast")
TOP_CLASSES = 3
"""How many of a unit's classes have their share stored."""
_QUEUE_COLUMNS = ("unit_id", "runner_up", "score", "col", "row", "boundary_risk", "interior_risk")
_SELECT_QUEUE_COLUMNS = (
    "SELECT unit_id, ifnull(runner_up, -1), ifnull(score, 0), col_off + width / 2.0, row_off + height / 2.0, "
    "ifnull(boundary_risk, 0), ifnull(interior_risk, 0) FROM queue"
)
_SHEETS_APART = 1e6
"""The pixels between the origins of sheets that have no georeferencing."""


@dataclass(frozen=True)
class UnitFeatures:
    """The features of a queue's units, as arrays with one row for each unit, in order of rank.

    Classes are indices into the legend, and -1 is no class. NaN is an unknown value.

    Attributes:
        pixels: The number of valid pixels, and at least 1.
        costs: The cost of reviewing the unit, which is its pixels plus the queue's ``unit_cost``.
        classes: The mapped class.
        runners_up: The runner-up class.
        risk: The share of the pixels that the model expects to be wrong.
        edge: The share of the pixels that lie on a class boundary.
        weight: How much the unit's errors matter under the queue's class weights.
        top_classes: The commonest classes, in up to ``TOP_CLASSES`` columns.
        top_shares: The share of the unit that each of those classes covers.
        colours: The photo's statistics, in the columns ``COLOURS``.
        centres: The x and y of the centre of the unit's bounding box, in pixels of the first sheet.
        pixel_areas: The area of one pixel, in the square of the CRS's unit.
    """

    pixels: np.ndarray
    costs: np.ndarray
    classes: np.ndarray
    runners_up: np.ndarray
    risk: np.ndarray
    edge: np.ndarray
    weight: np.ndarray
    top_classes: np.ndarray
    top_shares: np.ndarray
    colours: np.ndarray
    centres: np.ndarray
    pixel_areas: np.ndarray


def read_unit_features(queue: Path, info: QueueInfo, units: UnitTable) -> UnitFeatures:
    """Read the features of ``units``, which must be all units of the queue.

    If the queue lacks the table ``TABLE``, the features come from the columns of its units, and colours are unknown.
    """
    columns = _read_feature_table(queue, units) or _read_queue_columns(queue, units)
    pixels, settings = units.pixels.clip(min=1).astype(float), info.settings
    costs, unknown = pixels + settings["unit_cost"], np.full(len(pixels), np.nan)
    risk = np.where(units.expected_errors >= 0, units.expected_errors / pixels, np.nan)
    # Under the policies that have one, this is the class-weighted mean risk or boundary share.
    ranked_by = columns["score"] * costs / pixels
    with np.errstate(invalid="ignore", divide="ignore"):
        if "edge" in columns:
            edge = columns["edge"]
        elif settings["policy"] == "boundary":
            edge = ranked_by
        else:  # The unit's risk is the mean of the boundary and interior risks, weighted by their shares.
            edge = ((risk - columns["interior_risk"]) / (columns["boundary_risk"] - columns["interior_risk"])).clip(
                0, 1
            )
        unweighted = {"expected-error": risk, "boundary": edge}.get(settings["policy"], unknown)
        weight = np.where(unweighted > 0, ranked_by / unweighted, 1) if settings["class_weights"] else pixels / pixels
    # This maps codes to indices. Its last entry stays -1, for the code -1 and for codes beyond the legend.
    indices = np.full(max(info.legend.codes) + 2, -1)
    indices[info.legend.codes] = np.arange(len(info.legend))
    classes, runners_up = (
        indices[codes.astype(int).clip(-1, len(indices) - 1)] for codes in (units.codes, columns["runner_up"])
    )
    top_classes, top_shares = classes[:, None], np.ones((len(pixels), 1))
    if "share_1" in columns:
        top_classes, top_shares = (
            np.column_stack([columns[f"{x}_{n + 1}"] for n in range(TOP_CLASSES)]) for x in ("index", "share")
        )
    colours = np.column_stack([columns.get(name, unknown) for name in COLOURS])
    centres_and_areas = _centres_and_areas(info, units.sheets, columns["col"], columns["row"])
    return UnitFeatures(
        pixels,
        costs,
        classes,
        runners_up,
        risk,
        edge,
        weight,
        top_classes.astype(int),
        top_shares,
        colours,
        *centres_and_areas,
    )


def _read_feature_table(queue: Path, units: UnitTable) -> dict[str, np.ndarray]:
    """Return the stored features by name, in order of rank, or nothing if the queue has no such table."""
    with reading(queue) as connection:
        if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (TABLE,)).fetchone():
            return {}
        rows = connection.execute("SELECT name, data FROM unit_traits").fetchall()
    return {name: np.frombuffer(data, STORED_AS)[units.ids - 1].astype(float) for name, data in rows}


def _read_queue_columns(queue: Path, units: UnitTable) -> dict[str, np.ndarray]:
    with reading(queue) as connection:
        rows = np.fromiter(chain.from_iterable(connection.execute(_SELECT_QUEUE_COLUMNS)), float).reshape(
            -1, len(_QUEUE_COLUMNS)
        )
    by_id = np.argsort(rows[:, 0])
    return dict(zip(_QUEUE_COLUMNS, rows[by_id[np.searchsorted(rows[by_id, 0], units.ids)]].T))


def _centres_and_areas(
    info: QueueInfo, sheets: np.ndarray, cols: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the units' centres in pixels of the first sheet, and their pixel areas.

    Sheets without georeferencing are placed far apart, so that units on different sheets are never neighbours.
    """
    if not info.georeferenced:
        return np.column_stack([cols + _SHEETS_APART * sheets, rows]), np.ones(len(sheets))
    transforms = np.array([source.transform for source in info.sources]).reshape(-1, 2, 3)
    areas = np.abs(np.linalg.det(transforms[:, :, 1:]))
    transforms[:, :, 0] -= transforms[0, :, 0].copy()
    axes = [
        start[sheets] + across[sheets] * cols + down[sheets] * rows
        for start, across, down in transforms.transpose(1, 2, 0)
    ]
    return np.column_stack(axes) / np.sqrt(areas[0]), areas[sheets]
