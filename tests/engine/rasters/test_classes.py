import numpy as np
import pytest
import rasterio
import samples
from rasterio.windows import Window
from samples import refused, write

from maptriage.engine.legend import Legend
from maptriage.engine.rasters.classes import ClassRaster

LEGEND = Legend.from_json([{**entry, "code": code, "aliases": []} for code, entry in enumerate(samples.LEGEND)], None)
COLOURS = np.array([item.rgb for item in LEGEND.classes], np.uint8)
INDICES = np.searchsorted(samples.CODES, samples.scene(20, 30, seed=3)[1]).astype(np.uint8)
INDICES[0, :3] = 0, 1, 2


def indices_of(path):
    with rasterio.open(path) as dataset:
        return ClassRaster(dataset, LEGEND).read(Window(0, 0, 30, 20))


def with_palette(path, values, colours):
    with rasterio.open(write(path, values), "r+") as dataset:
        dataset.write_colormap(1, dict(enumerate(map(tuple, colours))))
    return path


@pytest.mark.parametrize(
    "save",
    [
        lambda folder: write(folder / "floats.tif", INDICES.astype(np.float32)),
        lambda folder: write(folder / "grey.png", [INDICES] * 3),
        lambda folder: write(folder / "grey_alpha.png", [INDICES, INDICES * 0 + 255]),
        lambda folder: write(folder / "painted.png", COLOURS[INDICES].transpose(2, 0, 1)),
        lambda folder: with_palette(folder / "own.tif", INDICES, COLOURS),
        lambda folder: with_palette(folder / "shuffled.tif", 5 - INDICES, [(9, 9, 9)] * 3 + list(COLOURS[::-1])),
        lambda folder: with_palette(folder / "other_colours.tif", INDICES, [(0, 0, 0), (128, 0, 0), (0, 128, 0)]),
    ],
)
def test_labels_read_the_same_however_they_were_saved(save, tmp_path):
    np.testing.assert_array_equal(indices_of(save(tmp_path)), INDICES)


def test_an_unknown_colour_is_named_in_the_error(tmp_path):
    picture = COLOURS[INDICES].transpose(2, 0, 1)
    picture[:, 5, 5] = 0, 0, 1
    with refused("unknown_color", "#000001"):
        indices_of(write(tmp_path / "painted.png", picture))
