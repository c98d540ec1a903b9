"""The display of a queue's whole map on the map canvas."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from qgis.core import QgsCoordinateReferenceSystem, QgsCsException, QgsGeometry, QgsRectangle
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QObject, QTimer, pyqtSignal

from ...engine.errors import MapTriageError
from ...engine.store.queue_items import reading
from .class_style import translucent
from .crs_transform import CanvasTransform
from .layers import MAX_PHOTOS, Layers
from .overlay import Overlay
from .renderer import MapRenderer
from .sheet_reader import MissingRasterError, SheetReaders

FILL = 0.5
_SETTLE_MS = 25
_SLICE_SECONDS = 0.1
_MARGIN = 1.04


class OverviewCanvas(QObject):
    """Draws the corrected map of all sheets over the first ``MAX_PHOTOS`` photos, and leaves the map tool alone.

    Many sheets are drawn a few at a time, so that QGIS stays responsive. Without georeferencing, they would cover each
    other, so only the first is drawn. The signal ``failed`` gives the error of a file or a CRS.
    """

    failed = pyqtSignal(object)

    def __init__(self, iface: Any, sheets: SheetReaders) -> None:
        super().__init__()
        self._iface, self._sheets, self._canvas = iface, sheets, iface.mapCanvas()
        info, wkt = sheets.review.info, sheets.crs.ExportToWkt(["FORMAT=WKT2"]) if sheets.crs else ""
        self._indices = range(len(info.sources) if info.georeferenced else 1)
        self.crs_transform = CanvasTransform(self._canvas, QgsCoordinateReferenceSystem.fromWkt(wkt))
        self._layers, self.overlay = Layers(sheets), Overlay(self._canvas)
        self._fill, self._shown, self._zoom_due = FILL, True, False
        self._renderer: MapRenderer | None = None
        self._waiting: list[int] = []
        self._timer = QTimer(self, singleShot=True, interval=_SETTLE_MS, timeout=self._paint)
        self._links = (
            (self._canvas.extentsChanged, self._redraw),
            (self._canvas.rotationChanged, self._redraw),
            (self._canvas.destinationCrsChanged, self.show_map),
        )
        for signal, slot in self._links:
            signal.connect(slot)
        self._layers.hide_maps()

    @property
    def settled(self) -> bool:
        """Whether all sheets in view are drawn."""
        return not self._timer.isActive()

    def close(self) -> None:
        """Remove the overlay and the loaded photos, and show the hidden layers again."""
        self._timer.stop()
        for signal, slot in self._links:
            signal.disconnect(slot)
        # Left to the garbage collector, it could outlive the canvas.
        sip.delete(self.overlay)
        self._layers.close()

    def show_map(self) -> None:
        """Load the photos and zoom to the whole map, once the dock has its new size."""
        self._zoom_due = True
        self.overlay.set_picture(None)
        self._redraw()

    def set_shown(self, shown: bool) -> None:
        """Show or hide the overlay."""
        self._shown = shown
        self.overlay.setVisible(shown)
        self._redraw()

    def set_fill(self, percent: int) -> None:
        """Set the opacity of the map's colours."""
        self._fill = percent / 100
        self._redraw()

    def _redraw(self, *_: object) -> None:
        self._renderer = None
        self._timer.start()

    @contextmanager
    def _reporting_errors(self) -> Iterator[None]:
        try:
            yield
        except (MissingRasterError, MapTriageError, QgsCsException) as error:
            self.failed.emit(error)

    def _load_photos(self) -> None:
        first = not self._canvas.layers()
        photos = self._layers.show_photos(self._indices[:MAX_PHOTOS])
        if first and (bridge := self._iface.layerTreeCanvasBridge()):
            # QGIS gives the canvas its first layer's CRS and extent. That happens now, and not after the zoom.
            bridge.setCanvasLayers()
        if photos and not self._sheets.crs:  # A photo may have been given its CRS in QGIS alone.
            self.crs_transform.crs = photos[0].crs()

    def _zoom(self) -> None:
        with reading(self._sheets.review.queue) as connection:
            statement = "SELECT min_x, min_y, max_x, max_y FROM gpkg_contents WHERE table_name = 'queue'"
            bounds = connection.execute(statement).fetchone()
        if bounds and None not in bounds:
            outline = self.crs_transform.to_canvas(QgsGeometry.fromRect(QgsRectangle(*bounds)).densifyByCount(8))
            outline.rotate(self._canvas.rotation(), outline.boundingBox().center())
            box = outline.boundingBox()
            box.scale(_MARGIN)
            self._canvas.setExtent(box)
            self._canvas.refresh()

    def _paint(self) -> None:
        """Draw the next few sheets, and come back for the rest."""
        if not self._shown:
            return
        if self._zoom_due:
            for step in (self._load_photos, self._zoom):
                with self._reporting_errors():
                    step()
            self._zoom_due = False
        self._timer.stop()
        with self._reporting_errors():
            if self._renderer is None:
                self._renderer, self._waiting = MapRenderer(self.crs_transform, self._sheets.review), [*self._indices]
            deadline = time.monotonic() + _SLICE_SECONDS
            while self._waiting and time.monotonic() < deadline:
                with self._reporting_errors():
                    self._renderer.paint_sheet(self._sheets[self._waiting.pop()], self._fill)
            self.overlay.set_picture(translucent(self._renderer.image, self._fill))
            if self._waiting:
                self._timer.start()
