"""Listing what a written layer has lost, by reading it back and comparing it with the layer that it was made from."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from ..errors import MapTriageError
from ..vectors import gdal_library
from ..vectors.attributes import LayerText
from ..vectors.gdal_library import FieldDefinition
from ..vectors.reading import open_polygons


@dataclass(frozen=True)
class Layer:
    """A polygon layer, with its name unless it is the file's only one, and its text's encoding if that is known."""

    path: Path
    name: str | None = None
    text: LayerText | None = None

    def fields(self) -> list[FieldDefinition]:
        """Return the layer's fields."""
        with open_polygons(self.path, self.name) as (address, name):
            return gdal_library.fields(address, name, self.text.gdal_options if self.text else ())

    def special_geometries(self) -> tuple[set[int], set[int], set[int]]:
        """Return the ids of the features with curves, of those with Z values, and of those with M values."""
        with open_polygons(self.path, self.name) as (address, name):
            return gdal_library.special_geometries(address, name)

    def values(self, field: str) -> list[Any]:
        """Return a field's values in the order of the features."""
        with open_polygons(self.path, self.name) as (address, name):
            read = LayerText(self.path).read(
                address, name, columns=[field], read_geometry=False, datetime_as_string=True
            )
        return list(read[3][0].tolist())


def geometry_losses(counts: list[int], file: str) -> list[MapTriageError]:
    """Return the messages for the numbers of features that have lost curves, Z values and M values."""
    curves, heights, measures = counts
    found = [
        MapTriageError("lost_curves", path=file, count=curves),
        MapTriageError("lost_heights", path=file, count=heights),
        MapTriageError("lost_measures", path=file, count=measures),
    ]
    return [loss for loss, count in zip(found, counts) if count > 0]


def field_losses(
    source: Layer, written: Layer, file: str, *, compare_values: bool, compare_types: bool
) -> list[MapTriageError]:
    """Return a message for each thing that ``written`` has not kept of the fields of ``source``.

    The fields must be in their old order, and with ``compare_values`` the features too. ``file`` is the name that the
    messages give the written file.
    """
    losses, old_fields, new_fields = [], source.fields(), written.fields()
    if not any(field.kind == "Binary" for field in new_fields):
        losses = [MapTriageError("lost_field", path=file, field=x.name) for x in old_fields if x.kind == "Binary"]
        old_fields = [field for field in old_fields if field.kind != "Binary"]
    losses += [MapTriageError("lost_field", path=file, field=field.name) for field in old_fields[len(new_fields) :]]
    for old, new in zip(old_fields, new_fields):
        if new.name != old.name:
            losses.append(MapTriageError("lost_field_name", path=file, field=old.name, name=new.name))
        if compare_types and _type_name(new) != _type_name(old):
            was, now = _type_name(old), _type_name(new)
            losses.append(MapTriageError("lost_field_type", path=file, field=old.name, old=was, new=now))
        if old.alias and old.alias not in (new.alias, new.name):
            losses.append(MapTriageError("lost_alias", path=file, field=old.name, alias=old.alias))
        if old.domain and not new.domain:
            losses.append(MapTriageError("lost_domain", path=file, field=old.name, domain=old.domain))
        if compare_values and old.kind != "Binary":
            pairs = zip(source.values(old.name), written.values(new.name))
            if count := sum(not _is_kept(one, other, old.kind) for one, other in pairs if one != other):
                losses.append(MapTriageError("lost_values", path=file, field=old.name, count=count))
    return losses


def _type_name(field: FieldDefinition) -> str:
    return field.kind if field.subtype == "None" else field.subtype


def _is_kept(old: Any, new: Any, kind: str) -> bool:
    """Return whether two values that differ mean the same."""
    if old is None or old != old or old == "":
        return new is None or new != new
    if kind == "Real" and isinstance(new, (int, float)):
        return bool(abs(new - old) <= 1e-9 * abs(old))
    if kind in ("Date", "DateTime") and isinstance(new, str):
        try:
            before, after = datetime.fromisoformat(old), datetime.fromisoformat(new)
        except ValueError:
            return False
        # A geodatabase calls a time without a zone UTC.
        return before == (after if before.tzinfo else after.replace(tzinfo=None))
    return False
