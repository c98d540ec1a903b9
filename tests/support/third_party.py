"""Test helpers that make third-party polygon maps and probability rasters."""

import geopandas
import numpy as np
import samples
from maps import box

NAMES = ["Land", "Road", "Forest"]
SHAPE = (40, 60)


def truth():
    """Return the true class indices, which are three vertical stripes."""
    return np.tile(np.repeat(np.arange(3), 20), (SHAPE[0], 1))


def probabilities_for(indices, count=3):
    """Return probabilities for ``count`` classes, with 0.8 for each pixel's class and 0.15 for the next class."""
    shares = np.array([0.8, 0.15, *[0.05 / (count - 2)] * (count - 2)], np.float32)
    return shares[(np.arange(count)[:, None, None] - indices) % count]


def probabilities(folder, names=NAMES, **place):
    """Write the probabilities of ``truth()`` to ``folder/p.tif``, and return its path."""
    return samples.write(folder / "p.tif", probabilities_for(truth()), names, **place)


def parcels(classes=("Land", "Road", "Forest", "Land", "Land", "Forest"), **columns):
    """Return a polygon map of six 20-pixel squares, row by row. By default the fifth is Land but should be Road."""
    squares = [box(left, top, left + 20, top + 20) for top in (0, 20) for left in (0, 20, 40)]
    return geopandas.GeoDataFrame({"class": list(classes), **columns}, geometry=squares, crs=samples.PLACE["crs"])


def save(frame, path, **options):
    """Write a GeoDataFrame to ``path``, and return the path."""
    frame.to_file(path, **options)
    return path
