"""Reading the attributes of single features of a polygon map with pyogrio, for a review that runs outside QGIS."""

from __future__ import annotations

import struct
from pathlib import Path
from typing import Any

import numpy as np
from pyogrio.errors import FeatureError

from ..errors import MapTriageError
from ..files.dbase import HEADER_BYTES
from ..files.paths import absolute
from ..rasters.reading import read_tags
from ..store.map_fields import MapField, with_geopackage_limits
from ..store.map_layer import MapLayer
from ..store.queue_info import QueueInfo
from .attributes import LayerText, _shapefile_part
from .reading import open_polygons

_MOST_HEADER_BYTES = 2**16


class PyogrioFeatures:
    """The ``FeatureReader`` of a queue."""

    def __init__(self, queue: Path, info: QueueInfo) -> None:
        self._queue, self._info = queue, info

    def layer(self, sheet: int) -> MapLayer | None:
        """Return the layer that a sheet was rasterized from, if any."""
        classes = absolute(self._queue.parent / self._info.sources[sheet].classes)
        return MapLayer.of(read_tags(classes), classes)

    def fields(self, layer: MapLayer) -> list[MapField]:
        """Return a layer's fields. pyogrio gives no widths, so those of a shapefile come from its header."""
        with open_polygons(layer.path, layer.name) as (address, name):
            text = LayerText.of(layer.path, name, layer.encoding)
            info = text.info(address, name)
        header = _shapefile_part(layer.path, name, ".dbf", _MOST_HEADER_BYTES)
        fields = []
        for index, (field, kind, subtype) in enumerate(zip(info["fields"], info["ogr_types"], info["ogr_subtypes"])):
            width = struct.unpack_from("16xB", header, HEADER_BYTES * (index + 1))[0] if header else 0
            fields.append(
                MapField.of(text.decoded(field), kind.removeprefix("OFT"), subtype.removeprefix("OFST"), width)
            )
        return with_geopackage_limits(fields, layer.path, name)

    def values(self, layer: MapLayer, feature_id: int) -> dict[str, Any]:
        """Return a feature's values."""
        with open_polygons(layer.path, layer.name) as (address, name):
            text = LayerText.of(layer.path, name, layer.encoding)
            try:
                info, _, _, columns = text.read(
                    address, name, fids=[feature_id], read_geometry=False, datetime_as_string=True
                )
            except FeatureError as error:
                raise MapTriageError("feature_gone", path=layer.path, value=feature_id) from error
        return {field: _plain(column[0]) for field, column in zip(info["fields"], columns)}


def _plain(value: Any) -> Any:
    """Return a cell without numpy's types. pyogrio gives an empty number as NaN."""
    value = value.tolist() if isinstance(value, (np.generic, np.ndarray)) else value
    return None if value != value else value.isoformat() if hasattr(value, "isoformat") else value
