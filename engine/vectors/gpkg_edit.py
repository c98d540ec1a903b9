"""Editing single features of a GeoPackage layer with SQLite."""

from __future__ import annotations

import math
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any

import shapely

from ..geometry.boxes import Bounds
from ..geometry.gpkg_blob import blob_bounds, blob_wkb, make_blob

_ENVELOPE_FLAGS, _EMPTY_FLAG = 0b1110, 0b10000


@dataclass(frozen=True)
class Column:
    """A column of a GeoPackage table.

    Attributes:
        name: Its name.
        kind: Its declared type in capitals and without a width, such as ``TEXT`` or ``MEDIUMINT``.
        width: The greatest length of its text, or None if it has no limit.
        required: Whether it refuses NULL.
    """

    name: str
    kind: str
    width: int | None
    required: bool

    @property
    def largest(self) -> int | None:
        """The greatest number of an integer column, or None for a column of another type."""
        bits = {"TINYINT": 7, "SMALLINT": 15, "MEDIUMINT": 31, "INT": 63, "INTEGER": 63}.get(self.kind)
        return bits and 2**bits - 1

    @property
    def empty(self) -> Any:
        """The value that stands for none: NULL if that is allowed, and otherwise zero or an empty text."""
        blanks = {"TEXT": "", "BLOB": b"", "DATE": "1970-01-01", "DATETIME": "1970-01-01T00:00:00.000Z"}
        return blanks.get(self.kind, 0) if self.required else None

    def takes(self, value: Any) -> bool:
        """Return whether the column can hold a value."""
        if isinstance(value, str):
            return self.kind in ("TEXT", "DATE", "DATETIME") and len(value) <= (self.width or len(value))
        if isinstance(value, (int, float)):
            is_number = self.kind in ("REAL", "DOUBLE", "FLOAT", "BOOLEAN") or self.largest is not None
            return is_number and abs(value) <= (self.largest or (2**63 - 1 if isinstance(value, int) else math.inf))
        return value is None and not self.required


