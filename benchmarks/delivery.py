"""``make benchmark-delivery``: time and memory of delivering a generated town, and the shapes of squared buildings."""

from __future__ import annotations

import argparse
import math
import resource
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
import shapely
from pyogrio import raw
from rasterio import features
from rasterio.transform import from_origin

from maptriage.engine import Review, apply, queue
from maptriage.engine.options.delivery import suited_defaults

from . import scenes
from .markdown import table
from .processes import run

_COMMAND = Path(sys.executable).with_name("maptriage")
_CRS, _PIXEL, _ORIGIN = "EPSG:32652", 0.25, np.array([300_000, 4_100_000])
_PIXELS_PER_FEATURE = 1000
_CORRECTED_SHARE = 0.02
_LEGEND = "code,name\n1,Building\n2,Land\n3,Forest\n4,Field\n"
_SPECIFICATION = ("--min-area", 1, "--simplify", _PIXEL, "--square", "Building", "--dissolve")
_FIELDS = ("--id-field", "key", "--area-field", "m2")


def town(count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, int]:
    """Return the polygons and class codes of about ``count`` parcels and buildings, and the sheet's side in pixels.

    Most parcels are land, so that a raster of the town has one polygon with tens of thousands of holes.
    """
    across, side = round(math.sqrt(count / 2)), round(math.sqrt(count * _PIXELS_PER_FEATURE))
    step = side * _PIXEL / across
    nodes = np.stack(np.meshgrid(*[np.arange(across + 1.0)] * 2), axis=-1)
    nodes[1:-1, 1:-1] += rng.uniform(-0.12, 0.12, nodes[1:-1, 1:-1].shape)
    nodes = nodes * step + _ORIGIN
    shells = np.stack([nodes[:-1, :-1], nodes[:-1, 1:], nodes[1:, 1:], nodes[1:, :-1]], axis=2).reshape(-1, 4, 2)
    houses = buildings(shells.mean(axis=1), step * 0.25, rng)
    parcels = shapely.polygons(shapely.linearrings(shells), shapely.get_exterior_ring(houses)[:, None])
    codes = np.append(rng.choice([2, 3, 4], len(parcels), p=[0.7, 0.15, 0.15]), np.ones(len(houses), int))
    return np.append(parcels, houses), codes, side


def buildings(centres: np.ndarray, size: float, rng: np.random.Generator) -> np.ndarray:
    """Return an L-shaped building at each centre, turned at random. ``size`` is half of its length."""
    corners = np.array([-1 - 0.7j, 1 - 0.7j, 1, 0, 0.7j, -1 + 0.7j]) * size
    turned = corners * np.exp(2j * np.pi * rng.random((len(centres), 1)))
    return np.asarray(shapely.polygons(centres[:, None] + np.stack([turned.real, turned.imag], axis=-1)))


def reviewed_queues(count: int, folder: Path) -> dict[str, Path]:
    """Write the town as a raster map and as a polygon map, and return a queue of each with simulated corrections."""
    rng = np.random.default_rng(0)
    shapes, codes, side = town(count, rng)
    transform = from_origin(_ORIGIN[0], _ORIGIN[1] + side * _PIXEL, _PIXEL, _PIXEL)
    profile = {"height": side, "width": side, "count": 1, "crs": _CRS, "transform": transform, "tiled": True}
    with rasterio.open(folder / "raster.tif", "w", dtype="uint8", compress="deflate", **profile) as raster:
        raster.write(features.rasterize(zip(shapes, codes), (side, side), 2, transform=transform, dtype="uint8"), 1)
    columns = {"code": codes, "key": np.arange(len(codes)), "m2": shapely.area(shapes)}
    options = {"geometry_type": "Polygon", "crs": _CRS}
    raw.write(str(folder / "layer.gpkg"), shapely.to_wkb(shapes), list(columns.values()), list(columns), **options)
    (folder / "legend.csv").write_text(_LEGEND, encoding="utf-8")
    common: dict[str, Any] = {"legend": folder / "legend.csv", "policy": "random", "audit": 0}
    queues = {
        "Raster": queue(folder / "raster.tif", folder / "raster_queue.gpkg", **common).queue,
        "Polygons": queue(
            folder / "layer.gpkg", folder / "layer_queue.gpkg", image=folder / "raster.tif", **common
        ).queue,
    }
    fixes = round(count * _CORRECTED_SHARE / 2)
    demolished = rng.choice(shapes[codes == 1], fixes, replace=False)
    built = buildings(_ORIGIN + rng.uniform(0, side * _PIXEL, (fixes, 2)), 3, rng)
    for path in queues.values():
        review = Review(path, "simulated")
        with review.batch():
            for old, new in zip(demolished, built):
                review.draw(old.buffer(0.5, join_style="mitre"), "Land", only="Building")
                review.draw(new, "Building")
    return queues


