"""The map and the photo that the user has chosen on the start page, and the job that checks one against the other."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.core import (
    QgsCoordinateTransform,
    QgsCsException,
    QgsProcessingContext,
    QgsProject,
    QgsRasterLayer,
    QgsRectangle,
    QgsVectorLayer,
)

from ...engine.errors import MapTriageError
from ...engine.files.atomic import unused_folder
from ...engine.legend import MAX_CLASSES
from ...engine.progress import Feedback, Progress
from ..layer_classes import style_classes
from ..layer_export import LayerExport
from ..layer_inputs.feedback import LayerFeedback
from ..layer_inputs.map_arguments import map_arguments
from ..layer_nodata import LayerNodata, value_text
from ..layer_sources import crs_is_overridden, engine_file, file_stem, needs_export
from ..raster_values import distinct_values
from ..setup.engine import job, required_python
from ..styles import raster_tags
from ..tasks import Step
from .results_folder import results_folder


class CheckChoice(LayerFeedback):
    """A map's layer and a photo's layer, with the options of "Check a map".

    Args:
        layer: The map, as polygons or as a class raster.
        photo: The photo.
        field: The class field of a polygon map.
        place: The folder for the results. A relative one starts beside the map.
        options: Further arguments of ``check``.

    Raises:
        MapTriageError: A layer is invalid, a class raster is no file, or no folder is known for the results.
    """

    def __init__(self, layer: Any, photo: QgsRasterLayer, field: str, place: str, options: dict[str, Any]) -> None:
        for each in (layer, photo):
            if not each.isValid():
                raise MapTriageError("missing_file", path=each.name())
        self.layer, self._photo, self._field, self.options = layer, photo, field, options
        self._raster = None if isinstance(layer, QgsVectorLayer) else engine_file(layer)
        if not (self._raster or isinstance(layer, QgsVectorLayer)):
            raise MapTriageError("layer_not_a_file", name=layer.name())
        self._notices = [
            MapTriageError("layer_crs", name=each.name())
            for each in (layer, photo)
            if isinstance(each, QgsRasterLayer) and crs_is_overridden(each)
        ]
        self._folder = results_folder([layer, photo], place, self.warn) / f"{file_stem(layer)}_{file_stem(photo)}_check"

    def warn(self, problem: MapTriageError) -> None:
        """Keep a warning about the layers until the job starts."""
        self._notices.append(problem)

    def use_new_folder(self) -> None:
        """Leave an earlier check of the same layers as it is, and write beside it."""
        self._folder = unused_folder(self._folder.parent, self._folder.name)

    def classes(self) -> dict[str, str]:
        """Return the name of each class value of the map, from its style, else its tags, else the value itself."""
        if styled := style_classes(self.layer, self._field):
            return {_text(item.value): item.label or _text(item.value) for item in styled}
        if self._raster is None:
            values = self.layer.uniqueValues(self.layer.fields().lookupField(self._field), MAX_CLASSES + 1)
        elif tags := raster_tags(self._raster):
            return {str(item.code): item.name for item in tags.legend.classes}
        else:
            nodata = self.layer.dataProvider().sourceNoDataValue(1)
            values = distinct_values(self._raster, 1, lambda x: x != nodata, MAX_CLASSES, Progress.of(None))
        texts = [_text(value) for value in values if isinstance(value, (int, float, str)) and value != ""]
        return {text: text for text in sorted(texts, key=lambda text: (len(text) * text.isdigit(), text))}

    def steps(self) -> list[Step]:
        """Return the jobs that check the map. The last one's result names the queue.

        Raises:
            MapTriageError: A layer cannot be handed to the engine, or there is no engine.
        """
        required_python()
        context, rasters = QgsProcessingContext(), [self.layer] if self._raster else []
        context.setProject(QgsProject.instance())
        files, polygons = ([self._raster], None) if self._raster else ([], self.layer)
        given, copies = {"class_field": self._field}, self._folder / "map"
        maps, reading = map_arguments(given, files, rasters, polygons, copies, context, self)
        steps: list[Step] = [self._announce]
        if needs_export(self._photo):
            export = LayerExport(self._photo, self._map_extent(), "native", None)
            photo = export.path = self._folder / f"{file_stem(self._photo)}_photo.tif"
            steps += [] if photo.exists() else [lambda feedback: export.write(Progress.of(feedback))]
        else:
            photo = Path(self._photo.source())
        arguments = {"maps": maps, "image": [photo], "photo_nodata": LayerNodata.of(self._photo).option()}
        return [*steps, job("check", {**arguments, **reading, **self.options, "out": self._folder})]

    def _announce(self, feedback: Feedback) -> None:
        for notice in self._notices:
            Progress.of(feedback).warn(notice)

    def _map_extent(self) -> QgsRectangle:
        """Return the map's extent in the photo's CRS."""
        transform = QgsCoordinateTransform(self.layer.crs(), self._photo.crs(), QgsProject.instance())
        try:
            return transform.transformBoundingBox(self.layer.extent())
        except QgsCsException as error:
            raise MapTriageError("crs_unreachable", path=self.layer.name(), other=self._photo.name()) from error


def _text(value: float | str) -> str:
    return value if isinstance(value, str) else value_text(float(value))
