"""Maps and probabilities as other tools write them."""

import geopandas
import numpy as np
import samples
from maps import box

NAMES = ["Land", "Road", "Forest"]
SHAPE = (40, 60)


def truth():
    """Class indices in three upright stripes."""
    return np.tile(np.repeat(np.arange(3), 20), (SHAPE[0], 1))


def sure_of(indices, count=3):
    """0.8 for each pixel's class, and 0.15 for the next."""
    shares = np.array([0.8, 0.15, *[0.05 / (count - 2)] * (count - 2)], np.float32)
    return shares[(np.arange(count)[:, None, None] - indices) % count]


def probabilities(folder, names=NAMES, **place):
    return samples.write(folder / "p.tif", sure_of(truth()), names, **place)


def parcels(classes=("Land", "Road", "Forest", "Land", "Land", "Forest"), **columns):
    """Six squares of 20 pixels, row by row. By default the fifth is wrong: it is Road."""
    squares = [box(left, top, left + 20, top + 20) for top in (0, 20) for left in (0, 20, 40)]
    return geopandas.GeoDataFrame({"class": list(classes), **columns}, geometry=squares, crs=samples.PLACE["crs"])


def save(frame, path, **options):
    frame.to_file(path, **options)
    return path
