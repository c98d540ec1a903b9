"""The display of a review session on the map canvas."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from qgis.core import QgsCoordinateReferenceSystem, QgsCsException, QgsGeometry, QgsPointXY, QgsWkbTypes
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QObject, QTimer, pyqtSignal

from ...engine.errors import MapTriageError
from ...engine.review.proposal import Patch
from ...engine.review.session import ReviewSession
from ...engine.store import queue_items
from .crs_transform import CanvasTransform, geometry_of
from .layers import MAX_PHOTOS, Layers
from .map_tool import ReviewTool
from .object_selection import visible_object
from .overlay import Overlay
from .renderer import MapRenderer
from .sheet_reader import MissingRasterError, SheetReaders

FILL = 0.3
_SETTLE_MS = 25


class ReviewCanvas(QObject):
    """Zooms the map canvas to the current item, draws the corrected map there, and holds the selection.

    Attributes:
        selection: The selected objects or the finished shape, in the queue's CRS. It is null if there is none.
        fill: The opacity of the class colours, from 0 to 1.
        with_risk: Whether the risk is drawn instead of the class colours.
        selected: A signal that the selection was set or cleared.
        painted: A signal that the map was drawn for the current view. It never comes at a blind audit point.
        hidden: A signal that the overlay was hidden, or no longer fits the canvas's CRS.
        error_changed: A signal with a topic and its exception, or with None once that kind of operation succeeds.
    """

    error_changed = pyqtSignal(str, object)
    selected = pyqtSignal()
    painted = pyqtSignal()
    hidden = pyqtSignal()

    def __init__(self, iface: Any, session: ReviewSession) -> None:
        super().__init__()
        self._iface, self._session, self.canvas = iface, session, iface.mapCanvas()
        self.sheets = SheetReaders(session.review, session.bookmark.moved)
        wkt = self.sheets.crs.ExportToWkt(["FORMAT=WKT2"]) if self.sheets.crs else ""
        self.crs_transform = CanvasTransform(self.canvas, QgsCoordinateReferenceSystem.fromWkt(wkt))
        self.layers, self.overlay, self.tool = Layers(self.sheets), Overlay(self.canvas), ReviewTool(self.canvas)
        self.selection = self._item = QgsGeometry()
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
        self.tool.picked.connect(self._pick)
        self.tool.drawn.connect(self._take_shape)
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

    def view(self) -> QgsGeometry:
        """Return the area on the screen in the queue's CRS. It is null if it is hidden or cannot be transformed."""
        with suppress(QgsCsException):
            return self.crs_transform.screen() if self._shown else QgsGeometry()
        return QgsGeometry()

    def to_queue(self, geometry: QgsGeometry) -> QgsGeometry:
        """Transform a geometry from the canvas's CRS to the queue's. It is null if that fails."""
        with self._reporting_errors("place"):
            return self.crs_transform.to_queue(geometry)
        return QgsGeometry()

    def show_patches(self, patches: Sequence[Patch]) -> None:
        """Preview the patches of a proposal, each in the colour of its new class."""
        colours = {item.code: item.color for item in self._session.info.legend.classes}
        self.overlay.set_proposal([])
        with self._reporting_errors("place"):
            to_canvas = self.crs_transform.to_canvas
            self.overlay.set_proposal([(to_canvas(geometry_of(patch.wkb)), colours[patch.new]) for patch in patches])

    def show_item(self, zoom: bool = True) -> None:
        """Show the session's current item, and clear the selection. The map is hidden at a blind audit point."""
        unit, point = self._session.unit, self._session.point
        self._item = QgsGeometry.fromPointXY(QgsPointXY(point.x, point.y)) if point else QgsGeometry()
        if unit:
            self._item = geometry_of(queue_items.unit_geometry(self._session.review.queue, unit))
        if self._nearby_sheets[:1] != [self.sheet]:
            self._nearby_sheets = [] if self.sheet is None else [self.sheet]
        if self._session.blind:
            self.layers.hide_maps()
        if self._session.blind or zoom:
            self.overlay.set_picture(None)
        self.tool.take_over()
        self.tool.set_drawing(False)
        self.select(QgsGeometry())
        if zoom:
            self.zoom_to_item()
        self.redraw()

    def zoom_to_item(self) -> None:
        """Zoom to the item now, and load its photos at the next redraw."""
        self._photos_due = True
        self._fit()
        self.redraw()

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
        self._timer.start()

    def select(self, geometry: QgsGeometry) -> None:
        """Replace the selection with ``geometry``, which is in the queue's CRS."""
        self.selection = geometry
        with self._reporting_errors("place"):
            self.overlay.selection = self.crs_transform.to_canvas(geometry)
        self.overlay.update()
        self.selected.emit()

    def select_object(self, point: QgsPointXY, add: bool = False) -> None:
        """Select the corrected map's object at ``point``, which is in the queue's CRS.

        With ``add``, the object is added to the selection. Without it, a point in the selection clears the selection.
        """
        if not self._session.can_correct:
            return
        if self.selection.contains(point):
            self.select(self.selection if add else QgsGeometry())
            return
        with self._reporting_errors("classes"):
            visible = self.crs_transform.visible()
            found = (visible_object(self.sheets[index], point, visible) for index in sorted(self._nearby_sheets))
            chosen = next((geometry for geometry in found if geometry), QgsGeometry())
            if chosen and self.canvas.rotation():
                chosen = chosen.intersection(self.crs_transform.screen())
                chosen.convertGeometryCollectionToSubclass(QgsWkbTypes.GeometryType.PolygonGeometry)
            if add and self.selection:
                chosen = self.selection.combine(chosen) if chosen else self.selection
            self.select(chosen)

    def selection_is_cut(self) -> bool:
        """Return whether the selection reaches the edge of the view, where a selected object is cut off."""
        with self._reporting_errors("place"):
            return not self.crs_transform.screen(margin=2).contains(self.selection)
        return True

    def class_counts(self, wkb: bytes, with_neighbours: bool) -> np.ndarray | None:
        """Count the corrected map's pixels in a polygon by class index. This is the rules' ``ClassCounter``."""
        indices = self._nearby_sheets if with_neighbours else self._nearby_sheets[:1]
        with self._reporting_errors("classes"):
            return np.asarray(sum(self.sheets[index].class_counts(wkb) for index in indices))
        return None

    @contextmanager
    def _reporting_errors(self, topic: str) -> Iterator[None]:
        """Catch the block's file and CRS errors, and emit ``error_changed`` with the error or with None."""
        try:
            yield
        except (MissingRasterError, MapTriageError, QgsCsException) as error:
            self.error_changed.emit(topic, error)
        else:
            self.error_changed.emit(topic, None)

    def _pick(self, point: QgsPointXY, add: bool) -> None:
        with self._reporting_errors("place"):
            self.select_object(self.crs_transform.to_queue(QgsGeometry.fromPointXY(point)).asPoint(), add)

    def _take_shape(self, shape: QgsGeometry) -> None:
        with self._reporting_errors("place"):
            self.select(self.crs_transform.to_queue(shape))

    def _reproject(self) -> None:
        self.tool.clear()
        self.overlay.set_picture(None)
        self.hidden.emit()
        self.select(self.selection)
        self.zoom_to_item()

    def _fit(self) -> None:
        """Set the overlay's item, and zoom the canvas to it."""
        with self._reporting_errors("item"):
            self.overlay.item = QgsGeometry()
            self.overlay.update()
            if self.sheet is not None:
                self.overlay.item = self.crs_transform.to_canvas(self._item)
                self.crs_transform.fit(self.overlay.item, self._pixel_corners(self.sheet))

    def _pixel_corners(self, index: int) -> np.ndarray:
        """Return the corners of a pixel at the item. A missing sheet is assumed to be in the queue's CRS."""
        centre = self._item.boundingBox().center()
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
            with self._reporting_errors("photo"):
                self._load_photos(self.sheet)
        self._photos_due = False
        self._timer.stop()
        if self._shown and self._session.blind:
            self.layers.hide_maps()
        elif self._shown:
            with self._reporting_errors("place"):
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
        with self._reporting_errors("classes"):
            for index in self._nearby_sheets:
                sheets.append(self.sheets[index])
        with self._reporting_errors("pixels"):
            renderer.paint_classes(sheets, 0 if self.with_risk else self.fill)
        with self._reporting_errors("uncertainty"):
            renderer.paint_risk(sheets if self.with_risk else [])
        only = None if self._session.info.georeferenced else next(iter(self._nearby_sheets), None)
        renderer.paint_decided(only, besides=self._session.bookmark.key)
        self.overlay.set_picture(renderer.image)
        self._drawn_sheets = [sheet.index for sheet in sheets]
        self.painted.emit()
