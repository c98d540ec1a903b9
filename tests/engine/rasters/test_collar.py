"""Collars are left out of photos, and dark or bright parts of the picture are not."""

from dataclasses import replace

import numpy as np
import pytest
import samples
from rasterio.windows import Window
from scipy import ndimage

from maptriage.engine.datasets.tiles import Tile
from maptriage.engine.evaluation.picture_labels import PictureLabels
from maptriage.engine.legend import NO_CLASS, find_legend
from maptriage.engine.options import EvaluateOptions
from maptriage.engine.progress import Progress
from maptriage.engine.rasters.fill_values import FillValues
from maptriage.engine.rasters.photo import Photo
from maptriage.engine.rasters.reading import blocks, open_raster

ROWS, COLS = np.indices((256, 256))
WOBBLE = 25 * np.sin(ROWS / 9) + 10 * np.sin(COLS / 5)
CORNER = ROWS + COLS < 150
COLLARS = {
    "corner": CORNER,
    "rotated": (abs(ROWS - 128 + (COLS - 128) / 9) > 114) | (abs(COLS - 128 - (ROWS - 128) / 9) > 114),
    "thin strip": COLS > 253,
    "frame": (abs(ROWS - 128) > 101) | (abs(COLS - 128) > 90),
    "round": np.hypot(ROWS - 128, COLS - 128) > 115 + 8 * np.sin(6 * np.arctan2(ROWS - 128, COLS - 128)),
}
JPEG = {"compress": "jpeg", "photometric": "ycbcr", "tiled": True}


def picture(where=False, fill=0, low=90, high=170):
    noise = np.random.default_rng(0).integers(low, high, (3, 256, 256))
    return np.where(where, fill, noise).astype(np.uint8)


def left_out(path, collar="auto", nodata=(), box=None):
    """Return the invalid pixels, read in windows, and the code of the notice."""
    with open_raster(path) as dataset:
        photo = replace(Photo.of(dataset, [1, 2, 3]), fill=FillValues.parse(nodata))
        photo, invalid = photo.without_collar(collar, Progress.of(None), box), np.zeros(dataset.shape, bool)
        for window in blocks(dataset.shape, 100, 130):
            invalid[window.toslices()] = ~photo.valid(window)
        notice = photo.collar_notice()
    return invalid, notice and notice.code


@pytest.mark.parametrize("fill", [0, 255, 254])
@pytest.mark.parametrize("shape", COLLARS)
def test_an_untagged_collar_is_left_out_to_the_pixel(shape, fill, tmp_path):
    pixels = picture(COLLARS[shape], fill)
    pixels[:, 120:140, 120:140] = fill
    invalid, code = left_out(samples.write(tmp_path / "a.tif", pixels))
    assert code == "collar_left_out"
    np.testing.assert_array_equal(invalid, COLLARS[shape])


@pytest.mark.parametrize("form", ["tagged", "untagged", "saved again"])
@pytest.mark.parametrize("fill", [0, 255])
@pytest.mark.parametrize("shape", ["corner", "round"])
def test_jpegs_noise_goes_with_the_collar(shape, fill, form, tmp_path):
    collar, tag = COLLARS[shape], {"nodata": fill} if form == "tagged" else {}
    path = samples.write(tmp_path / "a.tif", picture(collar, fill), **JPEG, **tag)
    if form == "saved again":
        path = samples.write(tmp_path / "b.tif", samples.read(path))
    invalid, code = left_out(path)
    assert code == "collar_left_out"
    assert invalid[collar].mean() > 0.99
    assert invalid[~collar].mean() < 0.001


@pytest.mark.parametrize(("dtype", "fill"), [("uint16", 0), ("uint16", 65535), ("int16", -9999), ("float32", 0)])
def test_other_pixel_types_have_collars_too(dtype, fill, tmp_path):
    pixels = np.where(CORNER, fill, picture().astype(int) * 9).astype(dtype)
    np.testing.assert_array_equal(left_out(samples.write(tmp_path / "a.tif", pixels))[0], CORNER)


def test_a_collar_beside_dark_water_takes_none_of_it(tmp_path):
    invalid, _ = left_out(samples.write(tmp_path / "a.tif", picture(CORNER, 0, 5, 14)))
    np.testing.assert_array_equal(invalid, CORNER)


def faded(fill):
    weight = ndimage.gaussian_filter((COLS + WOBBLE < 120).astype(float), 25)
    return np.clip(picture() + np.sign(fill - 100) * 250 * weight, 0, 255).astype(np.uint8)


@pytest.mark.parametrize(
    "pixels",
    [
        picture(COLS < 100, picture(low=0, high=7)),
        picture(COLS + WOBBLE < 100, picture(low=250, high=256)),
        picture(COLS + WOBBLE < 100, 255),
        picture((ROWS < 70) & (COLS < 60), 255),
        picture((ROWS < 40) & (abs(COLS - 128) < 40), 255),
        picture((ROWS < 40) & (abs(COLS - 128) < 30), 0),
        picture(ROWS + COLS < 40, 255),
        faded(0),
        faded(255),
    ],
    ids=["water", "snow", "clipped snow", "corner roof", "roof", "shadow", "cut roof", "vignette", "glare"],
)
def test_dark_and_bright_parts_of_the_picture_stay(pixels, tmp_path):
    assert not left_out(samples.write(tmp_path / "a.tif", pixels))[0].any()


def test_a_doubtful_area_is_reported_and_nodata_removes_it(tmp_path):
    area = COLS + WOBBLE < 100
    path = samples.write(tmp_path / "a.tif", picture(area, 255))
    assert left_out(path)[1] == "collar_kept"
    invalid, code = left_out(path, nodata=["white"])
    assert code is None
    np.testing.assert_array_equal(invalid, area)


def test_a_marked_collar_and_a_kept_one_give_no_notice(tmp_path):
    invalid, code = left_out(samples.write(tmp_path / "a.tif", picture(CORNER), nodata=0))
    assert code is None
    np.testing.assert_array_equal(invalid, CORNER)
    invalid, code = left_out(samples.write(tmp_path / "b.tif", picture(CORNER)), "keep")
    assert (invalid.any(), code) == (False, None)


def test_a_part_of_a_photo_has_the_collar_of_the_whole(tmp_path):
    invalid, _ = left_out(samples.write(tmp_path / "a.tif", picture(CORNER)), box=Window(60, 60, 30, 30))
    np.testing.assert_array_equal(invalid, CORNER)


@pytest.mark.parametrize(("collar", "expected"), [("auto", CORNER), ("keep", False)])
def test_labels_on_a_collar_are_not_scored(collar, expected, tmp_path):
    label = samples.write(tmp_path / "label.tif", np.full((1, 256, 256), 10, np.uint8))
    tile = Tile(samples.write(tmp_path / "a.tif", picture(CORNER)), label)
    with PictureLabels(find_legend("aihub"), EvaluateOptions(collar=collar)).open(tile) as opened:
        np.testing.assert_array_equal(opened.labels(Window(0, 0, 256, 256)) == NO_CLASS, expected)
