"""Writing columns as the layers of a GeoPackage."""

from __future__ import annotations

import shutil
import tempfile
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pyogrio
import shapely
from pyogrio import raw
from pyogrio.errors import DataLayerError, DataSourceError

from ..files.atomic import writing
from ..store.queue_info import INFO_TABLE

Columns = dict[str, np.ndarray]


def write_geopackage(
    draft: Path,
    target: Path,
    layers: Mapping[str, tuple[str, Columns | Iterator[Columns]]],
    crs: str | None,
    record: Mapping[str, str],
) -> None:
    """Write ``draft``, which messages call ``target``. NaN and masked values become NULL.

    ``layers`` has the geometry type and the columns by name. Polygon widens to MultiPolygon where it must.
    A layer may also come in lots, which must keep to its type.
    """
    table = {"key": np.array(list(record), object), "value": np.array(list(record.values()), object)}
    # pyogrio reads "!" and ";" in a path as parts of a URL, so it is never shown one that a user chose.
    with writing(target, DataLayerError, DataSourceError), tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "layers.gpkg")
        for name, (kind, columns) in layers.items():
            if isinstance(columns, dict):
                several = (shapely.get_type_id(columns["geometry"]) == shapely.GeometryType.MULTIPOLYGON).any()
                _write(path, name, columns, "MultiPolygon" if several else kind, crs)
            else:
                for number, lot in enumerate(columns):
                    _write(path, name, lot, kind, crs, append=number > 0)
            # GDAL builds the index as it closes the file, where a failure is only logged.
            if not pyogrio.read_info(path, layer=name)["capabilities"]["fast_spatial_filter"]:
                raise OSError(0, "part of it did not reach the disk")
        _write(path, INFO_TABLE, table, None, None)
        shutil.copyfile(path, draft)


def _write(path: Path, layer: str, columns: Columns, kind: str | None, crs: str | None, append: bool = False) -> None:
    names = [name for name in columns if name != "geometry"]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "'crs' was not provided")
        raw.write(
            str(path),
            shapely.to_wkb(columns["geometry"]) if kind else None,
            [np.ma.getdata(columns[name]) for name in names],
            names,
            field_mask=[np.ma.getmaskarray(columns[name]) for name in names],
            layer=layer,
            driver="GPKG",
            geometry_type=kind,
            promote_to_multi=kind == "MultiPolygon",
            crs=crs,
            append=append,
            # The GDAL of older QGIS releases warns about any later version.
            dataset_options=None if path.exists() else {"VERSION": "1.2"},
        )
