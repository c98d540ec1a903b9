"""``outlines_at`` with the offline tool, against the shapes that a generated photo was drawn from."""

import shutil

import numpy as np
import ponds
import pytest
import rasterio
import samples
import shapely
from ponds import THINGS, TRANSFORM, iou, placed
from rasterio import features, warp
from rasterio.transform import Affine, from_origin
from scipy import ndimage

from maptriage.engine import Feedback, MapTriageError, Review, object_at, outlines_at
from maptriage.engine.outlining.frames import Frame
from maptriage.engine.outlining.outliner import Outliner
from maptriage.engine.outlining.prompts import Prompt
from maptriage.engine.outlining.tracing import trace

ROOF, BARN, SHED, POND = (TRANSFORM * place for place in ((95, 84), (95, 254), (150, 260), (520, 300)))
CORNER = np.s_[..., :160, :200]


class Warnings(Feedback):
    def __init__(self):
        self.codes = []

    def warning(self, code, params, message):
        self.codes.append(code)


@pytest.fixture(scope="module")
def scene():
    return ponds.scene()


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return ponds.plain_queue(tmp_path_factory.mktemp("ponds"))


@pytest.fixture(scope="module")
def corner(tmp_path_factory, scene):
    """A queue of the part with the roof, which names no photo."""
    folder = tmp_path_factory.mktemp("corner")
    return ponds.build(folder, [samples.write(folder / "map.tif", scene[1][CORNER])], [])


@pytest.mark.parametrize(
    ("name", "point", "vertices"), [("roof", ROOF, 16), ("barn", BARN, 16), ("shed", SHED, 16), ("pond", POND, 120)]
)
def test_the_first_outline_is_the_whole_thing_in_the_photo(path, name, point, vertices):
    outlines = outlines_at(path, *point)
    assert 1 <= len(outlines) <= 4
    assert all(shape.is_valid and shape.contains(shapely.Point(point)) for shape in shapely.from_wkb(outlines))
    assert iou(outlines[0], placed(THINGS[name])) > 0.9
    assert shapely.get_num_coordinates(shapely.from_wkb(outlines[0])) <= vertices


def test_a_thing_is_followed_onto_the_next_sheet(tmp_path, scene):
    maps, photos = [], []
    for left, right in ((0, 90), (90, 520), (520, 900)):
        place = {"transform": TRANSFORM * Affine.translation(left, 0)}
        photos.append(samples.write(tmp_path / f"photo{left}.tif", scene[0][:, :, left:right], **place))
        maps.append(samples.write(tmp_path / f"map{left}.tif", scene[1][:, left:right], **place))
    path = ponds.build(tmp_path, maps, photos)
    assert iou(outlines_at(path, *ROOF)[0], placed(THINGS["roof"])) > 0.9
    assert iou(outlines_at(path, *POND)[0], placed(THINGS["pond"])) > 0.95


def test_a_click_that_must_not_wait_says_that_a_huge_thing_is_unfinished(tmp_path):
    lake, shape = shapely.box(100, 30, 4000, 1150), (1200, 4200)
    grey = np.where(features.rasterize([lake], shape), np.uint8(40), np.uint8(170))
    files = [
        samples.write(tmp_path / name, x) for name, x in (("map.tif", np.full_like(grey, 10)), ("photo.tif", grey))
    ]
    outliner, prompt = Outliner(ponds.build(tmp_path, files[:1], files[1:])), Prompt(*TRANSFORM * (2000, 600))
    assert not outliner.outlines(prompt, wait=False).final
    answer = outliner.outlines(prompt)
    assert (answer.final, answer.large_object) == (True, True)
    assert iou(answer.outlines[0].wkb, placed(lake)) > 0.95


def sixteen_bit_with_blue_first(path, photo):
    return samples.write(path, photo[[2, 1, 0, 1]].astype(np.uint16) * 9, ("blue", "green", "red", "nir"))


def reflectance(path, photo):
    return samples.write(path, photo.astype(np.float32) / 900)


def grey(path, photo):
    return samples.write(path, photo[1])


def finer(path, photo):
    return samples.write(path, photo.repeat(3, 1).repeat(3, 2), transform=TRANSFORM * Affine.scale(1 / 3))


