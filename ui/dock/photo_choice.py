"""The photo that the user has chosen on the start page, and the jobs that map it or prepare it for teaching."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsRasterLayer, QgsRectangle

from ...engine.errors import MapTriageError
from ...engine.files.atomic import signature
from ...engine.progress import Feedback, Progress
from ..canvas.crs_transform import bounds_of
from ..layer_export import LayerExport, with_export
from ..layer_nodata import LayerNodata
from ..layer_sources import crs_is_overridden, engine_file, file_stem, needs_export
from ..setup.engine import job
from ..tasks import Step
from .results_folder import results_folder
from .teaching_start import TeachingStart, photo_teaching_folder


class PhotoChoice:
    """A raster layer with the start page's options.

    Args:
        layer: The photo.
        box: The part to map, in the layer's CRS, or None for all of it.
        resolution: The ground size of a pixel in metres, or None for the model's or the photo's.
        unit: ``tile`` or ``polygon``.
        model: The model, or None for the starter.
        place: The folder for the results. A relative one starts beside the photo.
        int8: Whether to map with ``precision="int8"``. That map has a folder of its own.

    Raises:
        MapTriageError: The layer is invalid, or no folder for it is known and can be written to.
    """

    def __init__(
        self,
        layer: QgsRasterLayer,
        box: QgsRectangle | None,
        resolution: float | None,
        unit: str,
        model: str | None,
        place: str,
        int8: bool = False,
    ) -> None:
        if not layer.isValid():
            raise MapTriageError("missing_file", path=layer.name())
        self.notices: list[MapTriageError] = []
        self._place = results_folder([layer], place, self.notices.append)
        self._precision = {"precision": "int8"} if int8 else {}
        self._layer, self._box, self._unit, self.model = layer, box, unit, model
        self._file, self._stem = None if needs_export(layer) else engine_file(layer), file_stem(layer)
        self._options: dict[str, Any] = {"resolution": resolution}
        if box is not None:
            self._options["extent"] = bounds_of(box)
        # A folder of its own, so that one place can hold the reviews of many photos, and of many parts of one.
        part = [self._options.get("extent"), resolution]
        if nodata := LayerNodata.of(layer):
            self._options["nodata"] = nodata.option()
            part.append(str((nodata.ranges, nodata.switched_off)))
        self.notices += nodata.notices()
        if self._file and crs_is_overridden(layer):
            self.notices.append(MapTriageError("layer_crs", name=layer.name()))
        self._name = f"{self._stem}_{signature(part)[:6]}" if any(part) else self._stem

    def mapping_steps(self) -> list[Step]:
        """Return the jobs that segment the photo and build its queue. The last one's result names the queue.

        Raises:
            MapTriageError: The layer cannot be exported, or there is no engine.
        """
        folder = self._place / "_".join([self._name, *self._precision.values(), self._unit, "review"])
        options = {"model": self.model, **self._options, **self._precision}
        if self._file:
            return [self._announced(job("run", {"images": [self._file], "out": folder, "unit": self._unit, **options}))]
        export, kinds = self._export(), ("classes", "runner_up", "uncertainty", "photo")
        targets = {kind: folder / f"{self._stem}_{kind}.tif" for kind in kinds}
        return [
            self._announced(with_export(export, job("segment", {"image": export.path, "targets": targets, **options}))),
            job("queue", {"classes": [targets["classes"]], "out": folder / "queue.gpkg", "unit": self._unit}),
        ]

    def teaching(self) -> TeachingStart:
        """Return how to teach on the photo. If the engine cannot read it, this names a copy that may not exist yet."""
        folder = photo_teaching_folder(self._place, self._name, self._file)
        photo = self._file or folder / f"{self._stem}_photo.tif"
        return TeachingStart(folder, [photo], self.model, {**self._options, "unit": self._unit})

    def export_steps(self) -> list[Step]:
        """Return the job that writes the copy which ``teaching`` names, or raise ``MapTriageError``."""
        export = self._export()
        export.path = self.teaching().photos[0]
        return [lambda feedback: export.write(Progress.of(feedback))]

    def _export(self) -> LayerExport:
        return LayerExport(self._layer, self._box, self._options["resolution"], self.model)

    def _announced(self, step: Step) -> Step:
        """Return a step that shows the notices about the layer and then runs ``step``."""

        def warn_and_run(feedback: Feedback) -> Any:
            for notice in self.notices:
                Progress.of(feedback).warn(notice)
            return step(feedback)

        return warn_and_run
