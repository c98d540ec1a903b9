"""The attributes of the map feature that a unit belongs to, as stored in a polygon map and as edited in the review."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from ..errors import MapTriageError
from ..store.attribute_edits import attribute_edits, part_edits
from ..store.decision import Decision
from ..store.map_fields import MapField
from ..store.map_layer import FeatureReader
from ..store.queue_info import QueueInfo
from ..store.queue_items import Unit


@dataclass(frozen=True)
class MapFeature:
    """One feature of a polygon map.

    Attributes:
        feature_id: Its id in the layer.
        fields: The layer's fields. The class field cannot be edited, since corrections change the class.
        stored: Its values in the layer, by field name.
        edited: The values that reviewers have given some of them since.
        is_new_part: Whether this stands for the feature that a correction cuts off the one with this id. It then has
            no stored values.
    """

    feature_id: int
    fields: list[MapField]
    stored: dict[str, Any]
    edited: dict[str, Any]
    is_new_part: bool = False

    @property
    def values(self) -> dict[str, Any]:
        """Its values now."""
        return {**self.stored, **self.edited}

    def checked(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Return new values as the journal stores them, or raise ``MapTriageError`` if one does not fit its field."""
        by_name = {field.name: field for field in self.fields}
        for name in values:
            if name not in by_name:
                raise MapTriageError("unknown_map_field", value=str(name)[:60], choices=", ".join(by_name))
        return {name: by_name[name].checked(value) for name, value in values.items()}


def read_feature(reader: FeatureReader, unit: Unit, edits: Iterable[Decision], is_new_part: bool) -> MapFeature | None:
    """Return the map feature of a unit with the ``edits`` in effect, or None if the unit is no part of one.

    With ``is_new_part``, it is the feature that the unit becomes when it is cut off.
    A unit without an object comes from a layer that was given as the units, whose features are not the map's.
    """
    if unit.feature_id is None or unit.object_id is None or (layer := reader.layer(unit.sheet)) is None:
        return None
    fields = [replace(x, kind=None) if x.name == layer.class_field else x for x in reader.fields(layer)]
    if is_new_part:
        found = part_edits(row for row in edits if row.unit_id == unit.unit_id)
        edited = {name: value for part in found for name, value in part.edit.values.items()}
        return MapFeature(unit.feature_id, fields, dict.fromkeys(x.name for x in fields), edited, is_new_part=True)
    # A feature that crosses the edge of a sheet has units on both sheets.
    near = (row for row in edits if str(unit.feature_id) in (row.extra or ""))  # This saves parsing most of them.
    own = (replace(row, sheet=0) for row in near if reader.layer(row.sheet or 0) == layer)
    edit = attribute_edits(own).get((0, unit.feature_id))
    return MapFeature(unit.feature_id, fields, reader.values(layer, unit.feature_id), edit.values if edit else {})


def engine_feature_reader(queue: Path, info: QueueInfo) -> FeatureReader:
    """Return the engine's reader, or raise ``MapTriageError`` in a Python without the engine's libraries."""
    try:
        module = import_module("..vectors.feature_reader", __package__)  # QGIS loads this file, but never that one.
    except ImportError as error:
        raise MapTriageError("attributes_need_engine") from error
    reader: FeatureReader = module.PyogrioFeatures(queue, info)
    return reader
