"""Export of raster layers that the engine cannot open, such as web maps, to a temporary GeoTIFF."""

from __future__ import annotations

import json
import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from osgeo import gdal
from qgis.core import (
    QgsDistanceArea,
    QgsPointXY,
    QgsProcessingUtils,
    QgsRasterBlockFeedback,
    QgsRasterFileWriter,
    QgsRasterLayer,
    QgsRasterPipe,
    QgsRectangle,
    QgsUnitTypes,
)

from ..engine.errors import Cancelled, MapTriageError
from ..engine.files.atomic import require_room, staged
from ..engine.files.paths import absolute, read_text, require_size
from ..engine.models.onnx_file import file_metadata, stated_resolution
from ..engine.models.sources import CARD, locate_model
from ..engine.progress import Feedback, Progress
from ..engine.rasters.tags import PHOTO_TAG, SCALE_TAG
from ..engine.rasters.value_range import ValueRange
from .canvas.crs_transform import bounds_of
from .layer_nodata import LayerNodata
from .layer_sources import file_crs, file_stem, has_own_grid
from .tasks import Step

_LAYOUT = ["TILED=YES", "COMPRESS=DEFLATE", "ZLEVEL=1", "BIGTIFF=IF_SAFER"]
_BLOCK = 1024
_BYTES_PER_PIXEL = 3


