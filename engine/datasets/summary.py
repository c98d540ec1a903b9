"""A table and a map of how a dataset is partitioned, like Table 3 and Figure 1 of the paper."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..html.svg import COLOURS, drawing, svg
from .centroids import sheet_centres
from .tiles import Tile

_SHOWN = {"train": ("Training", "o"), "test": ("Test", "s"), "val": ("Validation", "^")}
HEADER = (
    "Region",
    "Sheets",
    *(f"{title} {things}" for title, _ in _SHOWN.values() for things in ("sheets", "tiles")),
)
_MOST_NAMES = 30


def partition_rows(tiles: Sequence[Tile]) -> list[list[object]]:
    """Return the rows under ``HEADER``: one for each region, then the totals and their percentages."""
    sheets = Counter((region, part) for region, part, _ in {(x.region, x.partition, x.sheet) for x in tiles})
    counts = Counter((tile.region, tile.partition) for tile in tiles)
    rows: list[list[object]] = []
    for region in sorted({tile.region for tile in tiles}):
        cells = [counter[region, part] for part in _SHOWN for counter in (sheets, counts)]
        rows.append([region, sum(cells[::2]), *cells])
    totals = []
    for part in _SHOWN:
        members = [tile.sheet for tile in tiles if tile.partition == part]
        totals += [len(set(members)), len(members)]
    wholes = [sum(totals[::2]), sum(totals[1::2])] * len(_SHOWN)
    shares = [round(100 * total / whole, 1) for total, whole in zip(totals, wholes)]
    return [*rows, ["Total", wholes[0], *totals], ["Percentage", 100.0, *shares]]


def partition_map(tiles: Sequence[Tile], centroids: np.ndarray) -> bytes | None:
    """Draw an SVG map with a symbol for each sheet, or return None if no tile has a centroid."""
    if np.isnan(centroids).all():
        return None
    centroids = (centroids - np.nanmin(centroids, axis=0)) / 1000
    centres = sheet_centres(tiles, centroids)
    with drawing(6.4, 5.2) as figure:
        axes = figure.subplots()
        for (part, (title, marker)), colour in zip(_SHOWN.items(), COLOURS):
            names = sorted({tile.sheet for tile in tiles if tile.partition == part})
            points = np.array([centres[name] for name in names]).reshape(-1, 2)
            size = 60 if len(centres) < 60 else 16
            label = f"{title} sheets: {len(names):,}"
            axes.scatter(points[:, 0], points[:, 1], size, colour, marker=marker, alpha=0.85, label=label)
        regions = np.array([tile.region for tile in tiles])
        for region in np.unique(regions) if 1 < len(set(regions)) <= _MOST_NAMES else ():
            if not np.isnan(members := centroids[regions == region]).all():
                spot = np.nanmean(members[:, 0]), np.nanmax(members[:, 1])
                axes.annotate(region, spot, (0, 8), textcoords="offset points", ha="center", fontweight="bold")
        axes.set(xlabel="km east", ylabel="km north")
        axes.margins(0.1)
        axes.set_aspect("equal", "datalim")
        figure.legend(loc="outside upper center", ncols=3)
        return svg(figure)
