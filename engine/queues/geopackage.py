"""Writing a queue as a GeoPackage."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import shapely
from pyogrio import raw
from pyogrio.errors import DataLayerError, DataSourceError

from ..outputs import staged, writing
from ..review.protection import protect_queue
from ..review.queue_file import INFO_TABLE, LAYER, QueueInfo, read_info


def write_queue(target: Path, columns: Mapping[str, np.ndarray], crs: str | None, info: QueueInfo) -> None:
    """Write the layer from ``columns``, one of which is ``geometry``, and the table of ``info``. NaN becomes NULL."""
    names = [name for name in columns if name != "geometry"]
    rows = info.rows()
    with staged(target) as draft:
        with writing(target, DataLayerError, DataSourceError), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "'crs' was not provided")
            raw.write(
                str(draft),
                shapely.to_wkb(columns["geometry"]),
                [columns[name] for name in names],
                names,
                layer=LAYER,
                driver="GPKG",
                geometry_type="Polygon",
                crs=crs,
                # The GDAL of older QGIS releases warns about any later version.
                dataset_options={"VERSION": "1.2"},
            )
            table = [np.array(list(part), object) for part in (rows.keys(), rows.values())]
            raw.write(str(draft), None, table, ["key", "value"], layer=INFO_TABLE, driver="GPKG")
        read_info(draft)
        # A review may have begun while this queue was being built.
        protect_queue(target)