def scale(counts: list[int]) -> Iterator[str]:
    """Deliver a town of each number of features, and yield the measurements as lines of Markdown."""
    yield from list(table(("Features", "Megapixels", "Map", "Options", "Seconds", "CPU seconds", "GB", "Result")))[:2]
    for count in counts:
        with tempfile.TemporaryDirectory() as folder:
            for kind, path in reviewed_queues(count, Path(folder)).items():
                for name, options in (("None", ()), ("All", (*_SPECIFICATION, *_FIELDS))):
                    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
                    done = run(_COMMAND, "apply", path, "--out", Path(folder, kind + name), *options)
                    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
                    cells = f"{count:,}", f"{count * _PIXELS_PER_FEATURE / 1e6:g}", kind, name, f"{done.seconds:.1f}"
                    yield next(table([*cells, f"{cpu:.1f}", f"{done.gigabytes:.2f}", done.lines[-1]]))


def _building_shapes(path: Path, frame: shapely.Polygon) -> np.ndarray:
    """Return the buildings of a delivery that lie wholly inside ``frame``."""
    _, _, wkb, (names,) = raw.read(path, layer="map", columns=["class_name"])
    shapes = shapely.from_wkb(wkb[names == "building"])
    return np.asarray(shapes[shapely.contains_properly(frame, shapes)])


def squaring(data: Path) -> Iterator[str]:
    """Square the buildings of the FLAIR label maps, and yield the measurements as lines of Markdown."""
    vertices, turns, overlaps, growths = np.zeros(2), [], [], []
    for label in sorted((data / "flair" / "label").glob("D*.tif")):
        with rasterio.open(label) as raster, tempfile.TemporaryDirectory() as name:
            if not (raster.read(1) == 1).any():
                continue
            folder, frame, options = Path(name), shapely.box(*raster.bounds), suited_defaults(raster.res[0] ** 2)
            path = queue(
                label, folder / "q.gpkg", legend=data / "flair" / "classes.csv", policy="random", audit=0
            ).queue
            apply(path, folder / "a", min_area=options["min_area"])
            apply(path, folder / "b", square="building", min_area=options["min_area"], simplify=options["simplify"])
            traced, squared = (_building_shapes(folder / out / "map.gpkg", frame.buffer(-0.01)) for out in "ab")
        for old in traced if len(squared) else ():
            new = squared[shapely.area(shapely.intersection(squared, old)).argmax()]
            steps = np.diff(shapely.get_coordinates(new.exterior) @ [1, 1j])
            turns += [turn for turn in np.abs(np.angle(steps / np.roll(steps, 1), deg=True)) if turn > 0.1]
            vertices += len(old.exterior.coords) - 1, len(steps)
            overlaps.append(old.intersection(new).area / old.union(new).area)
            growths.append(abs(new.area / old.area - 1))
    yield from table(
        ("Buildings", "Vertices before", "Vertices after", "Right angles", "Median IoU", "Median change of area"),
        [
            str(len(overlaps)),
            *(f"{each:.1f}" for each in vertices / len(overlaps)),
            f"{np.mean(np.abs(np.array(turns) - 90) < 1):.0%}",
            f"{np.median(overlaps):.2f}",
            f"{np.median(growths):.1%}",
        ],
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--features", nargs="*", type=int, default=[10_000, 100_000])
    parser.add_argument(
        "--no-shapes", action="store_true", help="Leave out the squared buildings, which need the data."
    )
    arguments = parser.parse_args()
    for line in scale(arguments.features):
        print(line, flush=True)
    if not arguments.no_shapes:
        scenes.require_data(parser)
        print("", *squaring(scenes.DATA), sep="\n")
