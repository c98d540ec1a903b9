"""Finding and opening the polygon maps that a queue was built on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import MapTriageError
from ..export.corrected_map import CorrectedMap
from ..rasters.reading import read_tags
from ..vectors.attributes import BYTE_FOR_BYTE, LayerText
from ..vectors.polygon_map import MAP_FILE, PolygonMap
from ..vectors.reading import source_encoding, split_source

_ENCODING_ERRORS = ("layer_not_utf8", "layer_not_western", "wrong_encoding", "unknown_encoding")


@dataclass(frozen=True)
class SourcePolygonMap:
    """The polygon map that some class rasters were rasterized from, as their tags describe it.

    Attributes:
        path: Where the vector file is expected.
        layer: The layer's name.
        field: The name of the class field.
        digest: The ``PolygonMap.digest`` that the map had then.
        stem: The base name for the corrected copy.
        sheets: The positions of those class rasters in the mosaic.
        encoding: The text encoding that was given for it, which may be empty. Release 0.2.0 recorded none.
        declared: The text encoding that the file declared then.
        nodata: The values of the class field whose features were left out.
        gap_class: The code of the class that stands for the ground between the features, if there is one.
    """

    path: Path
    layer: str
    field: str
    digest: str
    stem: str
    sheets: list[int]
    encoding: str | None = None
    declared: str = ""
    nodata: tuple[str, ...] = ()
    gap_class: int | None = None

    def open(self, moved: Sequence[str], queue: Path) -> PolygonMap:
        """Read the map from one of the ``moved`` sources, or else from its recorded path.

        The map is recognised by its ids, geometries and classes. If it is missing or those have changed, the
        ``MapTriageError`` names ``queue``.
        """
        places = [(*split_source(source), source_encoding(source)) for source in moved]
        places += [(self.path, self.layer, "")] * self.path.exists()
        if not places:
            raise MapTriageError("map_moved", path=self.path, queue=queue)
        problem = MapTriageError("map_changed", path=places[0][0], queue=queue)
        for path, name, given in places:
            # The only layer of a shapefile or GeoJSON is named after the file, so its name may have changed too.
            for layer in dict.fromkeys((name or self.layer, None)):
                try:
                    if found := self._read(path, layer, given):
                        return found
                except MapTriageError as error:
                    problem = error if error.code in _ENCODING_ERRORS else problem
        raise problem

    def _read(self, path: Path, layer: str | None, given: str) -> PolygonMap | None:
        """Return the layer if it is this map. ``given`` is an encoding that wins over the recorded one."""
        declared = LayerText.of(path, layer or self.layer, "").declared
        # A file that has come to declare another encoding has been saved again in that one.
        encoding = given or ("" if declared not in ("", self.declared) else self.encoding or self.declared)
        try:
            if (found := PolygonMap(path, layer, self.field, encoding, self.nodata)).digest == self.digest:
                return found
        except MapTriageError:
            if given or self.encoding is not None:
                raise
        if given or self.encoding is not None:
            return None
        # Release 0.2.0 read undeclared text as Latin-1, and its queues know the map's classes only in that form.
        found = PolygonMap(path, layer, self.field, BYTE_FOR_BYTE)
        found.layer = replace(found.layer, text=replace(found.layer.text, encoding=BYTE_FOR_BYTE, assumed=True))
        return found if found.digest == self.digest else None


def source_polygon_maps(corrected: CorrectedMap) -> list[SourcePolygonMap]:
    """Return the polygon maps that a queue was built on. The list is empty for a queue built on rasters."""
    found: dict[str, SourcePolygonMap] = {}
    for index, sheet in enumerate(corrected.mosaic.sheets):
        tags = read_tags(sheet.classes)
        if tags and (record := tags.settings.get(MAP_FILE)):
            beside = tags.locate(MAP_FILE, sheet.classes)
            try:
                path = beside if beside and beside.exists() else Path(record["path"])
                layer, field, digest, stem = (str(record[key]) for key in ("layer", "field", "digest", "stem"))
                reading = record.get("encoding"), record.get("declared", ""), tuple(record.get("nodata", ()))
            except (KeyError, TypeError) as error:
                raise MapTriageError("bad_tags", path=sheet.classes) from error
            source = SourcePolygonMap(
                path, layer, field, digest, Path(stem).name, [], *reading, record.get("gap_class")
            )
            found.setdefault(stem, source).sheets.append(index)
    return list(found.values())
