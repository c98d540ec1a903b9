"""Draws example photos beside their labels and predictions, like Figures 3 and 5 of the paper."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ..errors import MapTriageError
from ..html.svg import drawing, short, svg
from ..legend import NO_CLASS, Legend
from ..progress import Progress
from ..rasters.bands import RGB, band_tags, choose_bands
from ..rasters.photo import Photo
from ..rasters.reading import window_of
from .eval_set import Cell, EvalSet

ExamplePredictions = Mapping[str, Mapping[Cell, tuple[np.ndarray, np.ndarray]]]
"""The predicted classes and the risk, by model name and example cell."""
Panel = tuple[str, "np.ndarray | None"]
_RISK = "magma_r"
_MOST_KEYS = 30


def _in_legend_colours(indices: np.ndarray, legend: Legend) -> np.ndarray:
    palette = np.full((NO_CLASS + 1, 3), 255, np.uint8)
    palette[: len(legend)] = [item.rgb for item in legend.classes]
    return np.asarray(palette[indices])


def _photo_and_labels(eval_set: EvalSet, cell: Cell, bands: Sequence[int]) -> tuple[np.ndarray | None, np.ndarray]:
    """Return a cell's photo as RGB, or None if it has none that can be shown, and its labels."""
    tile, window, picture = eval_set.tiles[cell[0]], window_of(cell[1]), None
    with eval_set.labels.open(tile) as opened:
        base_raster = opened.base_raster
        with suppress(MapTriageError):
            chosen = bands[:3] if len(bands) >= 3 else () if len(band_tags(base_raster)) >= 3 else (1, 1, 1)
            photo = Photo.of(base_raster, choose_bands(base_raster, RGB, chosen))
            pixels, valid = replace(photo, full_scale=photo.compute_stats(Progress.of(None)).full_scale).read(window)
            picture = np.where(valid, pixels, 1).transpose(1, 2, 0) if tile.image else None
        return picture, opened.labels(window)


def _grid(figure: Figure, rows: Sequence[tuple[str, Sequence[Panel]]], legend: Legend, titles: int) -> np.ndarray:
    """Draw labelled rows of panels above a class legend, and return the axes. The first ``titles`` rows get titles."""
    grid: np.ndarray = figure.subplots(len(rows), len(rows[0][1]), squeeze=False)
    for number, ((label, panels), line) in enumerate(zip(rows, grid)):
        line[0].set_ylabel(short(label, 24))
        for (title, picture), axes in zip(panels, line):
            axes.set(xticks=[], yticks=[], title=short(title, 20) if number < titles else "")
            axes.spines[:].set(visible=picture is not None, color="#c8ccd2")
            if picture is not None:
                axes.imshow(picture)
    keys = [Patch(facecolor=item.color, edgecolor="#888") for item in legend.classes[:_MOST_KEYS]]
    names = [short(name, 16) for name in legend.names[:_MOST_KEYS]]
    figure.legend(keys, names, loc="outside lower center", ncols=min(len(keys), 6), fontsize=9)
    return grid


def example_figures(eval_set: EvalSet, predicted: ExamplePredictions, bands: Sequence[int]) -> dict[str, bytes]:
    """Return two SVG figures by name: a cell of each region, and one cell with each model's errors and risk.

    ``bands`` are the band numbers that the user chose, if any. The first three are shown as red, green and blue.
    """
    legend, rows = eval_set.legend, []
    inputs = {cell: _photo_and_labels(eval_set, cell, bands) for cell in eval_set.example_cells.values()}
    for region, cell in sorted(eval_set.example_cells.items()):
        maps = [(name, _in_legend_colours(cells[cell][0], legend)) for name, cells in predicted.items()]
        rows.append(
            (region, [("Photo", inputs[cell][0]), ("Reference", _in_legend_colours(inputs[cell][1], legend)), *maps])
        )
    side = min(3, 11 / (2 + len(predicted)))
    with drawing(side * (2 + len(predicted)) + 0.3, side * len(rows) + 0.8) as figure:
        _grid(figure, rows, legend, titles=1)
        regions = svg(figure)

    cell, (photo, labels) = next(iter(inputs.items()))
    rows = [("", [("Photo", photo), ("Reference", _in_legend_colours(labels, legend)), ("", None)])]
    for name, cells in predicted.items():
        classes, risk = cells[cell]
        unscored = (classes == NO_CLASS) | (labels == NO_CLASS)
        errors = np.where(unscored, 0.8, classes == labels)[..., None].repeat(3, axis=2)
        risk_image = colormaps[_RISK](np.ma.masked_array(risk, classes == NO_CLASS))
        rows.append(
            (name, [("Prediction", _in_legend_colours(classes, legend)), ("Errors", errors), ("Risk", risk_image)])
        )
    with drawing(8.4, 2.7 * len(rows) + 0.8) as figure:
        corner = _grid(figure, rows, legend, titles=2)[0, 2]
        figure.colorbar(
            ScalarMappable(cmap=_RISK), corner.inset_axes((0.1, 0.5, 0.8, 0.06)), location="bottom", label="Risk"
        )
        return {"figure03_regions": regions, "figure05_one_tile": svg(figure)}
