"""The demo's preview image of a run: the photo, its classes, its risk and the first units of its queue."""

from __future__ import annotations

import math
from pathlib import Path

import numpy as np
import pyogrio
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle
from rasterio.enums import Resampling

from maptriage.engine.rasters.reading import open_raster, read
from maptriage.engine.rasters.tags import Tags

MAX_SIDE = 1200
TOP_SHARE = 0.2
MAX_OUTLINES = 20


def draw_preview(photo: Path, classes: Path, uncertainty: Path, queue: Path, target: Path) -> None:
    """Draw the four panels from a run's files, and save the figure as ``target``."""
    with open_raster(classes) as dataset:
        tags = Tags.decode(dataset.tags(), classes)
        height, width = dataset.shape
        shape = tuple(math.ceil(side * min(1, MAX_SIDE / max(height, width))) for side in (height, width))
        codes = read(dataset, 1, out_shape=shape)
    if tags is None:
        raise ValueError(f"{classes} was not written by segment")
    with open_raster(uncertainty) as dataset:
        risk = read(dataset, 1, out_shape=shape)
    with open_raster(photo) as dataset:
        values = read(dataset, tags.settings["bands"], out_shape=(3, *shape), resampling=Resampling.average)
    rgb = np.nan_to_num(values / tags.settings["max_value"]).clip(0, 1)
    picture = np.dstack([*rgb, codes != tags.legend.nodata])
    palette = np.zeros((tags.legend.nodata + 1, 4), np.uint8)
    palette[tags.legend.codes] = [(*item.rgb, 255) for item in tags.legend.classes]

    figure = Figure(figsize=(13, min(16, 11.5 * height / width + 1.5)), layout="constrained")
    panels = figure.subplots(2, 2).ravel()
    titles = ("Photo", "Classes", "Risk: the probability that the class is wrong", "Top of the review queue")
    for axes, title, layer in zip(panels, titles, (picture, palette[codes], risk, picture)):
        axes.imshow(layer, extent=(0, width, height, 0), cmap="magma", vmin=0, vmax=1)
        axes.set(title=title, xticks=[], yticks=[])
    handles = [Patch(facecolor=item.color, edgecolor="black", label=item.name) for item in tags.legend.classes]
    panels[1].legend(handles=handles, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    figure.colorbar(panels[2].images[0], cax=panels[2].inset_axes((1.02, 0, 0.03, 1)))
    _outline_top(panels[3], queue)
    figure.savefig(target, dpi=110)


def _outline_top(axes: Axes, queue: Path) -> None:
    """Outline the highest-ranked units, and label each with its rank."""
    units = pyogrio.read_dataframe(queue, layer="queue", read_geometry=False).sort_values("rank")
    for unit in units.head(min(MAX_OUTLINES, math.ceil(TOP_SHARE * len(units)))).to_dict("records"):
        left, top, width, height = (unit[name] for name in ("col_off", "row_off", "width", "height"))
        axes.add_patch(Rectangle((left, top), width, height, fill=False, edgecolor="#ff1744", linewidth=2))
        label = {"boxstyle": "round,pad=0.15", "facecolor": "#ff1744", "linewidth": 0}
        axes.text(left + width / 2, top + height / 2, unit["rank"], color="white", ha="center", va="center", bbox=label)
