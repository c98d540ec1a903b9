"""Writing arrays of attributes and geometries as the layers of a new GeoPackage."""

from __future__ import annotations

import shutil
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pyogrio
import shapely
from pyogrio import raw
from pyogrio.errors import DataLayerError, DataSourceError

from ..files.atomic import writing
from ..files.drafts import scratch_dir
from ..store.queue_info import INFO_TABLE

Columns = dict[str, np.ndarray]


def write_geopackage(
    temp_path: Path,
    target: Path,
    layers: Mapping[str, tuple[str, Columns | Iterator[Columns]]],
    crs: str | None,
    record: Mapping[str, str],
) -> None:
    """Write a GeoPackage with the given layers and a table of metadata. NaN and masked values become NULL.

    Args:
        temp_path: The temporary file to write. The caller moves it to ``target``.
        target: The final path, which error messages name.
        layers: Each layer's geometry type and columns, by layer name. The column "geometry" holds shapely geometries. A
            layer with any multipolygon becomes a MultiPolygon layer. The columns may also come as an iterator of
            batches, which must all fit the stated type.
        crs: The CRS of all layers, or None.
        record: The keys and values of the metadata table.
    """
    table = {"key": np.array(list(record), object), "value": np.array(list(record.values()), object)}
    # pyogrio reads "!" and ";" in a path as parts of a URL, so it writes to a temporary folder instead of the user's.
    with writing(target, DataLayerError, DataSourceError), scratch_dir() as folder:
        path = folder / "layers.gpkg"
        for name, (geometry_type, columns) in layers.items():
            if isinstance(columns, dict):
                has_multipart = (shapely.get_type_id(columns["geometry"]) == shapely.GeometryType.MULTIPOLYGON).any()
                _write(path, name, columns, "MultiPolygon" if has_multipart else geometry_type, crs)
            else:
                for number, batch in enumerate(columns):
                    _write(path, name, batch, geometry_type, crs, append=number > 0)
            # GDAL builds the index as it closes the file, where a failure is only logged.
            if not pyogrio.read_info(path, layer=name)["capabilities"]["fast_spatial_filter"]:
                raise OSError(0, "part of it did not reach the disk")
        _write(path, INFO_TABLE, table, None, None)
        shutil.copyfile(path, temp_path)


def _write(
    path: Path, layer: str, columns: Columns, geometry_type: str | None, crs: str | None, append: bool = False
) -> None:
    names = [name for name in columns if name != "geometry"]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "'crs' was not provided")
        raw.write(
            str(path),
            shapely.to_wkb(columns["geometry"]) if geometry_type else None,
            [np.ma.getdata(columns[name]) for name in names],
            names,
            field_mask=[np.ma.getmaskarray(columns[name]) for name in names],
            layer=layer,
            driver="GPKG",
            geometry_type=geometry_type,
            promote_to_multi=geometry_type == "MultiPolygon",
            crs=crs,
            append=append,
            # The GDAL of older QGIS releases warns about any later version.
            dataset_options=None if path.exists() else {"VERSION": "1.2"},
        )
