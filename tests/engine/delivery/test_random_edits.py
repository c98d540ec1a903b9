"""Random edits to random coverages. ``MAPTRIAGE_SEEDS=200`` tries more of them."""

import os

import geopandas
import maps
import numpy as np
import pyogrio
import pytest
import shapely
from pyproj import Geod
from rasterio import Affine
from samples import CODES, read, write
from scipy import ndimage
from third_party import SHAPE, probabilities

from maptriage.engine import MapTriageError, Review, apply, object_at, queue

SEEDS = range(int(os.environ.get("MAPTRIAGE_FIRST_SEED", 0)), int(os.environ.get("MAPTRIAGE_SEEDS", 3)))
FRAME = maps.box(0, 0, *SHAPE[::-1])


def in_map(pixels):
    return np.column_stack(maps.TRANSFORM * np.transpose(pixels))


def random_shape(rng):
    """Return a star, a turned box, a box on the pixels' corners, a ring, or a sliver between the pixels' centres."""
    centre, kind = rng.uniform(-2, np.add(SHAPE[::-1], 2)), rng.integers(5)
    if kind == 0:
        angles = np.sort(rng.uniform(0, 2 * np.pi, rng.integers(3, 10)))
        pixels = centre + rng.uniform(3, 14, (len(angles), 1)) * np.column_stack([np.cos(angles), np.sin(angles)])
        return shapely.Polygon(in_map(pixels))
    if kind == 2:
        return maps.box(*centre.round(), *(centre.round() + rng.integers(1, 15, 2)))
    if kind == 3:
        point = shapely.Point(in_map([centre]))
        return point.buffer(rng.uniform(3, 6), quad_segs=3) - point.buffer(rng.uniform(0.2, 2.8), quad_segs=2)
    size = rng.uniform(4, 20), rng.uniform(3, 12) if kind == 1 else rng.uniform(0.02, 0.6)
    return shapely.affinity.rotate(maps.box(*centre, *(centre + size)), rng.uniform(0, 180))


def edit_at_random(path, rng):
    review = Review(path, "ana")
    for _ in range(rng.integers(3, 12)):
        to, only, kind = rng.choice(CODES).item(), rng.choice([None, None, *CODES.tolist()]), rng.random()
        if kind < 0.2:
            review.relabel(rng.choice(review.units()).unit_id, to, only=only)
        elif kind < 0.3:
            point = shapely.from_wkb(review.geometry(rng.choice(review.units()).unit_id)).representative_point()
            try:
                review.draw(object_at(path, point.x, point.y), to, origin="outlined")
            except MapTriageError as error:
                assert error.code == "nothing_there"
        else:
            review.draw(random_shape(rng), to, only=only, origin=rng.choice(["drawn", "drawn", "outlined"]).item())
    if rng.random() < 0.3 and review.decisions():
        review.revoke(review.decisions()[0].decision_id)


def raster_queue(folder, rng, legend):
    """Build the queue of a map of blobs with nodata, on one sheet or on two that touch or overlap."""
    noise = ndimage.gaussian_filter(rng.random((4, *SHAPE)), (0, *[rng.uniform(1, 4)] * 2))
    noise[3] -= noise[3].std() * 2
    codes = np.append(CODES, np.uint8(255))[noise.argmax(axis=0)]
    spans = [[(0, 60)], [(0, 25), (25, 60)], [(0, 35), (30, 60)]][rng.integers(3)]
    sheets = [
        write(folder / f"{a}.tif", codes[:, a:b], nodata=255, transform=maps.TRANSFORM * Affine.translation(a, 0))
        for a, b in spans
    ]
    return queue(sheets, folder / "q.gpkg", legend=legend, policy="random", tile_size=16, audit=0).queue, spans


def polygon_queue(folder, rng, legend):
    """Build the queue of a polygon map with islands, holes and multiparts, and return it with the map."""
    points = shapely.multipoints(in_map(rng.uniform(0, SHAPE[::-1], (14, 2))))
    islands = shapely.buffer(shapely.points(in_map(rng.uniform(6, 34, (3, 2)))), 1.7, quad_segs=2)
    borders = shapely.voronoi_polygons(points, extend_to=FRAME, only_edges=True)
    lines = shapely.union_all([borders, FRAME.boundary, *shapely.boundary(islands)], grid_size=1e-4)
    cells = shapely.get_parts(shapely.polygonize(shapely.get_parts(lines)))
    cells = cells[shapely.within(shapely.point_on_surface(cells), FRAME)]
    owners = rng.integers(len(cells) * 2, size=len(cells))
    shapes = [shapely.coverage_union_all(cells[owners == owner]) for owner in np.unique(owners)]
    numbers = rng.integers(100, size=len(shapes))
    columns = {"code": rng.choice(CODES, len(shapes)).astype(int), "m2": 0.0, "owner": range(len(shapes))}
    columns["key"] = numbers if rng.random() < 0.5 else [f"P-{number:04}" for number in numbers]
    frame = geopandas.GeoDataFrame(columns, geometry=shapes, crs=2154).to_crs(rng.choice([2154, 2154, 4326]))
    assert shapely.coverage_is_valid(frame.geometry.to_numpy())
    if rng.random() < 0.5:
        frame["m2"] = ground_areas(frame)
    frame.to_file(source := folder / rng.choice(["map.gpkg", "map.shp"]))
    options = {"probability_raster": probabilities(folder), "class_field": "code", "max_size": 16, "min_size": 8}
    return queue(source, folder / "q.gpkg", legend=legend, audit=0, **options).queue


