"""The display of a review session on the map canvas."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from qgis.core import QgsCoordinateReferenceSystem, QgsCsException, QgsGeometry, QgsPointXY
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QObject, QTimer, pyqtSignal

from ...engine.errors import MapTriageError
from ...engine.review.proposal import Patch
from ...engine.review.session import ReviewSession
from ...engine.store import queue_items
from .crs_transform import ITEM_SHARE, CanvasTransform, geometry_of
from .layers import MAX_PHOTOS, Layers
from .map_tool import ReviewTool
from .object_selection import class_at
from .overlay import Overlay
from .renderer import MapRenderer
from .sheet_reader import MissingRasterError, SheetReader, SheetReaders
from .snapper import Snapper

FILL = 0.3
_SETTLE_MS = 25
_REVEALED_SHARE = 0.95


class ReviewCanvas(QObject):
    """Zooms the map canvas to the current item, draws the corrected map there, and holds the map tool.

    Attributes:
        item: The current item's outline or point, in the queue's CRS.
        selection: The selected area in that CRS. It is null if there is none.
        fill: The opacity of the class colours, from 0 to 1.
        with_risk: Whether the risk is drawn instead of the class colours.
        item_shown: A signal that the item is being shown again or for the first time, so that previews must end.
        selected: A signal that the selection was set or cleared.
        painted: A signal that the map was drawn for the current view. It never comes at a blind audit point.
        hidden: A signal that the overlay was hidden, or no longer fits the canvas's CRS.
        error_changed: A signal with a topic and its exception, or with None once that kind of operation succeeds.
    """

    error_changed = pyqtSignal(str, object)
    item_shown = pyqtSignal()
    selected = pyqtSignal()
    painted = pyqtSignal()
    hidden = pyqtSignal()

    def __init__(self, iface: Any, session: ReviewSession) -> None:
        super().__init__()
        self._iface, self._session, self.canvas = iface, session, iface.mapCanvas()
        self.sheets = SheetReaders(session.review, session.bookmark.moved)
        wkt = self.sheets.crs.ExportToWkt(["FORMAT=WKT2"]) if self.sheets.crs else ""
        self.crs_transform = CanvasTransform(self.canvas, QgsCoordinateReferenceSystem.fromWkt(wkt))
        self.layers, self.overlay = Layers(self.sheets), Overlay(self.canvas)
        self._snapper = Snapper(session.review, self.crs_transform, self.nearby_sheets)
        self.tool = ReviewTool(self.crs_transform, self._snapper)
        self.selection = self.item = QgsGeometry()
        self.fill, self.with_risk = FILL, False
        self._nearby_sheets: list[int] = []
        self._drawn_sheets: list[int] = []
        self._photos_due, self._shown = False, True
        # Loading photos and rendering are delayed a moment, so that fast key presses skip them for items nobody sees.
        self._timer = QTimer(self, singleShot=True, interval=_SETTLE_MS, timeout=self._settle)
        self._links = (
            (self.canvas.extentsChanged, self.redraw),
            (self.canvas.rotationChanged, self.redraw),
            (self.canvas.layersChanged, self.redraw),
            (self.canvas.destinationCrsChanged, self._reproject),
        )
        for signal, slot in self._links:
            signal.connect(slot)
        self.layers.hide_maps()

    def close(self) -> None:
        """Remove the map tool, the overlay and the loaded photos, and show the hidden layers again."""
        self._timer.stop()
        for signal, slot in self._links:
            signal.disconnect(slot)
        self.tool.remove()
        # Left to the garbage collector, it could outlive the canvas.
        sip.delete(self.overlay)
        self.layers.close()

    @property
    def settled(self) -> bool:
        """Whether no redraw is pending."""
        return not self._timer.isActive()

    @property
    def sheet(self) -> int | None:
        """The index of the current item's sheet, or None."""
        return self._session.sheet

    @property
    def sheets_in_view(self) -> list[int]:
        """The indices of the sheets whose map is drawn: the item's own, and those around it."""
        return list(self._drawn_sheets)

    def nearby_sheets(self) -> list[SheetReader]:
        """Return the sheets in view, the one on top first. There are none while the map must be hidden.

        Raises:
            MissingRasterError: A class raster cannot be read.
        """
        return [] if self._session.blind else [self.sheets[index] for index in sorted(self._nearby_sheets)]

    def view(self) -> QgsGeometry:
        """Return the area on the screen in the queue's CRS. It is null if it is hidden or cannot be transformed."""
        with suppress(QgsCsException):
            return self.crs_transform.screen() if self._shown else QgsGeometry()
        return QgsGeometry()

    def show_patches(self, patches: Sequence[Patch]) -> None:
        """Preview the patches of a proposal, each in the colour of its new class."""
        colours = {item.code: item.color for item in self._session.info.legend.classes}
        self.overlay.set_proposal([])
        with self.reporting_errors("place"):
            to_canvas = self.crs_transform.to_canvas
            self.overlay.set_proposal([(to_canvas(geometry_of(patch.wkb)), colours[patch.new]) for patch in patches])

    def show_item(self, zoom: bool = True) -> None:
        """Show the session's current item. The map is hidden at a blind audit point."""
        unit, point = self._session.unit, self._session.point
        self.item = QgsGeometry.fromPointXY(QgsPointXY(point.x, point.y)) if point else QgsGeometry()
        if unit:
            self.item = geometry_of(queue_items.unit_geometry(self._session.review.queue, unit))
        if self._nearby_sheets[:1] != [self.sheet]:
            self._nearby_sheets = [] if self.sheet is None else [self.sheet]
        if self._session.blind:
            self.layers.hide_maps()
        if self._session.blind or zoom:
            self.overlay.set_picture(None)
        self.tool.take_over()
        if self.sheet is not None:
            _, width, across, _, down, height = self._session.info.sources[self.sheet].transform
            aspect = self.crs_transform.aspect(self.item.boundingBox().center().y())
            self.tool.pixel = math.sqrt(abs(width * height - across * down) * aspect)
        self.item_shown.emit()
        if zoom:
            self.zoom_to_item()
        self.redraw()

    def zoom_to_item(self) -> None:
        """Zoom to the item now, and load its photos at the next redraw."""
        self._photos_due = True
        self._fit()
        self.redraw()

    def show_area(self, wkb: bytes) -> None:
        """Zoom to a shape in the queue's CRS, and flash it."""
        with self.reporting_errors("place"):
            shape = self.crs_transform.to_canvas(geometry_of(wkb))
            self._zoom(shape)
            self.canvas.flashGeometries([shape])

    def reveal(self, shape: QgsGeometry) -> None:
        """Zoom out or move, if that is needed to show the whole of a shape in the queue's CRS, along with the item."""
        if not self.view().contains(shape):
            bounds = shape.boundingBox()
            bounds.combineExtentWith(self.item.boundingBox() if self.view().intersects(self.item) else bounds)
            with self.reporting_errors("place"):
                self._zoom(self.crs_transform.to_canvas(QgsGeometry.fromRect(bounds)), _REVEALED_SHARE)

    def set_shown(self, shown: bool) -> None:
        """Show or hide the overlay. It is hidden while the dock is closed, to leave the canvas to the user."""
        self._shown = shown
        self.overlay.setVisible(shown)
        if not shown:
            self.hidden.emit()
        self.redraw()

    def relink(self, stored: str, path: Path) -> None:
        """Record that the file which the queue knows as ``stored`` is now at ``path``, and show the item again."""
        self.sheets.relink(stored, path)
        self._session.save_position()
        self.zoom_to_item()

    def redraw(self, *_: Any) -> None:
        """Schedule a redraw. Calls in quick succession cause only one."""
        self._snapper.forget()
        self._timer.start()

    def select(self, geometry: QgsGeometry, waiting: Sequence[tuple[float, float]] = ()) -> None:
        """Set the selection, and mark the clicks that are ``waiting`` for an outline. Both are in the queue's CRS."""
        self.selection, self.overlay.waiting = geometry, []
        with suppress(QgsCsException):
            self.overlay.waiting = self.crs_transform.canvas_points(waiting)
        self.selected.emit()

    def class_at(self, point: tuple[float, float]) -> tuple[int, int] | None:
        """Return the index of the sheet on top at a point and the corrected map's class index there, or None."""
        with self.reporting_errors("classes"):
            found = ((sheet.index, class_at(sheet, point)) for sheet in self.nearby_sheets())
            return next(((sheet, index) for sheet, index in found if index is not None), None)
        return None

    def class_counts(self, wkb: bytes, with_neighbours: bool) -> np.ndarray | None:
        """Count the corrected map's pixels in a polygon by class index. This is the rules' ``ClassCounter``."""
        indices = self._nearby_sheets if with_neighbours else self._nearby_sheets[:1]
        with self.reporting_errors("classes"):
            return np.asarray(sum(self.sheets[index].class_counts(wkb) for index in indices))
        return None

    @contextmanager
    def reporting_errors(self, topic: str) -> Iterator[None]:
        """Catch the block's file and CRS errors, and emit ``error_changed`` with the error or with None."""
        try:
            yield
        except (MissingRasterError, MapTriageError, QgsCsException) as error:
            self.error_changed.emit(topic, error)
        else:
            self.error_changed.emit(topic, None)

    def _reproject(self) -> None:
        self.overlay.set_picture(None)
        self.overlay.selection = None
        self.hidden.emit()
        self.zoom_to_item()

    def _zoom(self, shape: QgsGeometry, share: float = ITEM_SHARE) -> None:
        """Fit a shape in the canvas's CRS into a ``share`` of the view, and load the photos there."""
        if self.sheet is not None:
            self._photos_due = True
            self.crs_transform.fit(shape, self._pixel_corners(self.sheet), share)

    def _fit(self) -> None:
        """Set the overlay's item, and zoom the canvas to it."""
        with self.reporting_errors("item"):
            self.overlay.item = QgsGeometry()
            self.overlay.update()
            if self.sheet is not None:
                self.overlay.item = self.crs_transform.to_canvas(self.item)
                self.crs_transform.fit(self.overlay.item, self._pixel_corners(self.sheet))

    def _pixel_corners(self, index: int) -> np.ndarray:
        """Return the corners of a pixel at the item. A missing sheet is assumed to be in the queue's CRS."""
        centre = self.item.boundingBox().center()
        try:
            sheet = self.sheets[index]
        except MissingRasterError:
            steps = np.reshape(self._session.info.sources[index].transform, (2, 3))[:, 1:]
            return np.asarray(np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) @ steps.T + (centre.x(), centre.y()))
        col, row = (int(value[0]) for value in sheet.to_pixels(np.array([centre.x()]), np.array([centre.y()])))
        return sheet.corners((row, col, row + 1, col + 1))

    def _settle(self) -> None:
        """Do the scheduled redraw: load the photos of a new item, and draw the map unless the item is blind."""
        if self._photos_due and self.sheet is not None:
            with self.reporting_errors("photo"):
                self._load_photos(self.sheet)
        self._photos_due = False
        self._timer.stop()
        if self._shown and self._session.blind:
            self.layers.hide_maps()
        elif self._shown:
            with self.reporting_errors("place"):
                self._paint()

    def _load_photos(self, own: int) -> None:
        """Load the photos of the sheet ``own`` and of the other sheets in view."""
        info, self._nearby_sheets = self._session.info, [own]
        if info.georeferenced and len(info.sources) > 1:
            around = {row[1] for row in queue_items.units_in(self._session.review.queue, self.crs_transform.visible())}
            self._nearby_sheets += sorted(around - {own})[: MAX_PHOTOS - 1]
        first = not self.canvas.layers()
        photos = self.layers.show_photos(self._nearby_sheets)
        if first and (bridge := self._iface.layerTreeCanvasBridge()):
            # QGIS gives the canvas its first layer's CRS and extent. That happens now, and not after the zoom.
            bridge.setCanvasLayers()
        # A photo may have been given its CRS in QGIS alone.
        if crs_from_layer := photos and not self.sheets.crs and photos[0].crs() != self.crs_transform.crs:
            self.crs_transform.crs = photos[0].crs()
        if first or crs_from_layer:
            self._fit()

    def _paint(self) -> None:
        renderer = MapRenderer(self.crs_transform, self._session.review)
        sheets = []
        with self.reporting_errors("classes"):
            for index in self._nearby_sheets:
                sheets.append(self.sheets[index])
        with self.reporting_errors("pixels"):
            renderer.paint_classes(sheets, 0 if self.with_risk else self.fill)
        with self.reporting_errors("uncertainty"):
            renderer.paint_risk(sheets if self.with_risk else [])
        only = None if self._session.info.georeferenced else next(iter(self._nearby_sheets), None)
        renderer.paint_decided(only, besides=self._session.bookmark.key)
        self.overlay.set_picture(renderer.image)
        self._drawn_sheets = [sheet.index for sheet in sheets]
        self.painted.emit()