class LayerExport:
    """The export of a raster layer, or a part of it, to ``path`` in Processing's temporary folder.

    Create it in the layer's thread. ``write`` can then run in any thread. A layer with its own pixel grid keeps it, and
    the engine resamples it. The copy has the layer's nodata setting, except for values that fit the option ``nodata``.

    Args:
        layer: The layer to export.
        extent: The part to export, in the layer's CRS. A web map needs one.
        resolution: The metres per pixel at which to draw a web map, or ``native`` for that of its finest tiles.
        model: The model whose resolution is used if ``resolution`` is None. If it states none, the finest tiles' is.

    Raises:
        MapTriageError: The extent is missing, outside the layer or too large, or no resolution is known.
    """

    def __init__(
        self, layer: QgsRasterLayer, extent: QgsRectangle | None, resolution: float | str | None, model: str | None
    ) -> None:
        self._name, self._context = layer.name(), layer.transformContext()
        self._crs = layer.crs() if layer.crs().isValid() else file_crs(layer)
        self.path = Path(QgsProcessingUtils.generateTempFilename("photo.tif")).with_stem(file_stem(layer))
        whole, gridded = layer.extent(), has_own_grid(layer)
        if extent is None and not gridded:
            raise MapTriageError("layer_needs_extent", name=self._name)
        part = whole if extent is None else extent if whole.isEmpty() else whole.intersect(extent)
        if part.isEmpty():
            bounds = ",".join(f"{value:.10g}" for value in bounds_of(whole))
            raise MapTriageError("outside_area", path=self._name, bounds=bounds)
        origin = (whole.xMinimum(), whole.yMaximum()) if whole.isFinite() and not whole.isEmpty() else (0.0, 0.0)
        if gridded:
            steps = whole.width() / layer.width(), whole.height() / layer.height()
        elif metres := resolution != "native" and (resolution or _stated_resolution(model)):
            steps = self._map_units(float(metres), part.center())
        elif levels := layer.dataProvider().nativeResolutions():
            steps = min(levels), min(levels)
        else:
            raise MapTriageError("layer_needs_resolution", name=self._name)
        self._extent, self._shape = _snapped(part, origin, steps)
        require_size(self._name, self._shape)
        self._source = layer.source() if layer.providerType() == "gdal" else None
        self._nodata = LayerNodata.of(layer)
        self._provider: Any = None if self._source else layer.dataProvider().clone()
        if self._provider is not None:
            self._provider.moveToThread(None)

    def _map_units(self, metres: float, place: QgsPointXY) -> tuple[float, float]:
        """Convert ground metres at ``place`` to map units in x and y. The two differ greatly in Web Mercator."""
        ruler = QgsDistanceArea()
        ruler.setSourceCrs(self._crs, self._context)
        ruler.setEllipsoid(self._crs.ellipsoidAcronym())
        step = QgsUnitTypes.fromUnitToUnitFactor(QgsUnitTypes.DistanceUnit.DistanceMeters, self._crs.mapUnits())
        if not ruler.willUseEllipsoid():
            return metres * step, metres * step
        ends = QgsPointXY(place.x() + step, place.y()), QgsPointXY(place.x(), place.y() + step)
        across, down = (metres * step / ruler.measureLine(place, end) for end in ends)
        return across, down

    def write(self, progress: Progress) -> None:
        """Write the GeoTIFF. ``MapTriageError`` is raised if there is no room or the layer cannot be read."""
        progress = progress.part(0, 1, f"Exporting {self._name}")
        progress.report(0)
        require_room(self.path, math.prod(self._shape) * _BYTES_PER_PIXEL)
        with staged(self.path) as temporary:
            try:
                causes = self._translate(temporary, progress) if self._source else self._draw(temporary, progress)
                progress.report(1)
                if not causes:
                    dataset = gdal.Open(str(temporary), gdal.GA_Update)
                    dataset.SetMetadataItem(PHOTO_TAG, "exported")
                    self._warn_of_gaps(dataset, progress)
                    if self._nodata.values is None:
                        with _internal_masks():
                            self._nodata.write_mask(dataset, progress.part(1, 1))
                    dataset = None
            except RuntimeError as error:
                progress.report(1)
                causes = [str(error)]
            if causes:
                raise MapTriageError("layer_export", name=self._name, cause=causes[0])

    def _translate(self, temporary: Path, progress: Progress) -> list[str]:
        """Copy a GDAL layer with ``gdal.Translate``, and return the error messages, if any.

        This keeps the colour tags, the palette and the masks. A rotated raster is warped first, as QGIS displays it.
        """

        def report(fraction: float, *_: object) -> bool:
            with suppress(Cancelled):
                progress.report(fraction)
            return not progress.feedback.cancelled()

        source = gdal.Open(self._source)
        placed = source and source.GetGeoTransform(can_return_null=True)
        if source and (
            (placed[2] or placed[4] or placed[5] > 0) if placed else source.GetGCPCount() or source.GetMetadata("RPC")
        ):
            source, placed = gdal.Warp("", source, format="VRT", dstAlpha=True), True
        west, south, east, north = bounds_of(self._extent)
        part = {"projWin": [west, north, east, south]} if placed else {"srcWin": [west, -north, *self._shape[::-1]]}
        changes = {"outputSRS": self._crs.toWkt()} if self._crs.isValid() else {}
        if self._nodata.switched_off is not None:
            changes["noData"] = "none"
        with _internal_masks():
            done = source and gdal.Translate(
                str(temporary), source, format="GTiff", creationOptions=_LAYOUT, callback=report, **part, **changes
            )
        if not done:
            return [gdal.GetLastErrorMsg()]
        if not placed:
            done.SetGeoTransform((west, 1, 0, north, 0, -1))
        if source.GetRasterBand(1).DataType != gdal.GDT_Byte:
            done.SetMetadataItem(SCALE_TAG, str(_full_scale(source)))
        return []

    def _draw(self, temporary: Path, progress: Progress) -> list[str]:
        """Write any other layer block by block through its QGIS provider, and return the error messages, if any."""
        pipe, writer, watch = QgsRasterPipe(), QgsRasterFileWriter(str(temporary)), QgsRasterBlockFeedback()

        def report(percent: float) -> None:
            with suppress(Cancelled):
                progress.report(percent / 100)

        # With the provider's own resampling switched on, QGIS 3.44 draws nothing here.
        pipe.set(self._provider.clone())
        if hasattr(writer, "setCreationOptions"):
            writer.setCreationOptions(_LAYOUT)
        else:  # Before QGIS 3.44.
            writer.setCreateOptions(_LAYOUT)
        writer.setMaxTileWidth(_BLOCK)
        writer.setMaxTileHeight(_BLOCK)
        watch.progressChanged.connect(report)
        with _relayed_cancel(progress.feedback, watch):
            failure = writer.writeRaster(pipe, *self._shape[::-1], self._extent, self._crs, self._context, watch)
        return [*watch.errors(), f"error {int(failure)}"] if failure != QgsRasterFileWriter.WriterError.NoError else []

    def _warn_of_gaps(self, dataset: Any, progress: Progress) -> None:
        """Warn of transparent areas, or fail if there is nothing else. QGIS silently omits tiles that do not load."""
        if self._source is None:
            height, width = np.minimum(self._shape, _BLOCK).tolist()
            mask = dataset.GetRasterBand(1).GetMaskBand().ReadRaster(buf_xsize=width, buf_ysize=height)
            if (share := float(np.mean(np.frombuffer(mask, np.uint8) == 0))) == 1:
                raise MapTriageError("layer_export", name=self._name, cause="it gave no picture")
            if share:
                progress.warn(MapTriageError("layer_gaps", name=self._name, share=f"{100 * share:.2g}%"))


