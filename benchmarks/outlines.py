"""``make benchmark-outlines``: how many of a map's errors eight clicks remove in each of its six riskiest tiles.

A simulated reviewer clicks the deepest point of the remaining errors. It takes the best outline that is offered, or
none, either whole or only where the map has the clicked class. It judges them by the labels, within the tile. The map's
own object is cut to the tile, and the other outlines are not.
"""

from __future__ import annotations

import argparse
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import rasterio
import shapely
from rasterio.windows import Window
from scipy import ndimage

from maptriage.engine import Review, outlines_at, queue, segment
from maptriage.engine.export.object_lookup import trace_object
from maptriage.engine.geometry.boxes import Box, overlap, within
from maptriage.engine.geometry.polygons import Shape
from maptriage.engine.outlining.outliner import Outliner
from maptriage.engine.rasters.grid import Grid

from .markdown import table
from .scenes import DATA, require_data
from .scoring import UNLABELLED, band

CROPS = {"scene2": ("val", 1344), "scene5": ("test", 1792), "scene6": ("test", 1792)}
"""Each scene's partition, and the side of the central square that is mapped."""
TILES, CLICKS = 6, 8
_SKIPPED = 5
"""After a click that gave nothing, the errors within its depth and this many pixels more are not clicked again."""

Tool = Callable[[Path, float, float, bytes], list[bytes]]
"""Gives the outlines that are offered for a queue, x and y, and the map's object there."""
TOOLS: dict[str, Tool] = {
    "The map's object alone": lambda path, x, y, own: [own],
    "Offline, the first outline alone": lambda path, x, y, own: outlines_at(path, x, y, sam=False)[:1],
    "Offline, all outlines": lambda path, x, y, own: [*outlines_at(path, x, y, sam=False), own],
    "SAM, the first outline alone": lambda path, x, y, own: outlines_at(path, x, y)[:1],
    "SAM, all outlines": lambda path, x, y, own: [*outlines_at(path, x, y), own],
}


@dataclass(frozen=True)
class Crop:
    """The middle of a scene, which is ``window`` of it, with the starter's map, the labels and the riskiest tiles."""

    window: Window
    classes: Path
    grid: Grid
    truth: np.ndarray
    tiles: list[Box]