def in_degrees(path, photo):
    source = {"src_transform": TRANSFORM, "src_crs": samples.PLACE["crs"]}
    warped, transform = warp.reproject(photo, **source, dst_crs="EPSG:4326", dst_nodata=0)
    return samples.write(path, warped, crs="EPSG:4326", transform=transform, nodata=0)


def unplaced(path, photo):
    return samples.write(path, photo.repeat(2, 1).repeat(2, 2), crs=None, transform=None)


@pytest.mark.parametrize("write", [sixteen_bit_with_blue_first, reflectance, grey, finer, in_degrees, unplaced])
def test_any_kind_of_photo_gives_the_roof(tmp_path, corner, scene, write):
    photo = write(tmp_path / "photo.tif", scene[0][CORNER])
    assert iou(outlines_at(corner, *ROOF, photos=photo)[0], placed(THINGS["roof"])) > 0.88


@pytest.mark.parametrize(
    "place",
    [
        {"crs": "EPSG:4326", "transform": from_origin(127, 37, 4e-6, 3e-6)},
        {"transform": from_origin(650000, 6860000, 0.05, 0.05)},
        {"transform": TRANSFORM * Affine.rotation(30)},
    ],
)
def test_any_grid_gives_the_roof(tmp_path, scene, place):
    files = [samples.write(tmp_path / f"{number}.tif", x[CORNER], **place) for number, x in enumerate(scene)]
    outlines = outlines_at(ponds.build(tmp_path, files[1:], files[:1]), *place["transform"] * (95, 84))
    assert iou(outlines[0], placed(THINGS["roof"], place["transform"])) > 0.85


def test_sheets_without_georeferencing_are_told_apart_by_a_unit(tmp_path, scene):
    def write(name, values):
        return samples.write(tmp_path / name, values, crs=None, transform=None)

    parts = {"a": np.s_[..., 200:360, :200], "b": CORNER}
    maps, photos = ([write(f"{x}{kind}.tif", scene[kind][part]) for x, part in parts.items()] for kind in (1, 0))
    path = ponds.build(tmp_path, maps, photos)
    with pytest.raises(MapTriageError, match="Name the unit"):
        outlines_at(path, 95, -84)
    unit = next(unit.unit_id for unit in Review(path, "ana").units() if unit.sheet == 1)
    assert iou(outlines_at(path, 95, -84, unit_id=unit)[0], placed(THINGS["roof"], Affine.scale(1, -1))) > 0.9


def test_no_outline_covers_nodata_and_a_click_there_gives_the_maps_object(tmp_path, corner, scene):
    pixels = scene[0][CORNER] * (np.arange(200) >= 70)
    photo, blank = samples.write(tmp_path / "photo.tif", pixels, nodata=0), placed(shapely.box(0, 0, 69, 160))
    assert not shapely.intersects(shapely.from_wkb(outlines_at(corner, *ROOF, photos=photo)), blank).any()
    (only,) = outlines_at(corner, *TRANSFORM * (65, 75), photos=photo)
    assert shapely.from_wkb(only).equals(shapely.from_wkb(object_at(corner, *TRANSFORM * (65, 75))))


@pytest.mark.parametrize(("photos", "code"), [(None, "outlines_need_photo"), ("gone.tif", "missing_file")])
def test_without_a_photo_the_maps_object_is_given_with_a_warning(corner, photos, code):
    (only,) = outlines_at(corner, *ROOF, photos=photos, feedback=(feedback := Warnings()))
    assert shapely.from_wkb(only).equals(shapely.from_wkb(object_at(corner, *ROOF)))
    assert feedback.codes == [code]


def test_more_points_and_a_box_steer_the_outlines(path):
    both = outlines_at(path, *BARN, include=[SHED])
    assert iou(both[0], placed(THINGS["barn"] | THINGS["shed"])) > 0.85
    assert not shapely.intersects_xy(shapely.from_wkb(outlines_at(path, *BARN, exclude=[SHED])), *SHED).any()
    box = placed(shapely.box(40, 220, 110, 300))
    boxed = outlines_at(path, *BARN, box=box.bounds)
    assert box.buffer(1e-6).covers(shapely.from_wkb(boxed)).all()
    assert iou(boxed[0], placed(THINGS["barn"]) & box) > 0.9
    assert iou(outlines_at(path, *POND, box=placed(THINGS["pond"]).buffer(9).bounds)[0], placed(THINGS["pond"])) > 0.9


