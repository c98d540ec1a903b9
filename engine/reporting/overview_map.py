"""The report's maps: the corrected map, its changes, and the sheets coloured by their verdicts."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator
from rasterio.windows import Window

from ..export.corrected_map import CorrectedMap
from ..html.svg import GREY, drawing, short, svg
from ..legend import NO_CLASS
from ..mosaic.reader import open_mosaic_sheet
from ..rasters.pixel_area import pixel_size
from ..store.corrections import correct
from .sheet_layer import VERDICT_COLOURS, VERDICTS

CHANGE_COLOUR = "#c2007a"
VERDICT_MARKS = dict(zip(VERDICTS, ("✓", "✗", "?", "")))
"""The symbols that tell the verdicts apart on paper without colour."""
_SIDE = 900
_INCHES = 4.6
_LEAST_COVER = 0.1
_MOST_NAMED = 30
_MOST_MARKED = 600


class SheetLayout:
    """Where each sheet of a map is drawn on a picture whose longer side has about 900 pixels.

    Sheets are drawn where they lie. They are put side by side if they have no georeferencing, or are so far apart that
    they would be specks.

    Attributes:
        side_by_side: Whether the sheets were moved.
        shape: The picture's height and width.
        outlines: Each sheet's outline, as columns and rows of the picture.
    """

    def __init__(self, corrected: CorrectedMap) -> None:
        self._mosaic = mosaic = corrected.mosaic
        footprints = np.array([mosaic.footprint(sheet) for sheet in mosaic.sheets])
        boxes, whole = shapely.bounds(footprints), shapely.box(*shapely.total_bounds(footprints))
        covered, longest = shapely.area(shapely.envelope(footprints)).sum(), np.ptp(boxes.reshape(-1, 2), axis=0).max()
        scattered = covered < min(whole.area / 2, _LEAST_COVER * longest**2)
        self.side_by_side = len(boxes) > 1 and bool(scattered or not corrected.info.georeferenced)
        self._shifts = np.zeros((len(boxes), 2))
        if self.side_by_side:
            rows, cols = np.divmod(np.arange(len(boxes)), math.ceil(math.sqrt(len(boxes))))
            cell = 1.06 * (boxes[:, 2:] - boxes[:, :2]).max(axis=0)
            self._shifts = np.column_stack([cols, -rows]) * cell - boxes[:, [0, 3]]
        low, high = (boxes[:, :2] + self._shifts).min(axis=0), (boxes[:, 2:] + self._shifts).max(axis=0)
        crs = mosaic.sheets[0].grid.crs
        # A degree of longitude is shorter than one of latitude.
        stretch = np.array([math.cos(math.radians(whole.centroid.y)) if crs and crs.is_geographic else 1, -1])
        self._corner, self._scale = np.array([low[0], high[1]]), stretch * _SIDE / np.abs((high - low) * stretch).max()
        self.shape = tuple(np.ceil(np.abs((high - low) * self._scale)).astype(int).tolist()[::-1])
        self.outlines = [self.to_picture(index, shapely.get_coordinates(x)) for index, x in enumerate(footprints)]

    def to_picture(self, index: int, points: np.ndarray) -> np.ndarray:
        """Convert points of the sheet ``index`` from the queue's CRS to columns and rows of the picture."""
        return np.asarray((points + self._shifts[index] - self._corner) * self._scale)

    def to_map(self, index: int, points: np.ndarray) -> np.ndarray:
        """Convert columns and rows of the picture to the queue's CRS, for the sheet ``index``."""
        return np.asarray(points / self._scale + self._corner - self._shifts[index])

    def metres_per_pixel(self) -> float | None:
        """Return the ground size of a pixel of the picture, or None without a CRS."""
        grid = self._mosaic.sheets[0].grid
        if not grid.crs:
            return None
        return math.sqrt(math.prod((*pixel_size(grid), *grid.shape)) / shapely.Polygon(self.outlines[0]).area)


def class_and_change_maps(
    corrected: CorrectedMap, layout: SheetLayout, changed: Sequence[tuple[int, int]]
) -> list[bytes]:
    """Draw the corrected map and, if anything has changed, a pale copy with the changes. Return them as SVG.

    ``changed`` has the sheet and the number of each correction that changed the map. Each gets a dot, since most are
    smaller than a pixel of the picture.
    """
    classes, differs = _sample(corrected, layout)
    palette = np.full((NO_CLASS + 1, 3), 255.0)
    palette[: len(corrected.legend)] = [item.rgb for item in corrected.legend.classes]
    pale = np.repeat(255 - 0.3 * (255 - palette.mean(axis=1, keepdims=True)), 3, axis=1)[classes]
    pale[differs] = tuple(bytes.fromhex(CHANGE_COLOUR[1:]))
    centres = [
        layout.to_picture(sheet, np.reshape(corrected.shapes[number].bounds(), (2, 2)).mean(axis=0))
        for sheet, number in changed
    ]
    # One dot stands for all corrections in the same few pixels, which bounds the size of the page.
    dots = np.unique(np.floor(np.reshape(centres, (-1, 2)) / 4), axis=0) * 4 + 2
    pictures = []
    for image in (palette[classes], pale)[: 1 + bool(changed)]:
        with drawing(*_inches(layout), fit=False) as figure:
            axes = _map_axes(figure.add_axes((0, 0, 1, 1)), layout, "none")
            axes.imshow(image.astype(np.uint8), extent=(0, layout.shape[1], layout.shape[0], 0), interpolation="none")
            if image is pale:
                axes.plot(*dots.T, "o", color=CHANGE_COLOUR, markersize=2, markeredgewidth=0, rasterized=True)
            else:
                _add_scale_bar(axes, layout)
            pictures.append(svg(figure))
    return pictures


