"""Masks, band layouts, sizes and file names of photos, tested through ``segment``."""

import shutil

import numpy as np
import pytest
import rasterio
import samples
from rasterio.enums import ColorInterp
from samples import read, refused, write

from maptriage.engine import queue, run, segment
from maptriage.engine.rasters.reading import read_tags

PIXELS = samples.scene()[0]
VALID = np.add(*np.indices(PIXELS.shape[1:])) > 130


def masked(form, path):
    pixels, mask = PIXELS * VALID, VALID * np.uint8(255)
    if form == "nodata":
        return write(path, pixels, nodata=0)
    if form == "nan":
        return write(path, np.where(VALID, PIXELS, np.nan).astype(np.float32))
    if form == "alpha":
        return write(path, [*pixels, mask], photometric="RGB", alpha="YES")
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=form == "mask"), rasterio.open(write(path, PIXELS), "r+") as dataset:
        dataset.write_mask(mask)
    return path


def test_every_kind_of_mask_stays_nodata_and_gives_the_same_map(small, tmp_path):
    photos = [masked(form, tmp_path / f"{form}.tif") for form in ("nodata", "nan", "alpha", "mask", "msk")]
    sheets = segment(photos, tmp_path / "out", probabilities=True, **small).sheets
    assert len(sheets) == 5
    for sheet in sheets:
        for path in (sheet.classes, sheet.runner_up, sheet.uncertainty, sheet.probabilities):
            with rasterio.open(path) as dataset:
                assert ((dataset.read_masks() > 0) == VALID).all(), path.name
        np.testing.assert_array_equal(read(sheet.classes), read(sheets[0].classes))


def test_real_masked_photos(data, small, tmp_path):
    photos = sorted((data / "orthophotos").glob("*.tif"))
    result = segment(photos, tmp_path, **{**small, "window": 256})
    assert len(result.sheets) == len(photos) > 4
    for sheet in result.sheets:
        with rasterio.open(sheet.image) as image, rasterio.open(sheet.classes) as classes:
            assert (classes.crs, classes.transform) == (image.crs, image.transform)
            np.testing.assert_array_equal(classes.dataset_mask() > 0, image.dataset_mask() > 0, sheet.image.name)


def test_other_layouts_of_the_same_picture_give_the_same_map(small, tmp_path):
    with rasterio.open(write(tmp_path / "bgr.tif", PIXELS[::-1], photometric="MINISBLACK"), "r+") as dataset:
        dataset.colorinterp = [ColorInterp.blue, ColorInterp.green, ColorInterp.red]
    photos = [
        write(tmp_path / "plain.tif", PIXELS),
        tmp_path / "bgr.tif",
        write(tmp_path / "five.tif", [*PIXELS, *PIXELS[:2]], photometric="MINISBLACK"),
        write(tmp_path / "words.tif", PIXELS * np.uint16(257)),
        write(tmp_path / "floats.tif", PIXELS / np.float32(255)),
        write(tmp_path / "nowhere.png", PIXELS, crs=None, transform=None),
    ]
    first, *others = segment(photos, tmp_path / "out", **small).sheets
    others += segment(write(tmp_path / "chosen.tif", PIXELS[[1, 2, 0]]), tmp_path, bands="3,1,2", **small).sheets
    assert len(others) == 6
    for sheet in others:
        np.testing.assert_array_equal(read(sheet.classes), read(first.classes), sheet.image.name)


@pytest.mark.parametrize("shape", [(1, 1), (3, 200), (65, 31)])
def test_photos_of_any_size(shape, small, tmp_path):
    (sheet,) = segment(write(tmp_path / "a.tif", samples.scene(*shape)[0]), tmp_path, **small).sheets
    assert read(sheet.classes, 1).shape == shape
    assert np.isfinite(read(sheet.uncertainty)).all()


def test_photos_that_cannot_be_used(photo, small, tmp_path):
    with refused("no_valid_pixels"):
        segment(write(tmp_path / "empty.tif", PIXELS * 0, nodata=0), tmp_path / "out", **small)
    with refused("band_missing", "no band 4"):
        segment(photo, tmp_path / "out", bands=[1, 2, 4], **small)
    with refused("band_count"):
        segment(photo, tmp_path / "out", bands=[1, 2], **small)
    huge = tmp_path / "huge.vrt"
    huge.write_text('<VRTDataset rasterXSize="900000" rasterYSize="900000"><VRTRasterBand band="1"/></VRTDataset>')
    with refused("raster_too_large"):
        segment(huge, tmp_path / "out", **small)
    assert not (tmp_path / "out").exists()


def test_a_few_bright_pixels_do_not_darken_a_photo(small, tmp_path):
    glint, gap = PIXELS.astype(np.uint16), PIXELS.astype(np.uint16)
    glint[:, 0, 0] = gap[0, :9] = 65535
    photos = [write(tmp_path / "glint.tif", glint), write(tmp_path / "gap.tif", gap, nodata=65535)]
    for sheet in segment(photos, tmp_path / "out", **small).sheets:
        assert read_tags(sheet.classes).settings["max_value"] == 255


def test_odd_names_work_or_are_refused_clearly(photo, small, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(photo, "~tmp.tif")
    assert run("~tmp.tif", "wow!/a;b", **small).queue.is_file()
    assert queue("wow!/a;b/~tmp_classes.tif", "new!;mine.gpkg").units == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "new!;mine.gpkg", "wow!", "~tmp.tif"]
    with refused("name_encoding"):
        segment("caf\udce9.tif", "out", **small)
    with refused("unwritable", "too long"):
        segment(shutil.copy(photo, "x" * 240 + ".tif"), "out", **small)