def ground_areas(frame):
    shapes = shapely.orient_polygons(frame.to_crs(4171).geometry.to_numpy())
    return [Geod(ellps="GRS80").geometry_area_perimeter(shape)[0] for shape in shapes]


def check_delivery(result, extent, slack=1e-3):
    """Check what holds for every delivery, and return its polygons in the CRS of the rasters."""
    frame = pyogrio.read_dataframe(result.polygons, layer=0)
    assert frame.is_valid.all()
    assert shapely.coverage_is_valid(frame.geometry.to_numpy())
    assert frame["key"].is_unique
    assert frame["key"].notna().all()
    np.testing.assert_allclose(frame["m2"], ground_areas(frame), rtol=1e-4, atol=1e-3)
    frame = frame.to_crs(2154)
    assert frame.area.sum() == pytest.approx(extent, abs=slack)
    assert result.check.faults == result.check.too_small, result.check.page.read_text("utf-8")
    for layer in ("changes", "drawn", "features"):
        assert pyogrio.read_dataframe(result.changes, layer=layer).is_valid.all()
    times = set(pyogrio.read_dataframe(result.changes, layer="drawn")["time"])
    assert set(frame["changed_at"][frame["change"].isin(["added", "reshaped", "reclassed"])]) <= times
    return frame


def generalisation(rng):
    options = {"simplify": rng.choice([0, 0.5, 1.5]).item(), "min_area": rng.choice([0, 2.1, 6.1]).item()}
    return {**options, "square": ["Road", "Forest"][: rng.integers(3)]}


@pytest.mark.parametrize("seed", SEEDS)
def test_a_raster_map_is_delivered_as_a_coverage_that_agrees_with_its_raster(tmp_path, legend, seed):
    rng = np.random.default_rng(seed)
    path, spans = raster_queue(tmp_path, rng, legend)
    edit_at_random(path, rng)
    fields = {"id_field": "key", "area_field": "m2", "by_sheet": seed % 5 == 4}
    result, expected = apply(path, tmp_path / "exact", **fields), np.zeros(SHAPE, np.uint8)
    for raster, (start, end) in zip(result.rasters, spans):
        expected[:, start:end] = read(raster, 1)
    extent = (expected != 255).sum() / 4
    frame = check_delivery(result, extent)
    np.testing.assert_array_equal(maps.burn(frame.geometry, SHAPE, frame["class"]), expected * (expected != 255))
    changes = pyogrio.read_dataframe(result.changes, layer="changes")
    assert not len(changes) or maps.burn(changes.geometry, SHAPE).sum() == result.changed_pixels

    options = generalisation(rng)
    frame = check_delivery(apply(path, tmp_path / "general", **fields, **options), extent)
    for shape in frame.geometry[frame["m2"] < options["min_area"]]:
        assert (frame.intersection(shape).length > 0).sum() == 1, "Only an island may stay small."


@pytest.mark.parametrize("seed", SEEDS)
def test_a_polygon_map_is_delivered_as_a_coverage_that_agrees_with_its_raster(tmp_path, legend, seed):
    rng = np.random.default_rng(seed)
    path = polygon_queue(tmp_path, rng, legend)
    edit_at_random(path, rng)
    fields = {"id_field": "key", "area_field": "m2", "dissolve": seed % 2 == 1}
    result = apply(path, tmp_path / "exact", **fields)
    frame = check_delivery(result, FRAME.area)
    np.testing.assert_array_equal(maps.burn(frame.geometry, SHAPE, frame["code"]), read(result.rasters[0], 1))
    old = pyogrio.read_dataframe(next(tmp_path.glob("map.[gs][ph][kp]*"))).to_crs(2154).set_index("owner")
    untouched = frame[frame["change"].isna()].set_index("owner")
    assert untouched[["code", "key"]].values.tolist() == old.loc[untouched.index, ["code", "key"]].values.tolist()
    assert (untouched.symmetric_difference(old.loc[untouched.index]).area < 1e-4).all()

    options = generalisation(rng)
    frame = check_delivery(apply(path, tmp_path / "general", **fields, **options), FRAME.area)
    old_areas = old.explode().area.to_numpy()
    for area in frame.explode().area:
        assert area > options["min_area"] * 0.99 or np.isclose(old_areas, area, atol=1e-3).any()


@pytest.mark.parametrize("seed", SEEDS)
def test_sheets_on_different_grids_are_delivered_as_one_coverage(tmp_path, legend, seed):
    rng, sheets, footprints = np.random.default_rng(seed), [], []
    for number, left in enumerate((0, rng.uniform(18, 30))):
        turn = Affine.rotation(rng.choice([0, 7]) * number) * Affine.scale(rng.choice([0.6, 1, 1.7]))
        transform = maps.TRANSFORM * Affine.translation(left, rng.uniform(0, 3)) * (turn if number else Affine.scale(1))
        codes = CODES[ndimage.gaussian_filter(rng.random((3, 30, 30)), (0, 2, 2)).argmax(axis=0)]
        sheets.append(write(tmp_path / f"{number}.tif", codes, transform=transform))
        footprints.append(shapely.Polygon([transform * corner for corner in ((0, 0), (30, 0), (30, 30), (0, 30))]))
    path = queue(sheets, tmp_path / "q.gpkg", legend=legend, policy="random", tile_size=16, audit=0).queue
    edit_at_random(path, rng)
    options = generalisation(rng) if seed % 2 else {}
    result = apply(path, tmp_path / "out", id_field="key", area_field="m2", **options)
    # Where the sheets' outer edges cross, a wedge may be missing whose pixels' centres lie under the earlier sheet.
    whole = shapely.union_all(footprints)
    assert check_delivery(result, whole.area, slack=0.25).union_all().covers(whole.buffer(-0.4))
