"""Mapping a part of a photo, or at another pixel size."""

import geopandas
import numpy as np
import pytest
import rasterio
import samples
import shapely
from PIL import Image
from pyproj import Geod, Transformer
from rasterio.transform import Affine, from_origin
from samples import Recorder, read, refused, write

from maptriage.engine import Review, apply, run, segment
from maptriage.engine.cli import main

PIXELS = samples.scene()[0]


@pytest.fixture(scope="module")
def one_metre_model(tmp_path_factory):
    return {**samples.SMALL, "model": samples.model(tmp_path_factory.mktemp("metre"), resolution=1.0)}


@pytest.mark.parametrize(
    ("crs", "transform"),
    [
        ("EPSG:4326", from_origin(10, 60, 5e-6, 5e-6)),
        ("EPSG:3857", from_origin(1e6, 8.4e6, 1, 1)),
        ("EPSG:2263", from_origin(1e6, 2e5, 1, 1)),
        ("EPSG:2154", from_origin(650000, 6860000, 2, 2) @ Affine.rotation(30)),
    ],
)
def test_a_photo_is_resampled_by_its_true_ground_size(crs, transform, one_metre_model, tmp_path):
    feedback, photo = Recorder(), write(tmp_path / "a.tif", PIXELS, crs=crs, transform=transform)
    (sheet,) = segment(photo, tmp_path, feedback=feedback, **one_metre_model).sheets
    with rasterio.open(sheet.classes) as dataset:
        corners = [dataset.transform @ corner for corner in ((0, 0), (1, 0), (0, 1))]
        assert dataset.transform @ dataset.shape[::-1] == pytest.approx(transform @ (130, 100), rel=1e-12)
    first, *others = Transformer.from_crs(crs, "EPSG:4326", always_xy=True).itransform(corners)
    assert [Geod(ellps="WGS84").inv(*first, *other)[2] for other in others] == pytest.approx([1, 1], abs=0.02)
    assert feedback.warnings == ["resampled"]


def test_a_finer_copy_gives_nearly_the_same_map(one_metre_model, tmp_path):
    smooth = samples.scene(400, 520)[0].astype(np.float32)
    coarse = np.array([Image.fromarray(band).resize((130, 100), Image.Resampling.BILINEAR) for band in smooth])
    photos = [
        write(tmp_path / f"{size}.tif", pixels, transform=from_origin(650000, 6860000, size, size))
        for size, pixels in ((0.25, smooth), (1, coarse))
    ]
    fine, own = (read(sheet.classes) for sheet in segment(photos, tmp_path, **one_metre_model).sheets)
    assert np.mean(fine == own) > 0.999


def test_the_resolution_option_overrides_the_models(one_metre_model, photo, tmp_path):
    def shape(photo, **options):
        return read(segment(photo, tmp_path, overwrite=True, **one_metre_model, **options).sheets[0].classes, 1).shape

    assert [shape(photo, resolution=value) for value in ("Native", "2.5", 0.51)] == [(100, 130), (20, 26), (100, 130)]
    unreferenced, feedback = write(tmp_path / "a.png", PIXELS, crs=None, transform=None), Recorder()
    assert shape(unreferenced, feedback=feedback) == (100, 130)
    assert feedback.warnings == ["pixel_size_unknown", "no_crs"]
    with refused("no_pixel_size", "--resolution"):
        shape(unreferenced, resolution=1)
    with refused("too_coarse", "--resolution"):
        shape(write(tmp_path / "b.tif", PIXELS, transform=from_origin(650000, 6860000, 30, 30)))


def test_an_extent_gives_the_map_of_that_crop(model, photo, tmp_path):
    crop = write(tmp_path / "crop.tif", PIXELS[:, 20:, 10:81], transform=from_origin(650005, 6859990, 0.5, 0.5))
    flags = ["--out", str(tmp_path), "--model", str(model), "--passes", "0"]
    assert main(["segment", str(crop), *flags]) == 0
    assert main(["segment", str(photo), *flags, "--extent", "650005", "6859000", "650040.1", "6859990"]) == 0
    with rasterio.open(tmp_path / "crop_classes.tif") as wanted, rasterio.open(tmp_path / "photo_classes.tif") as found:
        assert found.transform == wanted.transform
        np.testing.assert_array_equal(found.read(), wanted.read())
    with refused("bad_extent", "xmin,ymin,xmax,ymax"):
        segment(photo, tmp_path, extent="650005,650040,6859000")
    with refused("outside_area", "650000,6859950,650065,6860000"):
        segment(photo, tmp_path, extent="650005,650040,6859000,6859900", model=model)


def test_a_mask_in_any_crs_bounds_a_batch(small, photo, tmp_path):
    triangle = shapely.Polygon([(650005.1, 6859995), (650060, 6859990), (650020, 6859955.2)])
    geopandas.GeoSeries([triangle, None], crs=2154).to_crs(4326).to_file(tmp_path / "town.gpkg")
    far = write(tmp_path / "far.tif", PIXELS, transform=from_origin(651000, 6860000, 0.5, 0.5))
    feedback = Recorder()
    result = run([far, photo], tmp_path / "out", mask=tmp_path / "town.gpkg", feedback=feedback, **small)
    assert (len(result.sheets), result.failed, feedback.warnings) == (1, [], ["outside_area"])
    with rasterio.open(result.sheets[0].classes) as dataset:
        centres = dataset.transform @ (np.indices(dataset.shape)[::-1] + 0.5)
        assert np.sum((dataset.read_masks(1) > 0) != shapely.contains_xy(triangle, *centres)) <= 2
    geopandas.GeoSeries([shapely.box(650001, 6859990, 650001.1, 6859999)], crs=2154).to_file(tmp_path / "sliver.gpkg")
    with refused("no_valid_pixels"):
        segment(photo, tmp_path / "none", mask=tmp_path / "sliver.gpkg", **small)
    geopandas.GeoSeries([triangle.buffer(-1)], crs=2154).to_file(tmp_path / "town.gpkg")
    with refused("output_exists"):
        segment(photo, tmp_path / "out", mask=tmp_path / "town.gpkg", **small)


def test_a_resampled_part_is_exported_as_a_dataset_on_its_grid(one_metre_model, tmp_path):
    photo = write(tmp_path / "photo.tif", PIXELS, ["blue", "green", "red"])
    result = run(photo, tmp_path / "job", extent=(650010, 6859960, 650050, 6860000), audit=0, **one_metre_model)
    Review(result.queue, "ana").decide(1, "correct")
    apply(result.queue, tmp_path / "out", dataset=True, polygons=False)
    (image,), (label,) = (list((tmp_path / "out").rglob(f"{kind}/*.tif")) for kind in ("image", "label"))
    np.testing.assert_array_equal(read(label), read(result.sheets[0].classes))
    crop = Image.fromarray(PIXELS[:, :80, 20:100].transpose(1, 2, 0)).resize((40, 40), Image.Resampling.BILINEAR)
    np.testing.assert_allclose(read(image).transpose(1, 2, 0).astype(int), crop, atol=1)
    with rasterio.open(image) as dataset:
        assert dataset.transform == from_origin(650010, 6860000, 1, 1)
        assert dataset.descriptions == ("blue", "green", "red")
