"""The polygon layer that a sheet was rasterized from, and what a reader of its features must offer."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from ..errors import MapTriageError
from ..rasters.tags import Tags
from .map_fields import MapField


@dataclass(frozen=True)
class MapLayer:
    """A polygon map's layer.

    Attributes:
        path: The vector file.
        name: The layer's name.
        class_field: The name of the field that holds the classes.
        encoding: The text encoding that was given for it, or an empty string.
    """

    path: Path
    name: str
    class_field: str
    encoding: str

    @classmethod
    def of(cls, tags: Tags | None, classes: Path) -> MapLayer | None:
        """Return the layer that the tags of the class raster ``classes`` name, or None if it is no polygon map's."""
        if not (tags and (record := tags.settings.get("map"))):
            return None
        beside = tags.locate("map", classes)
        try:
            path = beside if beside and beside.exists() else Path(record["path"])
            return cls(path, str(record["layer"]), str(record["field"]), str(record.get("encoding") or ""))
        except (KeyError, TypeError, AttributeError) as error:
            raise MapTriageError("bad_tags", path=classes) from error


class FeatureReader(Protocol):
    """Reads single features of a queue's polygon map, with GDAL in QGIS and with pyogrio in the engine.

    Each method raises ``MapTriageError`` if a file cannot be read.
    """

    def layer(self, sheet: int) -> MapLayer | None:
        """Return the layer of the sheet at a position in the queue, or None if that sheet is a raster map."""

    def fields(self, layer: MapLayer) -> list[MapField]:
        """Return a layer's fields, in its order."""

    def values(self, layer: MapLayer, feature_id: int) -> dict[str, Any]:
        """Return a feature's stored values by field name, with dates and times as ISO 8601 text."""
