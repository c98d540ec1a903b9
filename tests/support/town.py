"""A generated town for ``check``: roofs, woods and ponds on grass, as a photo and as a polygon map."""

import geopandas
import maps
import numpy as np
import samples
import shapely
from shapely import affinity

SIDE, STEP = 384, 64
LAND, BUILDING, FOREST, WATER = 10, 20, 30, 40
LEGEND = "code,name,background\n10,Land,yes\n20,건물,no\n30,Forest,no\n40,Water,no\n"
_COLOURS = {LAND: (170, 175, 120), BUILDING: (200, 70, 60), FOREST: (30, 80, 40), WATER: (40, 70, 170)}


def objects():
    """Return 36 rotated rectangles in map coordinates, one near the middle of each block, and their true codes."""
    generator, shapes = np.random.default_rng(0), []
    for top, left in np.ndindex(SIDE // STEP, SIDE // STEP):
        (x, y), (a, b) = generator.uniform(26, 38, 2) + np.array([left, top]) * STEP, generator.uniform(11, 16, 2)
        shapes.append(affinity.rotate(maps.box(x - a, y - b, x + a, y + b), generator.uniform(0, 90)))
    return shapes, generator.permutation([BUILDING, FOREST, WATER] * 12).tolist()


def burn(shapes, codes):
    """Return the class raster of objects on land."""
    burnt = maps.burn(shapes, (SIDE, SIDE), codes)
    return np.where(burnt, burnt, LAND).astype(np.uint8)


def photo(codes):
    """Return the pixels of a photo of a class raster."""
    colours = np.zeros((256, 3))
    colours[list(_COLOURS)] = list(_COLOURS.values())
    noise = np.random.default_rng(0).normal(0, 1, (*codes.shape, 1)) * np.where(codes == FOREST, 14, 4)[..., None]
    return (colours[codes] + noise).clip(1, 255).astype(np.uint8).transpose(2, 0, 1).copy()


def layer(path, shapes, codes, land=True):
    """Write the objects as the features 1, 2 and so on, followed by the land between them."""
    if land:
        shapes, codes = [*shapes, maps.box(0, 0, SIDE, SIDE).difference(shapely.union_all(shapes))], [*codes, LAND]
    geopandas.GeoDataFrame({"class": codes}, geometry=shapes, crs=samples.PLACE["crs"]).to_file(path)
    return path
