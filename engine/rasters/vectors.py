"""Writing columns as a layer of a GeoPackage."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import shapely
from pyogrio import raw
from pyogrio.errors import DataLayerError, DataSourceError

from ..outputs import writing


def write_layer(
    draft: Path, target: Path, layer: str, columns: Mapping[str, np.ndarray], kind: str | None, crs: str | None
) -> None:
    """Add a layer to ``draft``, which messages call ``target``. NaN and masked values become NULL.

    ``kind`` is the type of the column ``geometry``, or None for a plain table. Polygon widens to MultiPolygon if needed.
    """
    names = [name for name in columns if name != "geometry"]
    if kind == "Polygon" and (shapely.get_type_id(columns["geometry"]) == shapely.GeometryType.MULTIPOLYGON).any():
        kind = "MultiPolygon"
    with writing(target, DataLayerError, DataSourceError), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "'crs' was not provided")
        raw.write(
            str(draft),
            shapely.to_wkb(columns["geometry"]) if kind else None,
            [np.ma.getdata(columns[name]) for name in names],
            names,
            field_mask=[np.ma.getmaskarray(columns[name]) for name in names],
            layer=layer,
            driver="GPKG",
            geometry_type=kind,
            promote_to_multi=kind == "MultiPolygon",
            crs=crs,
            # The GDAL of older QGIS releases warns about any later version.
            dataset_options=None if draft.exists() else {"VERSION": "1.2"},
        )


def write_record(draft: Path, target: Path, table: str, values: Mapping[str, str]) -> None:
    """Add a table with the columns ``key`` and ``value``."""
    columns = {"key": np.array(list(values), object), "value": np.array(list(values.values()), object)}
    write_layer(draft, target, table, columns, None, None)
