import maps
import numpy as np
import pytest
from pyproj import CRS
from rasterio.transform import Affine, from_origin

from maptriage.engine.store.queue_info import read_info

CODES = np.full((90, 150), 20, np.uint8)


@pytest.mark.parametrize(
    ("crs", "transform"),
    [
        ("EPSG:4326", from_origin(10, 60, 1e-5, 1e-5)),
        ("EPSG:4326", from_origin(-20, 80, 0.2, 0.5)),
        ("EPSG:4326", from_origin(179.999, -17, 1e-5, 1e-5)),
        ("EPSG:3857", from_origin(1_100_000, 8_400_000, 0.3, 0.3)),
        ("EPSG:2263", from_origin(990_000, 200_000, 0.5, 0.5)),
        ("EPSG:27572", Affine(0.2, 0.1, 600_000, 0.1, -0.2, 2_400_000)),
    ],
)
def test_areas_are_those_of_the_geodesic_polygons(crs, transform, tmp_path):
    path = maps.build(tmp_path, CODES, place={"crs": crs, "transform": transform}, tile_size=64, audit=0)
    units = maps.table(path)
    outlines = units.geometry.segmentize(abs(transform.a)).to_crs(4326)
    expected = [abs(CRS(4326).get_geod().geometry_area_perimeter(shape)[0]) for shape in outlines]
    np.testing.assert_allclose(units["area"], expected, rtol=2e-4)
    info = read_info(path)
    assert (info.area_unit, info.strata[0].area) == ("m2", pytest.approx(sum(expected), rel=2e-4))


@pytest.mark.parametrize(
    ("crs", "transform", "unit", "per_pixel"),
    [
        (None, None, "pixels", 1),
        (None, from_origin(5, 5, 2, 2), "pixels", 1),
        ('LOCAL_CS["site",UNIT["foot",0.3048]]', from_origin(5, 5, 2, 2), "m2", 0.6096**2),
    ],
)
def test_areas_off_the_ellipsoid(crs, transform, unit, per_pixel, tmp_path):
    path = maps.build(tmp_path, CODES, place={"crs": crs, "transform": transform}, tile_size=64)
    units = maps.table(path)
    np.testing.assert_allclose(units["area"], units["pixels"] * per_pixel)
    assert read_info(path).area_unit == unit