def verdict_map(layout: SheetLayout, names: Sequence[str], verdicts: Sequence[str | None]) -> bytes:
    """Draw the sheets coloured and marked by their verdicts, with their names if there are few. Return it as SVG."""
    with drawing(*_inches(layout), fit=False) as figure:
        axes = _map_axes(figure.add_axes((0, 0, 1, 1)), layout, [VERDICT_COLOURS[verdict] for verdict in verdicts])
        for outline, name, verdict in zip(layout.outlines if len(names) <= _MOST_MARKED else (), names, verdicts):
            points = np.ptp(outline, axis=0).min() * _INCHES * 72 / _SIDE
            size, lines = min(11, points / 1.6), []
            if len(names) <= _MOST_NAMED:
                size = min(points / 5, np.clip(1.5 * points / max(map(len, names)), 11, 20))
                lines = [short(name, int(1.6 * points / size))]
            text = "\n".join(filter(None, [*lines, VERDICT_MARKS[verdict]]))
            x, y = (outline.min(axis=0) + outline.max(axis=0)) / 2
            axes.text(x, y, text, size=size, ha="center", va="center")
        return svg(figure)


def _sample(corrected: CorrectedMap, layout: SheetLayout) -> tuple[np.ndarray, np.ndarray]:
    """Return the corrected class index at each pixel of the picture, and whether it differs from the original's."""
    classes, differs = np.full(layout.shape, NO_CLASS, np.uint8), np.zeros(layout.shape, bool)
    for index, outline in enumerate(layout.outlines):
        low = np.floor(outline.min(axis=0)).clip(0).astype(int)
        high = np.minimum(np.ceil(outline.max(axis=0)), layout.shape[::-1]).astype(int)
        after, changed, scale = _reduced_sheet(corrected, index, max(1, int((high - low).max())))
        place = np.mgrid[low[0] : high[0], low[1] : high[1]].reshape(2, -1)
        to_pixels = corrected.mosaic.pixel_transform(corrected.mosaic.sheets[index])
        cols, rows = np.floor(np.array(to_pixels(*layout.to_map(index, place.T + 0.5).T)) * scale[:, None]).astype(int)
        wanted = (rows >= 0) & (rows < after.shape[0]) & (cols >= 0) & (cols < after.shape[1])
        wanted &= classes[place[1], place[0]] == NO_CLASS
        source, target = (rows[wanted], cols[wanted]), (place[1][wanted], place[0][wanted])
        classes[target], differs[target] = after[source], changed[source]
    return classes, differs


def _reduced_sheet(corrected: CorrectedMap, index: int, size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return a sheet's corrected classes at up to ``size`` pixels a side, which changed, and the x and y scales."""
    with open_mosaic_sheet(corrected.mosaic, index) as reader:
        before, shape = reader.raster.preview(size), reader.sheet.grid.shape
    scale = np.divide(before.shape, shape)[::-1]
    corrections = [
        replace(item, shape=item.shape.transformed(lambda xs, ys: (xs * scale[0], ys * scale[1])))
        for item in corrected.corrector(index).near(Window(0, 0, *shape[::-1]))
    ]
    after, changed_by = correct(before, (0, 0, before.shape[0], before.shape[1]), corrections)
    return after, changed_by >= 0, scale


def _inches(layout: SheetLayout) -> tuple[float, float]:
    height, width = layout.shape
    return max(0.3, _INCHES * width / _SIDE), max(0.3, _INCHES * height / _SIDE)


def _map_axes(axes: Axes, layout: SheetLayout, fill: str | list[str]) -> Axes:
    """Make ``axes`` show the picture's area with the sheets' outlines, and return it."""
    axes.add_collection(PolyCollection(layout.outlines, facecolors=fill, edgecolors=GREY, linewidths=0.6, zorder=1))
    axes.set(xlim=(-2, layout.shape[1] + 2), ylim=(layout.shape[0] + 2, -2), aspect="equal", autoscale_on=False)
    axes.set_axis_off()
    return axes


def _add_scale_bar(axes: Axes, layout: SheetLayout) -> None:
    if size := layout.metres_per_pixel():
        metres = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(0, size * layout.shape[1])[1]
        x, y, halo = 24, layout.shape[0] - 24, [withStroke(linewidth=4, foreground="white")]
        axes.plot([x, x + metres / size], [y, y], color="black", solid_capstyle="butt", path_effects=halo)
        text = f"{metres / 1000:g} km" if metres >= 1000 else f"{metres:g} m"
        axes.text(x, y - 12, text, size=9, bbox={"facecolor": "white", "edgecolor": "none", "pad": 1})
