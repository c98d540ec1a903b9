"""One photo in many bit depths, band layouts and file formats, compared with the map of the plain GeoTIFF."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import rasterio
import rasterio.shutil
import samples
from rasterio.enums import ColorInterp
from samples import Recorder, read, refused, write

from maptriage.engine import segment
from maptriage.engine.rasters.reading import read_tags

PIXELS = samples.scene()[0]


@pytest.fixture
def segment_photo(small, tmp_path):
    def run(photo, **options):
        feedback = Recorder()
        (sheet,) = segment(photo, tmp_path / "out", feedback=feedback, overwrite=True, **{**small, **options}).sheets
        settings = read_tags(sheet.classes).settings
        return SimpleNamespace(classes=read(sheet.classes, 1), warnings=feedback.warnings, settings=settings)

    return run


@pytest.fixture(scope="module")
def plain_classes(model, tmp_path_factory):
    """The classes that are mapped from the photo as an 8-bit RGB GeoTIFF."""
    folder = tmp_path_factory.mktemp("plain")
    (sheet,) = segment(write(folder / "photo.tif", PIXELS), folder / "out", model=model, **samples.SMALL).sheets
    return read(sheet.classes, 1)


@pytest.mark.parametrize(
    ("dtype", "factor", "scale"),
    [
        ("uint16", 1, 255),
        ("uint16", 8, 255 * 8),
        ("uint16", 2047 / 255, 2047),
        ("uint16", 16, 255 * 16),
        ("uint16", 4095 / 255, 4095),
        ("uint16", 257, 65535),
        ("float32", 1 / 255, 1),
        ("float64", 1, 255),
    ],
)
def test_brightness_is_scaled_once_and_reported(dtype, factor, scale, segment_photo, plain_classes, tmp_path):
    found = segment_photo(write(tmp_path / "a.tif", (PIXELS * float(factor) + 0.5 * (dtype == "uint16")).astype(dtype)))
    assert (found.settings["max_value"], found.warnings) == (scale, ["scaled"])
    assert np.mean(found.classes != plain_classes) <= (0.005 if scale in (2047, 4095) else 0), (
        "only rounding may differ"
    )


def test_a_dark_part_or_a_stated_depth_does_not_change_the_scale(segment_photo, tmp_path):
    words = PIXELS * np.uint16(16) + 7
    assert segment_photo(write(tmp_path / "n.tif", words // 4, nbits=12)).settings["max_value"] == 4095
    words[:, :, :40] //= 16
    west = (650000, 6859950, 650020, 6860000)
    assert segment_photo(write(tmp_path / "a.tif", words), extent=west).settings["max_value"] == 4095


def test_infrared_tagged_as_alpha_is_a_mask_only_on_request(segment_photo, plain_classes, tmp_path):
    infrared = PIXELS[1] * (PIXELS[2] < 150)
    assert (infrared == 0).mean() > 0.1
    tagged = write(tmp_path / "a.tif", [*PIXELS, infrared], photometric="RGB", alpha="YES")
    for found, warnings in (
        (segment_photo(tagged), ["alpha_is_picture"]),
        (segment_photo(tagged, alpha="ignore"), []),
        (segment_photo(write(tmp_path / "b.tif", [*PIXELS, infrared], photometric="RGB", alpha="UNSPECIFIED")), []),
    ):
        np.testing.assert_array_equal(found.classes, plain_classes)
        assert found.warnings == warnings
    np.testing.assert_array_equal(segment_photo(tagged, alpha="mask").classes == 255, infrared == 0)


def test_a_feathered_alpha_band_is_still_a_mask(segment_photo, tmp_path):
    alpha = np.broadcast_to(np.clip((np.arange(130) - 30) * 20, 0, 255).astype(np.uint8), (100, 130))
    found = segment_photo(write(tmp_path / "a.tif", [*PIXELS, alpha], photometric="RGB", alpha="YES"))
    np.testing.assert_array_equal(found.classes == 255, alpha == 0)
    assert found.warnings == []


def test_untagged_bands_are_a_guess_unless_they_have_names(segment_photo, plain_classes, tmp_path):
    guessed = segment_photo(write(tmp_path / "a.tif", [*PIXELS, *PIXELS[:2]], photometric="MINISBLACK"))
    named = segment_photo(
        write(tmp_path / "b.tif", [*PIXELS[::-1], *PIXELS[:2]], ["Blue", "Green", "Red", "NIR", "DSM"])
    )
    assert (guessed.warnings, named.warnings) == (["bands_assumed"], [])
    np.testing.assert_array_equal([guessed.classes, named.classes], [plain_classes, plain_classes])


@pytest.mark.parametrize("suffix", ["tif", "png"])
def test_a_palette_gives_its_colours(suffix, segment_photo, tmp_path):
    coarse = PIXELS // 43
    indices = (coarse * np.array([36, 6, 1], np.uint8)[:, None, None]).sum(axis=0, dtype=np.uint8)
    indices[:9] = 250
    profile = {**samples.PLACE, "width": 130, "height": 100, "count": 1, "dtype": "uint8", "nodata": 250}
    with rasterio.open(tmp_path / f"a.{suffix}", "w", **profile) as dataset:
        dataset.write(indices, 1)
        dataset.write_colormap(1, {x: (x // 36 % 6 * 43 + 1, x // 6 % 6 * 43 + 1, x % 6 * 43 + 1) for x in range(256)})
    colours = (coarse * 43 + 1) * (indices != 250)
    expected = segment_photo(write(tmp_path / "rgb.tif", colours, nodata=0)).classes
    np.testing.assert_array_equal(segment_photo(tmp_path / f"a.{suffix}").classes, expected)


def test_a_class_raster_is_refused_as_a_photo(segment_photo, photo, tmp_path):
    segment_photo(photo)
    with refused("result_as_photo"):
        segment_photo(tmp_path / "out" / "photo_classes.tif")


def test_zero_in_one_band_and_a_class_coded_zero_are_valid(segment_photo, tmp_path):
    pixels = PIXELS.copy()
    pixels[0, :50] = 0
    legend = [{**item, "code": code} for code, item in enumerate(samples.LEGEND)]
    found = segment_photo(
        write(tmp_path / "a.tif", pixels, nodata=0), model=samples.model(tmp_path / "m", legend=legend)
    )
    assert np.unique(found.classes).tolist() == [0, 1, 2]
    with rasterio.open(tmp_path / "out" / "a_classes.tif") as dataset:
        assert dataset.read_masks().all()


def test_grey_is_refused_with_its_remedy(segment_photo, tmp_path):
    grey = write(tmp_path / "a.tif", PIXELS[0])
    with refused("too_few_bands", "--bands 1,1,1"):
        segment_photo(grey)
    expected = segment_photo(write(tmp_path / "b.tif", PIXELS[[0, 0, 0]])).classes
    np.testing.assert_array_equal(segment_photo(grey, bands="1,1,1").classes, expected)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("jpeg.tif", {"driver": "GTiff", "compress": "jpeg", "photometric": "ycbcr", "jpeg_quality": 95}),
        ("a.jp2", {"driver": "JP2OpenJPEG", "reversible": True, "quality": 100}),
        ("a.vrt", {"driver": "VRT"}),
        ("a.gpkg", {"driver": "GPKG", "tile_format": "png"}),
        ("big.tif", {"driver": "GTiff", "bigtiff": "yes"}),
    ],
)
def test_other_formats(name, options, segment_photo, photo, tmp_path):
    rasterio.shutil.copy(photo, tmp_path / name, **options)
    decoded = read(tmp_path / name, [1, 2, 3])
    assert np.abs(decoded - PIXELS.astype(int)).mean() <= (15 if "jpeg" in name else 0)
    found = segment_photo(tmp_path / name)
    np.testing.assert_array_equal(found.classes, segment_photo(write(tmp_path / "decoded.tif", decoded)).classes)
    assert found.warnings == []
    with rasterio.open(tmp_path / "out" / f"{Path(name).stem}_classes.tif") as dataset:
        assert (dataset.crs.to_epsg(), dataset.transform) == (2154, samples.PLACE["transform"])


def test_a_file_of_several_rasters_says_so(segment_photo, photo, tmp_path):
    for table in ("a", "b"):
        rasterio.shutil.copy(photo, tmp_path / "two.gpkg", driver="GPKG", raster_table=table, append_subdataset=True)
    with refused("several_rasters", "holds 2"):
        segment_photo(tmp_path / "two.gpkg")


def test_a_nodata_collar_does_not_change_the_risk_beside_it(segment_photo, tmp_path):
    """On a uniform picture, any trace of the collar would show as other classes or another risk."""
    even = np.broadcast_to(np.array([60, 200, 60], np.uint8)[:, None, None], (3, 128, 192))
    valid = np.add(*np.indices(even.shape[1:])) > 100
    for resolution in (None, 0.8):
        risks = []
        for name, pixels in (("whole", even), ("collar", even * valid)):
            segment_photo(write(tmp_path / f"{name}.tif", pixels, nodata=0), resolution=resolution)
            risks.append(read(tmp_path / "out" / f"{name}_uncertainty.tif", "risk"))
        mapped_pixels = np.isfinite(risks[1])
        assert mapped_pixels.mean() == pytest.approx(valid.mean(), abs=0.01)
        np.testing.assert_allclose(risks[1][mapped_pixels], risks[0][mapped_pixels], atol=1e-3)


def test_odd_paths_and_a_foreign_proj_db_make_no_difference(plain_classes, photo, small, root, tmp_path):
    folder = tmp_path / "정사 영상" / "Übersicht ä"
    model = shutil.copytree(small["model"], folder / "모델 ö")
    with closing(sqlite3.connect(folder / "proj.db")) as stale:
        stale.execute("CREATE TABLE metadata (key, value)")
    arguments = {**small, "model": model, "images": shutil.copy(photo, folder / "도엽 ü.tif"), "out": folder / "결과 ß"}
    script = (
        "import json, sys; from maptriage.engine import Feedback; from maptriage.engine.runtime.launcher import launch;"
        "launch(sys.executable, 'run', json.loads(sys.argv[1]), Feedback())"
    )
    environment = {**os.environ, "PROJ_DATA": str(folder), "PROJ_LIB": str(folder), "LC_ALL": "C"}
    subprocess.run([sys.executable, "-c", script, json.dumps(arguments, default=str)], env=environment, check=True)
    with rasterio.open(folder / "결과 ß" / "도엽 ü_classes.tif") as dataset:
        assert (dataset.crs.to_epsg(), dataset.colorinterp) == (2154, (ColorInterp.palette,))
        np.testing.assert_array_equal(dataset.read(1), plain_classes)
    assert (folder / "결과 ß" / "queue.gpkg").is_file()


def test_what_is_too_large_is_refused_before_any_reading(small, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=50e9))
    for side, code in ((900_000, "raster_too_large"), (100_000, "no_room")):
        bands = "".join(f'<VRTRasterBand band="{band}" dataType="Byte"/>' for band in (1, 2, 3))
        (tmp_path / "a.vrt").write_text(f'<VRTDataset rasterXSize="{side}" rasterYSize="{side}">{bands}</VRTDataset>')
        feedback = Recorder()
        with refused(code):
            segment(tmp_path / "a.vrt", tmp_path / "out", feedback=feedback, **small)
        assert set(feedback.messages) == {"Loading the model"}
        assert not (tmp_path / "out").exists()
    (sheet,) = segment(tmp_path / "a.vrt", tmp_path / "out", extent=(10, -50, 80, -20), **small).sheets
    assert read(sheet.classes, 1).shape == (30, 70)


@pytest.mark.parametrize(
    ("values", "trained", "scale", "warnings"),
    [
        (PIXELS * np.uint16(16) + 7, 4095, 4095, []),
        (PIXELS * np.uint16(4) + 1, 4095, 4095, ["scaled"]),
        (PIXELS.astype(np.uint16), 4095, 255, ["scaled"]),
        (PIXELS // 4 * np.uint16(257), 4095, 65535, ["scaled"]),
        (PIXELS * np.float32(12), 1, 4095, ["scaled"]),
        (PIXELS / np.float32(128) - 1, 1, 1, ["negative_values"]),
    ],
)
def test_a_models_scale_holds_only_for_photos_of_its_depth(
    values, trained, scale, warnings, model, segment_photo, tmp_path
):
    card = shutil.copytree(model, tmp_path / "model") / "card.json"
    card.write_text(json.dumps({**json.loads(card.read_bytes()), "full_scales": {values.dtype.name: trained}}))
    found = segment_photo(write(tmp_path / "a.tif", values), model=card.parent)
    assert (found.settings["max_value"], found.warnings) == (scale, warnings)


@pytest.mark.parametrize(
    ("names", "bands", "warnings"),
    [
        (["B", "G", "R"], [3, 2, 1], []),
        (["Band 1 (Blue)", "Band 2 (Green)", "Band 3 (Red)"], [3, 2, 1], []),
        (["near infra-red", "red", "green"], [1, 2, 3], ["bands_assumed"]),
        (["b1", "b2", "b3"], [1, 2, 3], []),
    ],
)
def test_band_descriptions_take_priority_over_colour_tags(names, bands, warnings, segment_photo, tmp_path):
    found = segment_photo(write(tmp_path / "a.tif", PIXELS, names))
    assert (found.settings["bands"], found.warnings) == (bands, warnings)


def test_pixels_without_an_area_are_refused(segment_photo, tmp_path):
    with refused("bad_placing"):
        segment_photo(write(tmp_path / "a.tif", PIXELS, transform=rasterio.Affine(1, 1, 5, 1, 1, 5)))
