"""The previews of a selection and of a suggestion: an outline, and a tint on exactly the pixels that would change."""

from __future__ import annotations

from contextlib import suppress

import numpy as np
from qgis.core import QgsCsException, QgsGeometry
from qgis.PyQt.QtGui import QColor, QImage

from ...engine.legend import NO_CLASS
from ...engine.review.session import ReviewSession
from .overlay import PROPOSAL_COLOUR, SELECTION_COLOUR, WARNING_COLOUR, Preview
from .review_canvas import ReviewCanvas
from .shape_effect import CHANGED, REST, WARNED, ShapeEffect, measure_shape

_SELECTION_ALPHA, _SUGGESTION_ALPHA, _WARNED_ALPHA, _REST_ALPHA = 45, 60, 130, 200
_STRIPE = 3


class ShapePreviews:
    """Measures shapes in the queue's CRS, and draws them on the canvas's overlay.

    Pixels that someone has decided on before are striped in orange, and the rest of a replaced object in the colours of
    its new classes. Each method that returns an effect returns None if the map cannot be read.
    """

    def __init__(self, session: ReviewSession, review_canvas: ReviewCanvas) -> None:
        self._session, self._canvas, self._overlay = session, review_canvas, review_canvas.overlay
        self._legend = session.info.legend

    def measure(self, shape: QgsGeometry, only: int | None, replace: bool = False) -> ShapeEffect | None:
        """Return what relabelling a shape would change. See ``measure_shape``."""
        with self._canvas.reporting_errors("classes"):
            wkb, view = (bytes(geometry.asWkb()) for geometry in (shape, self._canvas.view()))
            return measure_shape(self._session, self._canvas.nearby_sheets(), wkb, view, only, replace)
        return None

    def show_selection(self, only: int | None, replace: bool) -> ShapeEffect | None:
        """Draw the canvas's selection, and return its effect. That is also None if nothing is selected."""
        shape = self._canvas.selection
        effect = self.measure(shape, only, replace) if shape else None
        tint = _with_alpha(SELECTION_COLOUR, _SELECTION_ALPHA)
        self._overlay.selection = self._preview(shape, effect, SELECTION_COLOUR, tint) if shape else None
        self._overlay.update()
        return effect

    def show_suggestion(self, shape: QgsGeometry, code: int, only: int | None) -> ShapeEffect | None:
        """Draw a suggestion in the colour of the class ``code``, and return its effect if it could be drawn."""
        effect = self.measure(shape, only)
        tint = _with_alpha(self._legend.classes[self._legend.codes.index(code)].color, _SUGGESTION_ALPHA)
        self._overlay.suggestion = self._preview(shape, effect, PROPOSAL_COLOUR, tint) if effect else None
        self._overlay.update()
        return effect if self._overlay.suggestion else None

    def clear_suggestion(self) -> None:
        """Remove the suggestion from the canvas."""
        self._overlay.suggestion = None
        self._overlay.update()

    def _preview(self, shape: QgsGeometry, effect: ShapeEffect | None, ink: str, tint: QColor) -> Preview | None:
        table, classes = np.zeros(REST + NO_CLASS, np.uint32), self._legend.classes
        table[CHANGED], table[WARNED] = tint.rgba(), _with_alpha(WARNING_COLOUR, _WARNED_ALPHA).rgba()
        table[REST : REST + len(classes)] = [_with_alpha(item.color, _REST_ALPHA).rgba() for item in classes]
        crs_transform = self._canvas.crs_transform
        with suppress(QgsCsException):  # Drawing the map reports it.
            pictures = [
                (_striped(values, table), crs_transform.canvas_points(sheet.corners(box)))
                for sheet, box, values in (effect.previews if effect else ())
            ]
            return Preview(crs_transform.to_screen_crs(shape), ink, pictures)
        return None


def _striped(values: np.ndarray, table: np.ndarray) -> QImage:
    """Colour a preview's values by ``table``, with diagonal gaps in the warnings and in a replaced object's rest."""
    height, width = values.shape
    in_gap = (np.arange(height)[:, None] + np.arange(width)) // _STRIPE % 2 == 0
    pixels = table[np.where(in_gap & (values > CHANGED), CHANGED * (values == WARNED), values)].tobytes()
    return QImage(pixels, width, height, QImage.Format.Format_ARGB32).copy()


def _with_alpha(colour: str, alpha: int) -> QColor:
    result = QColor(colour)
    result.setAlpha(alpha)
    return result