def test_the_thing_is_on_offer_whole_where_the_map_has_other_classes_inside_it(tmp_path, scene):
    rows, cols = np.ogrid[:160, :200]
    codes = np.where((np.hypot(rows - 72, cols - 68) < 9), np.uint8(ponds.WATER), np.uint8(ponds.LAND))
    files = samples.write(tmp_path / "map.tif", codes), samples.write(tmp_path / "photo.tif", scene[0][CORNER])
    found = Outliner(ponds.build(tmp_path, files[:1], files[1:])).outlines(Prompt(*ROOF)).outlines
    roofs = [x.wkb for x in found if iou(x.wkb, placed(THINGS["roof"])) > 0.85]
    assert shapely.contains_xy(shapely.from_wkb(roofs), *TRANSFORM * (68, 72)).any()


@pytest.mark.parametrize(
    ("point", "options", "code"),
    [
        ((0, 0), {}, "nothing_there"),
        ((float("nan"), ROOF[1]), {}, "nothing_there"),
        (("east", 0), {}, "bad_points"),
        (ROOF, {"include": [(1, 2, 3)]}, "bad_points"),
        (ROOF, {"exclude": [ROOF] * 65}, "too_many_points"),
        (ROOF, {"include": [(0, 0)]}, "prompt_too_large"),
        (ROOF, {"box": (0, 0, 1, 1)}, "bad_box"),
        (ROOF, {"box": 5}, "bad_box"),
        (ROOF, {"photos": ["a.tif", "b.tif"]}, "photo_count"),
    ],
)
def test_bad_input_gets_a_message(path, point, options, code):
    with pytest.raises(MapTriageError) as raised:
        outlines_at(path, *point, **options)
    assert raised.value.code == code


def test_the_maps_object_follows_the_journals_also_when_one_is_deleted(tmp_path, path):
    copy = shutil.copytree(path.parent, tmp_path / "copy") / path.name
    outliner, prompt = Outliner(copy), Prompt(*ROOF)
    first = outliner.outlines(prompt)
    assert (first.mapped, first.large_object) == (ponds.LAND, True)
    assert iou(outliner.map_object(prompt).wkb, shapely.from_wkb(object_at(copy, *ROOF))) == pytest.approx(1)
    Review(copy, "ana").draw(first.outlines[0].wkb, "Building")
    second = outliner.outlines(prompt)
    assert (second.mapped, second.outlines[-1].source) == (ponds.BUILDING, "map")
    assert iou(second.outlines[-1].wkb, shapely.from_wkb(object_at(copy, *ROOF))) == pytest.approx(1)
    for journal in copy.parent.glob("*ana*"):
        journal.unlink()
    assert outliner.outlines(prompt) == first


def test_a_second_call_reads_no_photo_and_hashes_no_sheet(path, monkeypatch):
    before = outlines_at(path, *ROOF)
    opened, real = [], rasterio.open
    monkeypatch.setattr(rasterio, "open", lambda name, *rest: opened.append(name.name) or real(name, *rest))
    monkeypatch.setattr("maptriage.engine.mosaic.sheet_records.pixel_digest", None)
    assert outlines_at(path, *ROOF) == before
    assert set(opened) == {"map.tif"}


@pytest.mark.parametrize("seed", range(5))
def test_a_traced_mask_is_valid_and_differs_from_it_only_along_its_border(seed):
    mask = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(96, 96)), 6) > 0
    shape = trace(Frame(0, 0, 0, side=96), mask, np.ones_like(mask))
    differs = features.rasterize([shape], mask.shape).astype(bool) != mask
    assert shape.is_valid
    assert differs.mean() < 0.04
    assert not (differs & (ndimage.minimum_filter(mask, 7) == ndimage.maximum_filter(mask, 7))).any()
