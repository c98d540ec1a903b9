"""The layer of the sheets' outlines with their verdicts, which opens in QGIS coloured by verdict."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from ..export.corrected_map import CorrectedMap
from ..files.atomic import writing
from ..files.sqlite_files import connect_sqlite
from ..vectors.writing import write_geopackage
from .sheet_results import SheetVerdict

LAYER = "sheets"
VERDICTS = ("pass", "fail", "undecided", None)
VERDICT_COLOURS = dict(zip(VERDICTS, ("#8fd3ae", "#f09a90", "#ffd98a", "#e5e7eb")))
_TEXTS = ("name", "verdict", "advice", "map_state")
_STYLES_TABLE = (
    "CREATE TABLE layer_styles (id INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, f_table_catalog TEXT(256), "
    "f_table_schema TEXT(256), f_table_name TEXT(256), f_geometry_column TEXT(256), styleName TEXT(30), "
    "styleQML TEXT, styleSLD TEXT, useAsDefault BOOLEAN, description TEXT, owner TEXT(30), ui TEXT(30), "
    "update_time DATETIME DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ', 'now')))"
)


def sheet_attributes(sheet: SheetVerdict) -> dict[str, Any]:
    """Return a sheet's result as flat values, which the layer and ``sheets.csv`` share."""
    accuracy = vars(sheet.overall_accuracy) if sheet.overall_accuracy else {}
    return {
        "name": sheet.name,
        "verdict": sheet.verdict,
        "overall_accuracy": accuracy.get("estimate"),
        "low": accuracy.get("low"),
        "high": accuracy.get("high"),
        "points": sheet.planned,
        "answered": sheet.answered,
        "advice": sheet.advice.code,
        "advised_points": sheet.advice.points,
        "map_state": sheet.map_state.id,
    }


def write_sheet_layer(path: Path, target: Path, corrected_map: CorrectedMap, sheets: Sequence[SheetVerdict]) -> None:
    """Write the layer as a GeoPackage at ``path``. ``target`` is its final path, which error messages name."""
    mosaic, rows = corrected_map.mosaic, [sheet_attributes(sheet) for sheet in sheets]
    queue_id, columns = corrected_map.info.queue_id, {}
    for name in rows[0]:
        values = [row[name] for row in rows]
        columns[name] = np.array(values, object if name in _TEXTS else float if None in values else None)
    columns["geometry"] = np.array([mosaic.footprint(sheet).simplify(0) for sheet in mosaic.sheets], object)
    write_geopackage(path, target, {LAYER: ("Polygon", columns)}, mosaic.crs, {"of_queue": json.dumps(queue_id)})
    with writing(target, sqlite3.Error), closing(connect_sqlite(path, "rw")) as connection:
        connection.execute("BEGIN")
        connection.execute(_STYLES_TABLE)
        connection.execute(
            "INSERT INTO layer_styles (f_table_catalog, f_table_schema, f_table_name, f_geometry_column, styleName, "
            "styleQML, useAsDefault) VALUES ('', '', ?, 'geom', 'verdicts', ?, 1)",
            (LAYER, _style()),
        )
        connection.execute(
            "INSERT INTO gpkg_contents (table_name, data_type, identifier) "
            "VALUES ('layer_styles', 'attributes', 'layer_styles')"
        )
        connection.execute("COMMIT")


def _style() -> str:
    """Return a QGIS style with a translucent fill for each verdict."""
    categories, symbols = [], []
    for number, (verdict, colour) in enumerate(VERDICT_COLOURS.items()):
        rgb = ",".join(map(str, bytes.fromhex(colour[1:])))
        categories.append(
            f'<category symbol="{number}" value="{verdict or ""}" label="{verdict or "no verdict"}" render="true"/>'
        )
        symbols.append(
            f'<symbol type="fill" name="{number}" alpha="1"><layer class="SimpleFill"><Option type="Map">'
            f'<Option type="QString" name="color" value="{rgb},150"/></Option></layer></symbol>'
        )
    return (
        '<qgis version="3.22" styleCategories="Symbology"><renderer-v2 type="categorizedSymbol" attr="verdict">'
        f"<categories>{''.join(categories)}</categories><symbols>{''.join(symbols)}</symbols></renderer-v2></qgis>"
    )
