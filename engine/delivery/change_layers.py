"""The layers of ``changes.gpkg``: the changed areas, the drawn shapes, and the list of changed features."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from ..store.attribute_edits import AttributeEdit
from ..store.decision import Decision
from ..vectors.writing import Columns
from .change_areas import ChangeAreas
from .specification import Specification

FEATURE_CHANGES = ("added", "removed", "reshaped", "reclassed", "edited", "renumbered")
CHANGE_FIELDS = ("change", "changed_by", "changed_at", "parent_id")
"""The fields that are added to a delivered map. Their names fit a shapefile."""


@dataclass(frozen=True)
class FeatureChange:
    """What happened to one feature.

    Attributes:
        change: One of ``FEATURE_CHANGES``.
        file: The name of the delivered file.
        feature_id: The feature's value in the id field, or else its fid. That of a removed feature is its old one.
        parent_id: The id of the old feature that it was or was part of, or None.
        old_index: The class index of that old feature, or None.
        new_index: Its class index now, or None if it is removed.
        author: The last correction or attribute edit that changed it, or None.
        shape: Its outline in the queue's CRS. That of a removed feature is its old one.
    """

    change: str
    file: str
    feature_id: Any
    parent_id: Any
    old_index: int | None
    new_index: int | None
    author: Decision | AttributeEdit | None
    shape: shapely.Geometry

    @property
    def field_values(self) -> tuple[Any, ...]:
        """The values of ``CHANGE_FIELDS``."""
        return self.change, self.author and self.author.reviewer, self.author and self.author.time, self.parent_id


def count_changes(features: Sequence[FeatureChange]) -> dict[str, int]:
    """Return the number of features with each kind of change that occurs."""
    counts = Counter(item.change for item in features)
    return {kind: counts[kind] for kind in FEATURE_CHANGES if counts[kind]}


def change_layers(
    spec: Specification, areas: ChangeAreas, features: Sequence[FeatureChange]
) -> dict[str, tuple[str, Columns]]:
    """Return the geometry type and the columns of each layer, by its name."""
    layers = {"changes": _changes(spec, areas), "drawn": _drawn(spec, areas), "features": _features(spec, features)}
    return {name: ("Polygon", columns) for name, columns in layers.items()}


def id_column(ids: Sequence[Any]) -> np.ndarray:
    """Return ids as a column of integers if they all are, and otherwise of text. None becomes NULL."""
    ids = [int(value) if isinstance(value, float) and value.is_integer() else value for value in ids]
    if all(isinstance(value, (int, np.integer)) or value is None for value in ids):
        return np.ma.array([value or 0 for value in ids], np.int64, mask=[value is None for value in ids])
    return np.array([None if value is None else str(value) for value in ids], object)


def _changes(spec: Specification, areas: ChangeAreas) -> Columns:
    changes = areas.changes
    rows = [areas.row(number) for number in range(len(changes))]
    columns = _classes(spec, "old", [x.old_class for x in changes]) | _classes(spec, "new", [x.new_class for x in rows])
    for name, dtype in (("pixels", np.int64), ("area", float), ("geometry", object)):
        columns[name] = np.array([getattr(change, name) for change in changes], dtype)
    return columns | _decisions(rows) | _id_lists(areas.feature_ids, areas.parent_ids)


def _drawn(spec: Specification, areas: ChangeAreas) -> Columns:
    rows = spec.corrected.corrections
    pixels = np.zeros(len(rows), np.int64)
    ids: tuple[list[list[Any]], list[list[Any]]] = [[] for _ in rows], [[] for _ in rows]
    for change, own, parents in zip(areas.changes, areas.feature_ids, areas.parent_ids):
        pixels[change.correction] += change.pixels
        ids[0][change.correction] += own
        ids[1][change.correction] += parents
    columns = _classes(spec, "new", [x.new_class for x in rows]) | _classes(spec, "only", [x.from_class for x in rows])
    columns |= {"pixels": pixels, "origin": np.array([row.origin for row in rows], object), "geometry": spec.areas}
    return columns | _decisions(rows) | _id_lists(*ids)


def _features(spec: Specification, features: Sequence[FeatureChange]) -> Columns:
    codes = spec.corrected.legend.codes
    columns = {"change": np.array([item.change for item in features], object)}
    for name in ("feature_id", "parent_id"):
        columns[name] = id_column([getattr(item, name) for item in features])
    for name in ("old", "new"):
        indices = [getattr(item, f"{name}_index") for item in features]
        columns |= _classes(spec, name, [None if index is None else codes[index] for index in indices])
    for name in ("reviewer", "time"):
        columns[name] = np.array([getattr(item.author, name, None) for item in features], object)
    columns["file"] = np.array([item.file for item in features], object)
    return columns | {"geometry": np.array([item.shape for item in features], object)}


def _classes(spec: Specification, prefix: str, codes: Sequence[int | None]) -> Columns:
    names = [None if code is None else spec.corrected.legend.name_of(code) for code in codes]
    return {f"{prefix}_class": id_column(codes), f"{prefix}_name": np.array(names, object)}


def _decisions(rows: Sequence[Decision]) -> Columns:
    texts = ("reviewer", "time", "kind", "note", "decision_id")
    columns = {name: np.array([getattr(row, name) for row in rows], object) for name in texts}
    return columns | {name: id_column([getattr(row, name) or None for row in rows]) for name in ("unit_id", "point_id")}


def _id_lists(own: list[list[Any]], parents: list[list[Any]]) -> Columns:
    return {
        name: np.array([", ".join(map(str, dict.fromkeys(ids))) or None for ids in lists], object)
        for name, lists in (("feature_ids", own), ("parent_ids", parents))
    }
