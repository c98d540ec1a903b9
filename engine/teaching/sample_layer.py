"""Reading samples from a vector layer of points, lines and polygons with a class field."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyogrio
import shapely
from pyogrio.errors import DataLayerError, DataSourceError

from ..errors import MapTriageError
from ..external.class_scan import ClassScan
from ..external.stated_classes import ScannedClass
from ..legend import MAX_CODE, NO_CLASS, Legend
from ..progress import Progress
from ..vectors.attributes import LayerText
from ..vectors.class_fields import USUAL_FIELDS, class_field, class_indices, class_texts, label_of
from ..vectors.linked_fields import is_usual_alias
from ..vectors.polygon_map import MAX_FEATURES
from ..vectors.reading import _pyogrio_path, known_crs, polygonal, source_encoding, split_source
from .labelled_pixels import LabelledPixels, Samples, label_pixels
from .photos import TeachingPhoto

PHOTO_FIELD = "photo"
"""The optional field with the file name of the only photo that a sample is for."""
_LISTED_IDS = 5


class SampleLayer:
    """A layer of samples, read into memory.

    Args:
        source: The file, or ``file|layername=name``.
        chosen_field: The name of the class field, or an empty string to detect it.
        encoding: The text encoding of a shapefile, or an empty string for the one that it declares.
        nodata: The values of the class field that mean no class.
    """

    def __init__(self, source: str, chosen_field: str, encoding: str, nodata: Sequence[str]) -> None:
        self.path, name = split_source(source)
        self._nodata, address = nodata, _pyogrio_path(self.path)
        try:
            layer = _layer_name(self.path, address, name)
            text = LayerText.of(self.path, layer, source_encoding(source, encoding))
            info, self._ids, wkb, columns = text.read(
                address, layer, force_2d=True, return_fids=True, max_features=MAX_FEATURES + 1
            )
            shapes = shapely.from_wkb(wkb, on_invalid="fix")
        except (DataSourceError, DataLayerError, shapely.errors.GEOSException) as error:
            raise MapTriageError("not_samples", path=self.path) from error
        if len(shapes) > MAX_FEATURES:
            raise MapTriageError("too_many_features", path=self.path, limit=MAX_FEATURES)
        if not len(shapes):
            raise MapTriageError("no_samples", path=self.path)
        is_polygon = np.isin(shapely.get_type_id(shapes), (3, 6))
        shapes[is_polygon] = polygonal(shapes[is_polygon])
        self._shapes, self._crs = shapes, known_crs(info["crs"])
        self._columns = {str(field): column.tolist() for field, column in zip(info["fields"], columns)}
        fields = [field for field in self._columns if field.casefold() != PHOTO_FIELD or chosen_field]
        field = class_field(fields, chosen_field)
        if field is None:
            raise MapTriageError("which_class_field", path=self.path, fields=", ".join(self._columns) or "none")
        self._field = field

    def scan(self, scan: ClassScan, progress: Progress) -> None:
        """Add the layer's classes to ``scan``."""
        for entry in self._classes():
            scan.add(entry, self.path)

    def _classes(self) -> Iterator[ScannedClass]:
        """Yield a class for each value. A field that pairs a name with each code, or the reverse, gives the other."""
        texts = class_texts(self._columns[self._field], self._nodata)
        values = {text: [text] for text in texts if text not in (None, str(NO_CLASS)) and text}
        for field, column in self._columns.items():
            if field != self._field and (
                field.casefold() in ("name", *USUAL_FIELDS) or is_usual_alias(field, self._field)
            ):
                pairs = {pair for pair in zip(texts, class_texts(column)) if pair[0] in values}
                others = {other for _, other in pairs if other}
                # If every sample has another class, as in a dissolved map, a field of serial numbers would match too.
                is_serial = len(others) == len(texts) and any(other[-1].isdigit() for other in others)
                if len(pairs) == len(values) == len(others) and not is_serial:
                    values = {text: [text, *values[text][1:], other] for text, other in pairs if text and other}
        for text, spellings in values.items():
            labels = [label_of(spelling) for spelling in spellings]
            code = next((label for label in labels if isinstance(label, int) and label <= MAX_CODE), None)
            name = next((spelling for spelling, label in zip(spellings, labels) if label != code), None)
            yield ScannedClass(code, name, field_values=(text,))

    def labelled(self, legend: Legend, photos: Sequence[TeachingPhoto], progress: Progress) -> LabelledPixels:
        """Return the pixels that the samples label, and warn of the samples that are left out or contradict others."""
        labels = class_indices(self._columns[self._field], legend, self.path, self._nodata).astype(np.int64)
        usable = (labels != NO_CLASS) & ~shapely.is_missing(self._shapes) & ~shapely.is_empty(self._shapes)
        if not usable.any():
            raise MapTriageError("no_samples", path=self.path)
        # Each part of a multi-geometry is a sample, so that small parts count and distant ones are held out separately.
        parts, features = shapely.get_parts(self._shapes[usable], return_index=True)
        owners = self._photo_numbers(photos)[usable]
        samples = Samples(parts, labels[usable][features], self._crs, owners[features], self.path)
        found, contradictory = label_pixels(samples, photos, progress)
        path, ids, contradictory = self.path, self._ids[usable], np.unique(features[contradictory])
        outside = np.setdiff1d(np.arange(len(ids)), np.union1d(features[found.samples], contradictory))
        if len(outside) == len(ids):
            return found
        if len(incomplete := self._ids[~usable]):
            progress.warn(MapTriageError("samples_incomplete", path=path, count=len(incomplete), ids=_few(incomplete)))
        if len(outside):
            progress.warn(MapTriageError("samples_outside", path=path, count=len(outside), ids=_few(ids[outside])))
        if count := len(contradictory):
            progress.warn(MapTriageError("samples_contradict", path=path, count=count, ids=_few(ids[contradictory])))
        return found

    def _photo_numbers(self, photos: Sequence[TeachingPhoto]) -> np.ndarray:
        """Return ``Samples.photos``. The field ``photo`` is needed only where photos without georeferencing overlap."""
        names = next((column for field, column in self._columns.items() if field.casefold() == PHOTO_FIELD), None)
        unplaced = [photo.path for photo in photos if photo.grid.transform is None]
        if len(unplaced) < 2:
            return np.full(len(self._ids), -1)
        if names is None:
            raise MapTriageError("samples_ambiguous", path=self.path, photo=unplaced[0], other=unplaced[1])
        numbers = {name: number for number, photo in enumerate(photos) for name in (photo.path.stem, photo.path.name)}
        return np.array([numbers.get(Path(str(name)).name, len(photos)) for name in names])


def _few(ids: np.ndarray) -> str:
    """Return the first few feature ids as text."""
    return ", ".join(map(str, ids[:_LISTED_IDS])) + ", …" * (len(ids) > _LISTED_IDS)


def _layer_name(path: Path, address: str, wanted: str | None) -> str:
    """Return the name of the layer to read, which may be left open if only one has geometries."""
    names = [str(name) for name, kind in pyogrio.list_layers(address) if kind]
    chosen = [name for name in names if wanted is None or name.casefold() == wanted.casefold()]
    if not names:
        raise MapTriageError("not_samples", path=path)
    if len(chosen) != 1:
        raise MapTriageError("which_sample_layer", path=path, layers=", ".join(names), example=names[0])
    return chosen[0]