def mapped_crop(scene: str, folder: Path) -> Crop:
    """Map the middle of a scene into ``folder``, unless that has been done."""
    (partition, side), photo = CROPS[scene], folder / f"{scene}.tif"
    with rasterio.open(DATA / "dubai" / partition / "image" / photo.name) as source:
        window = Window((source.width - side) // 2, (source.height - side) // 2, side, side)
        grid = Grid((side, side), source.window_transform(window), source.crs)
        if not photo.exists():
            with rasterio.open(
                photo, "w", "GTiff", side, side, 3, grid.crs, grid.transform, "uint8", tiled=True
            ) as crop:
                crop.write(source.read(window=window))
    classes = segment(photo, folder).sheets[0].classes
    review = Review(queue(classes, folder / f"{scene}.gpkg").queue, "simulated")
    tiles = [Shape.from_wkb(review.geometry(x.unit_id)).transformed(grid.to_pixels) for x in review.units()[:TILES]]
    boxes = [
        (round(top), round(left), round(bottom), round(right)) for left, top, right, bottom in map(Shape.bounds, tiles)
    ]
    return Crop(
        window, classes, grid, band(DATA / "dubai" / partition / "label" / photo.name)[window.toslices()], boxes
    )


def deepest(errors: np.ndarray) -> tuple[int, int, float]:
    """Return the row, column and depth of the point that lies deepest in a mask of errors."""
    depth = ndimage.distance_transform_edt(np.pad(errors, 1))[1:-1, 1:-1]
    row, col = divmod(int(depth.argmax()), depth.shape[1])
    return row, col, float(depth[row, col])


def gain(classes: np.ndarray, truth: np.ndarray, changed: np.ndarray, new: int) -> int:
    """Return the pixels that giving ``changed`` the class ``new`` makes right, less those that it makes wrong."""
    changed = changed & (classes != new)
    return int(np.count_nonzero(changed & (truth == new)) - np.count_nonzero(changed & (truth == classes)))


def _map_object(classes: np.ndarray, tile: Box, row: int, col: int, grid: Grid) -> bytes:
    shape = trace_object(classes == classes[row, col], tile, (tile[0] + row, tile[1] + col))
    return bytes(shapely.transform(shape, grid.to_map, interleaved=False).wkb)


def measure(crop: Crop, tool: Tool) -> tuple[float, float, list[int]]:
    """Return the share of the tiles' errors that the clicks remove, and the vertices of each outline that was taken.

    The second share also counts what the same fixes do outside the tiles, for better or worse.
    """
    classes, truth, whole, vertices = band(crop.classes), crop.truth, (0, 0, *crop.grid.shape), []
    in_tiles = np.zeros(truth.shape, bool)
    before = (classes != truth) & (truth != UNLABELLED)
    with tempfile.TemporaryDirectory() as folder:
        review = Review(queue(crop.classes, Path(folder, "queue.gpkg")).queue, "simulated")
        for box in crop.tiles:
            tile = within(box, whole)
            in_tiles[tile], clickable = True, truth[tile] != UNLABELLED
            for _ in range(CLICKS):
                row, col, depth = deepest((classes[tile] != truth[tile]) & clickable)
                if not depth:
                    break
                old, new = int(classes[tile][row, col]), int(truth[tile][row, col])
                x, y = map(float, crop.grid.to_map(np.array(box[1] + col + 0.5), np.array(box[0] + row + 0.5)))
                options = [
                    (
                        gain(classes[tile], truth[tile], shape.cover(box) & (not only or classes[tile] == old), new),
                        only,
                        wkb,
                    )
                    for wkb in tool(review.queue, x, y, _map_object(classes[tile], box, row, col, crop.grid))
                    for shape in [Shape.from_wkb(wkb).transformed(crop.grid.to_pixels)]
                    for only in (False, True)
                ]
                best, only, wkb = max(options, key=lambda option: option[:2])
                if best <= 0:
                    rows, cols = np.ogrid[: len(clickable), : clickable.shape[1]]
                    clickable &= np.hypot(rows - row, cols - col) > depth + _SKIPPED
                    continue
                review.draw(wkb, new, only=old if only else None)
                shape = Shape.from_wkb(wkb).transformed(crop.grid.to_pixels)
                part = overlap(shape.box(), whole) or box
                there = classes[within(part, whole)]
                there[shape.cover(part) & (not only or there == old)] = new
                vertices.append(int(shapely.get_num_coordinates(shapely.from_wkb(wkb))))
    removed, errors = before.astype(int) - ((classes != truth) & (truth != UNLABELLED)), before[in_tiles].sum()
    return float(removed[in_tiles].sum() / errors), float(removed.sum() / errors), vertices


def report(crops: dict[str, Crop], tools: dict[str, Tool]) -> Iterator[str]:
    """Markdown, as the docs show it."""
    rows = [[name] for name in tools]
    for crop in crops.values():
        for row, tool in zip(rows, tools.values()):
            inside, everywhere, vertices = measure(crop, tool)
            row.append(f"{inside:.1%} ({everywhere:.1%}; {np.median(vertices or [0]):.0f})")
    yield "Errors removed in the tiles (with the changes outside them; the median vertices of an outline)\n"
    yield from table(["", *crops], *rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", nargs="+", choices=CROPS, default=list(CROPS), help="tune on scene2 only")
    parser.add_argument("--work", type=Path, help="a folder that keeps the maps between runs")
    arguments = parser.parse_args()
    require_data(parser)
    with tempfile.TemporaryDirectory() as scratch:
        work = arguments.work or Path(scratch)
        work.mkdir(parents=True, exist_ok=True)
        chosen = {scene: mapped_crop(scene, work) for scene in arguments.scenes}
        has_sam = Outliner(work / f"{arguments.scenes[0]}.gpkg").uses_sam
        print("\n".join(report(chosen, {name: x for name, x in TOOLS.items() if has_sam or "SAM" not in name})))
        if not has_sam:
            print("SAM is not installed. Set MAPTRIAGE_SAM=facebook/sam2.1-hiera-tiny to download it.")
