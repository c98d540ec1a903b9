"""What a queue file tells the learner about each unit, beyond what the walk needs."""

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
LEADING = 3
"""How many of a unit's classes have their share stored."""
_OWN_COLUMNS = ("unit_id", "runner_up", "score", "col", "row", "boundary_risk", "interior_risk")
_SELECT_OWN = (
    "SELECT unit_id, ifnull(runner_up, -1), ifnull(score, 0), col_off + width / 2.0, row_off + height / 2.0, "
    "ifnull(boundary_risk, 0), ifnull(interior_risk, 0) FROM queue"
)
_SHEETS_APART = 1e6


@dataclass(frozen=True)
class UnitFeatures:
    """Arrays with a row for each unit, by rank. Classes are indices into the legend, and -1 is none.

    ``risk`` is the share that the model expects to be wrong, and ``edge`` the share on a class boundary. ``weight`` is
    how much the unit's errors matter. ``leading`` has its commonest classes, with their ``shares``. ``colours`` has
    the columns ``COLOURS``, and ``places`` x and y in pixels. ``pixel_areas`` are in the square of the CRS's unit.
    NaN is unknown.
    """

    pixels: np.ndarray
    costs: np.ndarray
    classes: np.ndarray
    runners_up: np.ndarray
    risk: np.ndarray
    edge: np.ndarray
    weight: np.ndarray
    leading: np.ndarray
    shares: np.ndarray
    colours: np.ndarray
    places: np.ndarray
    pixel_areas: np.ndarray


def read_unit_features(queue: Path, info: QueueInfo, units: UnitTable) -> UnitFeatures:
    """``units`` are all of the queue's. One without the table ``TABLE`` gives what its own columns hold."""
    found = _stored(queue, units) or _own(queue, units)
    pixels, settings = units.pixels.clip(min=1).astype(float), info.settings
    costs, unknown = pixels + settings["unit_cost"], np.full(len(pixels), np.nan)
    risk = np.where(units.expected_errors >= 0, units.expected_errors / pixels, np.nan)
    ranked_by = found["score"] * costs / pixels
    with np.errstate(invalid="ignore", divide="ignore"):
        if "edge" in found:
            edge = found["edge"]
        elif settings["policy"] == "boundary":
            edge = ranked_by
        else:  # The unit's risk is the mean of the two, weighted by their shares.
            edge = ((risk - found["interior_risk"]) / (found["boundary_risk"] - found["interior_risk"])).clip(0, 1)
        unweighted = {"expected-error": risk, "boundary": edge}.get(settings["policy"], unknown)
        weight = np.where(unweighted > 0, ranked_by / unweighted, 1) if settings["class_weights"] else pixels / pixels
    indices = np.full(max(info.legend.codes) + 2, -1)
    indices[info.legend.codes] = np.arange(len(info.legend))
    classes, runners_up = (
        indices[codes.astype(int).clip(-1, len(indices) - 1)] for codes in (units.codes, found["runner_up"])
    )
    leading, shares = classes[:, None], np.ones((len(pixels), 1))
    if "share_1" in found:
        leading, shares = (np.column_stack([found[f"{x}_{n + 1}"] for n in range(LEADING)]) for x in ("index", "share"))
    colours = np.column_stack([found.get(name, unknown) for name in COLOURS])
    placed = _places(info, units.sheets, found["col"], found["row"])
    return UnitFeatures(
        pixels, costs, classes, runners_up, risk, edge, weight, leading.astype(int), shares, colours, *placed
    )


def _stored(queue: Path, units: UnitTable) -> dict[str, np.ndarray]:
    with reading(queue) as connection:
        if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (TABLE,)).fetchone():
            return {}
        rows = connection.execute("SELECT name, data FROM unit_traits").fetchall()
    return {name: np.frombuffer(data, STORED_AS)[units.ids - 1].astype(float) for name, data in rows}


def _own(queue: Path, units: UnitTable) -> dict[str, np.ndarray]:
    with reading(queue) as connection:
        rows = np.fromiter(chain.from_iterable(connection.execute(_SELECT_OWN)), float).reshape(-1, len(_OWN_COLUMNS))
    by_id = np.argsort(rows[:, 0])
    return dict(zip(_OWN_COLUMNS, rows[by_id[np.searchsorted(rows[by_id, 0], units.ids)]].T))


def _places(info: QueueInfo, sheets: np.ndarray, cols: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Places in pixels of the first sheet, and pixel areas. Sheets without georeferencing have no neighbours."""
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