def with_export(export: LayerExport | None, job: Step) -> Step:
    """Return a step that writes the export, runs ``job`` and deletes the export's file.

    The engine keeps a copy of the photo with its results.
    """

    def both(feedback: Feedback) -> Any:
        if export is None:
            return job(feedback)
        try:
            export.write(Progress.of(feedback))
            return job(feedback)
        finally:
            with suppress(OSError):
                export.path.unlink()

    return both


@contextmanager
def _relayed_cancel(feedback: Feedback, watch: QgsRasterBlockFeedback) -> Iterator[None]:
    """Pass a cancellation on to QGIS's writer from a thread, so that it does not wait for a slow server's block."""
    over = threading.Event()

    def relay() -> None:
        while not over.wait(0.1):
            if feedback.cancelled():
                watch.cancel()

    thread = threading.Thread(target=relay, daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()


@contextmanager
def _internal_masks() -> Iterator[None]:
    gdal.SetThreadLocalConfigOption("GDAL_TIFF_INTERNAL_MASK", "YES")
    try:
        yield
    finally:
        gdal.SetThreadLocalConfigOption("GDAL_TIFF_INTERNAL_MASK", None)


def _full_scale(dataset: Any) -> float:
    """Estimate the value of full brightness from the whole layer's first three bands, since a part may be all water."""
    value_range, size = (
        ValueRange(),
        {"buf_xsize": min(dataset.RasterXSize, 512), "buf_ysize": min(dataset.RasterYSize, 512)},
    )
    for band in map(dataset.GetRasterBand, range(1, min(3, dataset.RasterCount) + 1)):
        kind, dtype = (gdal.GDT_UInt16, "u2") if band.DataType == gdal.GDT_UInt16 else (gdal.GDT_Float32, "f4")
        values = np.frombuffer(band.ReadRaster(**size, buf_type=kind), dtype)
        value_range.add(values[np.isfinite(values) & (np.frombuffer(band.GetMaskBand().ReadRaster(**size), "u1") > 0)])
    return value_range.full_scale()


def _snapped(
    box: QgsRectangle, origin: tuple[float, float], steps: tuple[float, float]
) -> tuple[QgsRectangle, tuple[int, int]]:
    """Grow ``box`` to whole pixels of the grid at ``origin``, and return it with its height and width in pixels."""
    (x, y), (across, down), (west, south, east, north) = origin, steps, bounds_of(box)
    left, top = math.floor((west - x) / across + 1e-4), math.floor((y - north) / down + 1e-4)
    right = max(left + 1, math.ceil((east - x) / across - 1e-4))
    bottom = max(top + 1, math.ceil((y - south) / down - 1e-4))
    grown = QgsRectangle(x + left * across, y - bottom * down, x + right * across, y - top * down)
    return grown, (bottom - top, right - left)


def _stated_resolution(model: str | None) -> float | None:
    """Return the model's resolution in metres, or None. The engine reports any model that cannot be read here."""
    with suppress(MapTriageError, OSError, ValueError, TypeError, KeyError, RecursionError, OverflowError):
        source = locate_model(absolute(model) if model else Path(__file__).parents[1] / "resources" / "starter")
        if source.single:
            metres = stated_resolution(file_metadata(source.single)) or 0.0
        else:
            metres = float(json.loads(read_text(source.required(CARD), limit_mb=50))["resolution"])
        return metres if 0 < metres < math.inf else None
    return None
