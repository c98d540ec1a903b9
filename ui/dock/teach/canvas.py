"""The display of the preview and the samples on the map canvas."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from qgis.core import QgsCsException, QgsGeometry, QgsPointXY, QgsRectangle
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QObject, QPoint, QPointF, QTimer, pyqtSignal

from ....engine.geometry.boxes import Bounds
from ....engine.teaching.sample_set import Points, SampleSet
from ...canvas.crs_transform import CanvasTransform
from ...canvas.overlay import Overlay, screen_point
from .photo_layers import crs_name, hide_maps, photo_layers, show_layers
from .picture import SAMPLE_RADIUS, class_picture, paint_samples
from .preview import Preview
from .sample_tool import SampleTool

FILL = 0.4
_SETTLE_MS = 60
_LEAST_ZOOM = 0.7
"""The fewest screen pixels for one pixel of the photo at which a place is shown to be labelled."""
_CLEAR_OF_EDGE = 16


class TeachCanvas(QObject):
    """Shows the photos, draws the preview and the samples over them, and holds the map tool.

    Points are in the CRS of the first photo, unless a method says otherwise.

    Attributes:
        crs: That CRS, as the file of samples names it.
        moved: A signal that the view has come to rest after a pan, a zoom or a change of CRS.
    """

    moved = pyqtSignal()

    def __init__(self, iface: Any, photos: Sequence[Path]) -> None:
        super().__init__()
        layers = photo_layers(photos)
        self.canvas, self.crs = iface.mapCanvas(), crs_name(layers[0])
        # A project takes the CRS of its first layer, but only once the canvas has been told of that layer.
        iface.layerTreeCanvasBridge().setCanvasLayers()
        self._transform = CanvasTransform(self.canvas, layers[0].crs())
        self._photos = [(CanvasTransform(self.canvas, x.crs()), QgsGeometry.fromRect(x.extent())) for x in layers]
        self._pixel = layers[0].rasterUnitsPerPixelX()
        self._hidden = hide_maps()
        self.overlay, self.tool = Overlay(self.canvas), SampleTool(self.canvas)
        self._samples, self._preview = SampleSet(), Preview()
        self._fill, self._peeking = FILL, False
        self._mark: tuple[float, float] | None = None
        self._timer = QTimer(self, singleShot=True, interval=_SETTLE_MS, timeout=self._settle)
        self._signals = self.canvas.extentsChanged, self.canvas.rotationChanged, self.canvas.destinationCrsChanged
        for signal in self._signals:
            signal.connect(self._moving)
        if not self._on_photo(QgsGeometry.fromRect(self.canvas.extent())):
            self.zoom_to_photos()

    def close(self) -> None:
        """Remove the map tool and the overlay, and show the hidden layers again."""
        self._timer.stop()
        for signal in self._signals:
            signal.disconnect(self._moving)
        self.tool.remove()
        # Left to the garbage collector, it could outlive the canvas.
        sip.delete(self.overlay)
        show_layers(self._hidden)

    @property
    def settled(self) -> bool:
        """Whether the view has come to rest."""
        return not self._timer.isActive()

    def show(self, samples: SampleSet, preview: Preview) -> None:
        """Draw these samples over this preview."""
        self._samples, self._preview = samples, preview
        self._redraw()

    def set_fill(self, percent: int) -> None:
        """Set the opacity of the preview's colours."""
        self._fill = percent / 100
        self._redraw()

    def peek(self, peeking: bool) -> None:
        """Hide the preview and the samples, or show them again."""
        if peeking != self._peeking:
            self._peeking = peeking
            self._redraw()

    def visible(self) -> Bounds | None:
        """Return the bounds of the view, or None if they cannot be transformed."""
        with suppress(QgsCsException):
            return self._transform.visible()
        return None

    def sample_points(self, points: Sequence[QgsPointXY]) -> Points | None:
        """Return points of the canvas's CRS as a sample's, or None if none of them is on a photo."""
        shape = QgsGeometry.fromMultiPointXY(list(points))
        with suppress(QgsCsException):
            if self._on_photo(shape):
                moved = (self._transform.to_queue(QgsGeometry.fromPointXY(point)).asPoint() for point in points)
                return tuple((point.x(), point.y()) for point in moved)
        return None

    def sample_at(self, position: QPoint | QPointF, clicks_only: bool = False) -> int | None:
        """Return the position in the list of the sample that is drawn at a screen position, or None."""
        target = QgsGeometry.fromPointXY(QgsPointXY(position.x(), position.y()))
        distances = {}
        for number, sample in enumerate(self._samples.samples):
            points = [QgsPointXY(point) for point in self.on_screen(sample.points)]
            if len(points) == 1:
                distances[number] = target.distance(QgsGeometry.fromPointXY(points[0]))
            elif points and not clicks_only:
                distances[number] = target.distance(QgsGeometry.fromPolylineXY(points))
        nearest = min(distances, key=distances.__getitem__, default=None)
        reach = SAMPLE_RADIUS if clicks_only else 2 * SAMPLE_RADIUS
        return nearest if nearest is not None and distances[nearest] <= reach else None

    def on_screen(self, points: Any) -> list[QPointF]:
        """Return pairs of x and y as screen positions, or none if they cannot be transformed."""
        with suppress(QgsCsException):
            return [screen_point(self.canvas, point) for point in self._transform.canvas_points(points)]
        return []

    @property
    def mark(self) -> tuple[float, float] | None:
        """The place of the crosshair, or None."""
        return self._mark

    def set_mark(self, place: tuple[float, float] | None) -> None:
        """Put the crosshair on a place, or remove it."""
        self._mark, self.overlay.item = place, QgsGeometry()
        with suppress(QgsCsException):
            if place:
                self.overlay.item = QgsGeometry.fromPointXY(self._transform.canvas_points([place])[0])
        self.overlay.update()

    def is_in_view(self, place: tuple[float, float], margin: int = 0) -> bool:
        """Return whether a place is on the screen, at least ``margin`` screen pixels from its edge."""
        area = self.canvas.viewport().rect().adjusted(margin, margin, -margin, -margin)
        return any(area.contains(point.toPoint()) for point in self.on_screen([place]) if point.manhattanLength() < 1e6)

    def is_previewed(self, place: tuple[float, float]) -> bool:
        """Return whether the preview covers a place."""
        rings = ([QgsPointXY(*corner) for corner in tile.corners] for tile in self._preview.tiles)
        return any(QgsGeometry.fromPolygonXY([ring]).contains(QgsPointXY(*place)) for ring in rings)

    def go_to(self, place: tuple[float, float]) -> None:
        """Bring a place into view, close enough to tell what it is. The view stays if it shows that already."""
        with suppress(QgsCsException):
            centre, beside = self._transform.canvas_points([place, (place[0] + self._pixel, place[1])])
            per_pixel, size = self.canvas.mapUnitsPerPixel(), self.canvas.mapSettings().outputSize()
            if centre.distance(beside) < _LEAST_ZOOM * per_pixel:
                per_pixel = centre.distance(beside)
            elif self.is_in_view(place, _CLEAR_OF_EDGE):
                return
            box = QgsRectangle.fromCenterAndSize(centre, per_pixel * size.width(), per_pixel * size.height())
            self.canvas.setExtent(box)
            self.canvas.refresh()

    def zoom_to_photos(self) -> None:
        """Show all the photos."""
        with suppress(QgsCsException):
            outlines = [transform.to_canvas(outline) for transform, outline in self._photos]
            self.canvas.setExtent(QgsGeometry.collectGeometry(outlines).boundingBox())
            self.canvas.refresh()

    def _on_photo(self, shape: QgsGeometry) -> bool:
        """Return whether a shape in the canvas's CRS touches the extent of a photo."""
        with suppress(QgsCsException):
            return any(transform.to_queue(shape).intersects(outline) for transform, outline in self._photos)
        return False

    def _moving(self, *_: object) -> None:
        self._timer.start()

    def _settle(self) -> None:
        self.set_mark(self._mark)
        self._redraw()
        self.moved.emit()

    def _redraw(self) -> None:
        size = self.canvas.mapSettings().outputSize()
        if self._peeking or size.isEmpty():
            self.overlay.set_picture(None)
            return
        preview, colours = self._preview, {item.name: item.color for item in self._samples.classes}
        tiles = [(tile.classes, corners) for tile in preview.tiles if (corners := self.on_screen(tile.corners))]
        # Until the next preview comes, this one may have a class that was just renamed or removed.
        image = class_picture(size, tiles, [colours.get(name, "#808080") for name in preview.names], self._fill)
        problems = {*preview.unused, *preview.contradictory}
        shown = [(self.on_screen(x.points), colours[x.name], x in problems) for x in self._samples.samples]
        paint_samples(image, [sample for sample in shown if sample[0]])
        self.overlay.set_picture(image)
