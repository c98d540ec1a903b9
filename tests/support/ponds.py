"""A generated photo of a roof, a large pond and two fields on grass, and a map that has most of them wrong."""

import numpy as np
import samples
import shapely
from rasterio import features
from shapely import affinity

from maptriage.engine import queue

LEGEND = "code,name,background\n10,Land,yes\n20,Building,\n30,Water,\n40,Field,\n"
LAND, BUILDING, WATER, FIELD = 10, 20, 30, 40
SHAPE = 560, 900
TRANSFORM = samples.PLACE["transform"]
THINGS = {
    "roof": affinity.rotate(shapely.box(50, 60, 110, 96), 25),
    "pond": affinity.scale(shapely.Point(560, 300).buffer(1, 32), 300, 190),
    "barn": shapely.box(60, 232, 130, 290),
    "shed": shapely.box(130, 240, 170, 282),
}
"""The true outlines in pixels. The pond is larger than a frame, and the barn lies across the edge of a tile."""
_COLOURS = [(150, 165, 110), (200, 80, 65), (35, 70, 110), (215, 210, 205), (90, 85, 95)]


def scene():
    """Return the photo and the map's codes. The map has half of the roof, and nothing else."""
    things = features.rasterize([(shape, number) for number, shape in enumerate(THINGS.values(), 1)], SHAPE)
    photo = np.array(_COLOURS)[things] + np.random.default_rng(0).normal(0, 6, (*SHAPE, 3))
    codes = np.where((things == 1) & (np.arange(SHAPE[1]) < 80), BUILDING, LAND)
    return photo.clip(1, 255).astype(np.uint8).transpose(2, 0, 1).copy(), codes.astype(np.uint8)


def build(folder, maps, photos, **options):
    """Build ``folder/queue.gpkg`` from class rasters and their photos, and return its path."""
    (folder / "legend.csv").write_text(LEGEND, encoding="utf-8")
    return queue(maps, folder / "queue.gpkg", legend=folder / "legend.csv", image=photos, audit=0, **options).queue


def plain_queue(folder):
    """Write the scene as one sheet, and return its queue."""
    photo, codes = scene()
    return build(folder, [samples.write(folder / "map.tif", codes)], [samples.write(folder / "사진.tif", photo)])


def placed(shape, transform=TRANSFORM):
    """Convert a geometry from the scene's pixels to the map's coordinates."""
    return affinity.affine_transform(shape, transform.to_shapely())


def iou(wkb, shape):
    """Return the IoU of an outline and a geometry."""
    outline = shapely.from_wkb(wkb)
    return (outline & shape).area / (outline | shape).area