class LayerCopy:
    """An editor for the features of one GeoPackage layer.

    It changes rows with SQLite instead of GDAL, which leaves all other rows as they are, to the byte.

    Attributes:
        is_multi: Whether the layer's geometry type is a multipart type.
        has_z: Whether every geometry must have Z values.
        key: The name of the column of feature ids.
        columns: The attribute columns, by their names in ``str.casefold`` form.
    """

    def __init__(self, connection: sqlite3.Connection, table: str) -> None:
        self._connection, self._name, self._table = connection, table, quoted(table)
        self._column, kind, self._srs, z = connection.execute(
            "SELECT column_name, geometry_type_name, srs_id, z FROM gpkg_geometry_columns WHERE table_name = ?",
            (table,),
        ).fetchone()
        self.is_multi, self.has_z = kind.upper().startswith("MULTI"), z == 1
        rows = connection.execute('SELECT name, type, "notnull", pk FROM pragma_table_info(?)', (table,)).fetchall()
        self.key: str = next(row[0] for row in rows if row[3])
        self.columns: dict[str, Column] = {}
        for name, declared, required, is_key in rows:
            if not is_key and name.casefold() != self._column.casefold():
                kind, _, width = declared.upper().rstrip(")").partition("(")
                column = Column(name, kind.strip(), int(width) if width.isdecimal() else None, bool(required))
                self.columns[name.casefold()] = column
        # The spatial index's triggers call these.
        connection.create_function("ST_IsEmpty", 1, lambda blob: not blob or bool(blob[3] & _EMPTY_FLAG))
        for side, name in enumerate(("ST_MinX", "ST_MinY", "ST_MaxX", "ST_MaxY")):
            connection.create_function(name, 1, lambda blob, side=side: _bounds(blob)[side])

    def values(self, name: str) -> dict[int, Any]:
        """Return every feature's value in one column, by feature id."""
        return dict(self._run("SELECT {}, {} FROM {}", [self.key, name, self._name]))

    def add_column(self, name: str, kind: str) -> str:
        """Add a column of a GeoPackage type, and return its name, which has a number appended if ``name`` is taken."""
        taken = {*self.columns, self.key.casefold(), self._column.casefold()}
        name = next(x for x in (f"{name}{number or ''}" for number in count()) if x.casefold() not in taken)
        self._run(f"ALTER TABLE {{}} ADD COLUMN {{}} {kind}", [self._name, name])
        self.columns[name.casefold()] = Column(name, kind, None, False)
        return name

    def update(self, fid: int, values: Mapping[str, Any], geometry: shapely.Geometry | None = None) -> None:
        """Set a feature's attributes to ``values`` by field name, and replace its geometry if one is given."""
        if values := self._with_geometry(values, geometry):
            changes = ", ".join(["{} = ?"] * len(values))
            # Here and below, only braces and question marks are put into a statement.
            statement = f"UPDATE {{}} SET {changes} WHERE {{}} = ?"  # nosec B608
            self._run(statement, [self._name, *values, self.key], *values.values(), fid)

    def insert(self, values: Mapping[str, Any], geometry: shapely.Geometry, like: int | None) -> int:
        """Add a feature and return its id. Its other attributes are those of the feature ``like``, or else empty."""
        given = {name.casefold() for name in values}
        others = [column for name, column in self.columns.items() if name not in given]
        inherited = [column.empty for column in others]
        if like is not None and others:
            names = [*(column.name for column in others), self._name, self.key]
            statement = f"SELECT {', '.join(['{}'] * len(others))} FROM {{}} WHERE {{}} = ?"  # nosec B608
            inherited = self._run(statement, names, like)[0]
        values = self._with_geometry({**{x.name: value for x, value in zip(others, inherited)}, **values}, geometry)
        places, marks = (", ".join([mark] * len(values)) for mark in ("{}", "?"))
        statement = f"INSERT INTO {{}} ({places}) VALUES ({marks})"  # nosec B608
        self._run(statement, [self._name, *values], *values.values())
        return int(self._run("SELECT last_insert_rowid()", [])[0][0])

    def delete(self, fid: int) -> None:
        """Remove a feature."""
        self._run("DELETE FROM {} WHERE {} = ?", [self._name, self.key], fid)

    def include_in_extent(self, bounds: Bounds) -> None:
        """Widen the layer's recorded extent to hold ``bounds``."""
        self._connection.execute(
            "UPDATE gpkg_contents SET min_x = min(min_x, ?), min_y = min(min_y, ?), max_x = max(max_x, ?), "
            "max_y = max(max_y, ?) WHERE table_name = ?",
            (*bounds, self._name),
        )

    def _with_geometry(self, values: Mapping[str, Any], geometry: shapely.Geometry | None) -> Mapping[str, Any]:
        if geometry is None:
            return values
        if self.is_multi and geometry.geom_type == "Polygon":
            geometry = shapely.MultiPolygon([geometry])
        return {**values, self._column: make_blob(shapely.to_wkb(geometry, flavor="iso"), geometry.bounds, self._srs)}

    def _run(self, statement: str, names: list[str], *values: Any) -> list[Any]:
        """Run a statement whose braces stand for the quoted ``names``, and whose question marks for ``values``."""
        return self._connection.execute(statement.format(*map(quoted, names)), values).fetchall()


def quoted(name: str) -> str:
    """Return a name as an identifier of SQL."""
    return '"' + name.replace('"', '""') + '"'


def _bounds(blob: bytes) -> Bounds:
    """Return the bounds of a GeoPackage geometry blob, from its header if that has them."""
    return blob_bounds(blob) if blob[3] & _ENVELOPE_FLAGS else shapely.from_wkb(blob_wkb(blob), on_invalid="fix").bounds
