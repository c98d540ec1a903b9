"""The fields of a polygon map, and the check that a new value fits one. QGIS and the engine share them."""

from __future__ import annotations

import math
import numbers
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

from ..errors import MapTriageError
from ..files.sqlite_files import select_rows

MAX_TEXT = 10_000
_KINDS = {
    "Integer": "integer",
    "Integer64": "integer",
    "Real": "real",
    "String": "text",
    "Date": "date",
    "DateTime": "datetime",
    "Time": "time",
}
_LARGEST = {"Int16": 2**15 - 1, "Integer": 2**31 - 1, "Integer64": 2**63 - 1, "Float32": 3.4e38}
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_MOMENTS: dict[str, Any] = {"date": date, "datetime": datetime, "time": time}
_DOMAINS = (
    "SELECT table_name, column_name, constraint_type, value, min, min_is_inclusive, max, max_is_inclusive "
    "FROM gpkg_data_columns JOIN gpkg_data_column_constraints USING (constraint_name)"
)
_COLUMNS = 'SELECT table_name, name, type, "notnull" FROM gpkg_contents, pragma_table_info(table_name)'


@dataclass(frozen=True)
class MapField:
    """One attribute field of a polygon map.

    Attributes:
        name: Its name.
        kind: ``integer``, ``real``, ``boolean``, ``text``, ``date``, ``datetime`` or ``time``, or None for a field that
            cannot be edited, such as a list or the class field.
        width: The most characters of a text, or 0 for no limit.
        low: The smallest number that it takes.
        high: The largest number that it takes.
        excluded: Those of the two that are themselves outside the range.
        required: Whether it may not be empty.
        choices: The only values that it takes, as text, or none for no such limit.
    """

    name: str
    kind: str | None
    width: int = 0
    low: float = -math.inf
    high: float = math.inf
    excluded: tuple[float, ...] = ()
    required: bool = False
    choices: tuple[str, ...] = ()

    @classmethod
    def of(cls, name: str, ogr_type: str, ogr_subtype: str, width: int = 0) -> MapField:
        """Make a field from the names that OGR gives its type and subtype, such as ``Integer`` and ``Int16``."""
        kind = "boolean" if (ogr_type, ogr_subtype) == ("Integer", "Boolean") else _KINDS.get(ogr_type)
        high = _LARGEST.get(ogr_subtype, _LARGEST.get(ogr_type, math.inf))
        return cls(name, kind, width if kind == "text" else 0, -high - (kind == "integer"), high)

    def checked(self, value: Any) -> bool | int | float | str | None:
        """Return a value as the journal stores it. Text is read as the field's type, and empty text is no value.

        Raises:
            MapTriageError: The field cannot be edited, or the value does not fit it.
        """
        if self.kind is None:
            raise MapTriageError("field_not_editable", field=self.name)
        if value is None or (isinstance(value, str) and not value.strip()):
            if self.required:
                raise MapTriageError("field_required", field=self.name)
            return None
        shown = str(value)[:60]
        try:
            stored = _converted(self.kind, value.item() if hasattr(value, "item") else value)
        except (ValueError, TypeError, KeyError, OverflowError) as error:
            if self.kind in _MOMENTS:
                example = {"date": "2024-05-31", "datetime": "2024-05-31T14:30:00", "time": "14:30:00"}[self.kind]
                raise MapTriageError("field_needs_moment", field=self.name, value=shown, example=example) from error
            raise MapTriageError(f"field_needs_{self.kind}", field=self.name, value=shown) from error
        if isinstance(stored, str):
            if len(stored) > (limit := min(self.width or MAX_TEXT, MAX_TEXT)):
                raise MapTriageError("field_too_long", field=self.name, limit=limit)
        elif not self.low <= stored <= self.high or stored in self.excluded:
            raise MapTriageError("field_out_of_range", field=self.name, value=shown, low=self.low, high=self.high)
        if self.choices and not {str(stored), str(stored).removesuffix(".0")} & set(self.choices):
            raise MapTriageError("field_not_listed", field=self.name, value=shown, choices=", ".join(self.choices[:30]))
        return stored


def _converted(kind: str, value: Any) -> bool | int | float | str:
    """Return a value as the type ``kind``, or raise one of Python's own errors if it is not of that type."""
    if kind == "boolean":
        return _TRUTHS[str(value).strip().casefold()]
    if kind in _MOMENTS:
        moment = _MOMENTS[kind].fromisoformat(re.sub("Z$", "+00:00", str(value).strip()))
        return str(moment.isoformat())
    if isinstance(value, bool) or not isinstance(value, (str, numbers.Real)):
        raise TypeError(kind)
    if kind == "text":
        if "\0" in (text := str(value)):
            raise ValueError(kind)
        return text.encode().decode()  # This refuses a lone surrogate, which no file can store.
    if kind == "integer" and (isinstance(value, (str, int)) or float(value).is_integer()):
        return int(value if isinstance(value, (str, int)) else float(value))
    if kind == "real" and math.isfinite(float(value)):
        return float(value)
    raise ValueError(kind)


def with_geopackage_limits(fields: Sequence[MapField], path: Path, layer: str) -> list[MapField]:
    """Return fields with the widths, required values and domains that their file states, if it is a GeoPackage."""
    found = {field.name: field for field in fields}
    if path.suffix.lower() != ".gpkg":
        return list(fields)
    for table, name, declared, required in select_rows(path, _COLUMNS):
        if table == layer and name in found:
            width = re.fullmatch(r"TEXT\s*\((\d+)\)", declared, re.IGNORECASE)
            found[name] = replace(found[name], width=int(width[1]) if width else 0, required=bool(required))
    for table, name, kind, value, low, has_low, high, has_high in select_rows(path, _DOMAINS):
        if table != layer or (field := found.get(name)) is None:
            continue
        if kind == "enum":
            found[name] = replace(field, choices=(*field.choices, str(value)))
        elif kind == "range" and isinstance(low, (int, float)) and isinstance(high, (int, float)):
            excluded = tuple(end for end, is_inside in ((low, has_low), (high, has_high)) if not is_inside)
            found[name] = replace(field, low=max(low, field.low), high=min(high, field.high), excluded=excluded)
    return list(found.values())
