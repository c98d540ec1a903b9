"""Reading a land-cover map that is stored as a polygon layer."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from ..errors import MapTriageError
from ..legend import NO_CLASS, Legend
from ..legend.sidecars import sidecar_style
from .attributes import first_non_ascii
from .class_fields import class_field, class_indices, class_texts, label_of, value_notices, value_text
from .linked_fields import Link, field_link, is_usual_alias
from .reading import PolygonLayer, read_polygons

MAX_FEATURES = 2_000_000
MAP_FILE = "map"
"""The key under which a class raster's tags describe the polygon map that it was rasterized from."""


@dataclass(frozen=True)
class ProjectedFeatures:
    """The features of a polygon map that have a class and an area, projected into one CRS.

    They are sorted from small to large. Where two overlap, the earlier one takes priority.

    Attributes:
        rows: Each feature's position in the layer.
        indices: Each feature's class, as an index into the legend.
        shapes: Each feature's polygon.
    """

    rows: np.ndarray
    indices: np.ndarray
    shapes: np.ndarray


class PolygonMap:
    """A land-cover map that is a polygon layer with a class field, read into memory.

    Args:
        path: The vector file.
        name: The layer's name, or None for the file's only polygon layer.
        chosen_field: The name of the class field, or an empty string to detect it.
        encoding: The text encoding of a shapefile, or an empty string for the one that it declares, or else UTF-8.
        nodata: The values of the class field whose features are left out.
        styled_field: The field that the legend's style draws. It is the class field unless another is chosen.

    Attributes:
        layer: The features, with the values of the class field.
        field: The name of the class field.
        first_rows: The position of the first feature with each value of the class field, by its ``value_text``.
        linked_fields: The other fields that go one to one with the class field, and so follow a relabelling.
        alias_fields: Those of them that have a usual name for a class's code or name. A legend is inferred from them.
        doubtful_fields: The fields that seem to depend on the class, but are not rewritten.
        stem: The base name for files that are made from the map.
    """

    def __init__(
        self,
        path: Path,
        name: str | None,
        chosen_field: str,
        encoding: str = "",
        nodata: Sequence[str] = (),
        styled_field: str = "",
    ) -> None:
        self.path, self.field, self.encoding, self.nodata = path, "", encoding, tuple(nodata)

        def fields(names: list[str]) -> list[str]:
            found = class_field(names, chosen_field, styled_field)
            if not (found or chosen_field):
                found = class_field(names, "", sidecar_style(path).field or "")
            if found is None:
                raise MapTriageError("which_class_field", path=path, fields=", ".join(names) or "none")
            self.field = found
            return [found]

        too_many = MapTriageError("too_many_features", path=path, limit=MAX_FEATURES)
        self.layer: PolygonLayer = read_polygons(path, name, MAX_FEATURES, too_many, fields, encoding=encoding)
        self._texts = class_texts(self.layer.values.get(self.field, ()), nodata)
        if not any(text is not None and area for text, area in zip(self._texts, self._areas)):
            raise MapTriageError("empty_map", path=path)
        self.first_rows: dict[str, int] = {}
        for row, text in enumerate(self._texts):
            if text is not None:
                self.first_rows.setdefault(text, row)
        self.linked_fields: list[str] = []
        self.doubtful_fields: list[str] = []
        self._first_values: dict[str, dict[int, Any]] = {}
        self._non_ascii: str | None = None
        self._read_other_fields()
        self.alias_fields = [
            name
            for name in self.linked_fields
            if is_usual_alias(name, self.field) and all(map(value_text, self._first_values[name].values()))
        ]
        self.stem = path.stem if name in (None, path.stem) else f"{path.stem}_{_safe_file_name(self.layer.name)}"
        self._shapes_by_crs: dict[str | None, np.ndarray] = {}

    @cached_property
    def _areas(self) -> np.ndarray:
        return np.asarray(shapely.area(self.layer.shapes))

    def _read_other_fields(self) -> None:
        """Find the fields that depend on the class. This decodes every field, so bad text is refused early."""
        for name, values in chain(self.layer.values.items(), self.layer.other_attributes()):
            self._non_ascii = self._non_ascii or first_non_ascii(chain([name], values))
            link = field_link(name, class_texts(values), self.field, self._texts) if name != self.field else None
            if link is Link.DOUBTFUL:
                self.doubtful_fields.append(name)
            elif link is Link.ONE_TO_ONE:
                self.linked_fields.append(name)
            if link in (None, Link.ONE_TO_ONE):
                self._first_values[name] = {row: values[row] for row in self.first_rows.values()}

    def value(self, field: str, row: int) -> Any:
        """Return the stored value of the class field or a linked field, for a feature in ``first_rows``."""
        return self._first_values[field][row]

    @property
    def has_text_codes(self) -> bool:
        """Whether the class field holds text, in which ``1`` and ``01`` differ."""
        return isinstance(self.value(self.field, next(iter(self.first_rows.values()))), str)

    @cached_property
    def digest(self) -> str:
        """A SHA-256 of the feature ids, geometries and classes. Other attributes may change during a review."""
        digest = hashlib.sha256(self.layer.ids.tobytes())
        for wkb, value in zip(self.layer.wkb, self.layer.values[self.field]):
            digest.update((wkb or b"") + repr(label_of(value)).encode())
        return digest.hexdigest()

    @property
    def read_options(self) -> list[str]:
        """The options that made a difference to how the map was read, for a signature. Usually there are none."""
        text = self.layer.text
        recoded = (
            self._non_ascii and text.encoding is not None and (text.encoding or "utf-8") != (text.declared or "utf-8")
        )
        return [*([f"encoding={text.encoding}"] if recoded else []), *self.fill_counts]

    @cached_property
    def fill_counts(self) -> dict[str, int]:
        """The number of features with each value that ``nodata`` lists."""
        values = (value_text(value) for value, text in zip(self.layer.values[self.field], self._texts) if text is None)
        return Counter(filter(None, values))

    def record(self) -> dict[str, Any]:
        """Return what a derived raster's tags must hold for ``apply`` to find the map and read it in the same way."""
        place = {"path": str(self.path), "layer": self.layer.name, "field": self.field}
        reading = {"encoding": self.encoding, "declared": self.layer.text.declared, "nodata": list(self.nodata)}
        return {**place, "digest": self.digest, "stem": self.stem, **reading}

    def encoding_notices(self) -> list[MapTriageError]:
        """Return a warning if the encoding may have garbled some text."""
        return self.layer.text.notices(self._non_ascii)

    def notices(self, legend: Legend, earlier: Collection[str] = ()) -> list[MapTriageError]:
        """Return warnings about the encoding, features that are left out, and values that ``legend`` merges.

        ``earlier`` are the class values of the map's earlier files.
        """
        notices = self.encoding_notices()
        if self.fill_counts:
            count, values = sum(self.fill_counts.values()), ", ".join(self.fill_counts)
            notices.append(MapTriageError("nodata_features", path=self.path, count=count, values=values))
        return notices + value_notices(self.first_rows, legend, self.path, earlier)

    def indices(self, legend: Legend) -> np.ndarray:
        """Return each feature's class as an index into the legend, or ``NO_CLASS`` if it has none."""
        return class_indices(self._texts, legend, self.path)

    def projected(self, legend: Legend, crs: str | None, other: Path) -> ProjectedFeatures:
        """Return the features projected into ``crs``. ``other`` is the file with that CRS, for error messages."""
        if crs not in self._shapes_by_crs:
            self._shapes_by_crs[crs] = self.layer.shapes_in(crs, other)
        shapes, indices = self._shapes_by_crs[crs], self.indices(legend)
        rows = np.lexsort((self.layer.ids, self._areas))
        rows = rows[((indices != NO_CLASS) & (shapely.area(shapes) > 0))[rows]]
        return ProjectedFeatures(rows, indices[rows], shapes[rows])


def _safe_file_name(name: str) -> str:
    return "".join(letter if letter.isalnum() or letter in "-_ " else "_" for letter in name)[:60]
