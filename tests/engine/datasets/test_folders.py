"""Photos and labels pair in the usual layouts, and any other layout points to manifests."""

import pytest
from samples import Recorder, refused

from maptriage.engine.datasets.index import DatasetIndex, require_pairs
from maptriage.engine.options import DatasetOptions
from maptriage.engine.progress import Progress


def make(folder, *patterns, keys=("1", "10", "110", "2")):
    for path in (folder / pattern.format(key) for pattern in patterns for key in keys):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()


def tiles_of(path, feedback=None, **options):
    return DatasetIndex.read(path, DatasetOptions(**options), Progress.of(feedback)).tiles


@pytest.mark.parametrize("keys", [("1", "10", "110", "2"), ("10", "20"), ("7",), ("vienna", "austria")])
@pytest.mark.parametrize(
    ("image", "label"),
    [
        ("images/t{}.tif", "masks/t{}.tif"),
        ("Images/{}.jpg", "Ground Truth/{}.png"),
        ("train/img/IMG_{}.tif", "train/msk/MSK_{}.tif"),
        ("img_dir/val/{}.tif", "ann_dir/val/{}.png"),
        ("image/{}_sat.jpg", "label/{}_mask.png"),
        ("image/t_{}.tif", "gt/t_{}_gt.tif"),
        ("{}_sat.jpg", "{}_mask.png"),
        ("train/{}.jpg", "train/{}_m.png"),
        ("images/IMG_{}.tif", "images/MSK_{}.tif"),
    ],
)
def test_usual_layouts_pair(image, label, keys, tmp_path):
    make(tmp_path, image, label, keys=keys)
    tiles = tiles_of(tmp_path)
    assert {(x.image, x.label) for x in tiles} == {
        (tmp_path / image.format(x), tmp_path / label.format(x)) for x in keys
    }
    assert {tile.partition for tile in tiles} == {next((x for x in ("train", "val") if x in image), "")}


def test_the_standard_folder_wins_and_two_others_are_refused(tmp_path):
    make(tmp_path, "image/{}.tif", "masks/{}.tif", "gt/{}.tif")
    with refused("which_folder", "manifest"):
        tiles_of(tmp_path)
    make(tmp_path, "labels/{}.tif")
    assert {tile.label.parent.name for tile in tiles_of(tmp_path)} == {"labels"}


def test_a_pairing_that_no_word_confirms_is_reported(tmp_path):
    make(tmp_path, "image/2019_{}.tif", "label/2020_{}.tif")
    tiles_of(tmp_path, feedback := Recorder())
    assert feedback.warnings == ["paired_by_affix"]


@pytest.mark.parametrize("keys", [("1", "2"), ("1",)])
def test_a_missing_label_shifts_no_pair(keys, tmp_path):
    make(tmp_path, "image/{}_sat.tif", keys=keys)
    make(tmp_path, "label/{}_mask.tif", keys=("2", "3")[: len(keys)])
    tiles = tiles_of(tmp_path)
    assert all(x.image.name[0] == x.label.name[0] for x in tiles if x.image and x.label)
    with refused("unpaired", "manifest"):
        require_pairs(tiles)


def test_an_unknown_layout_points_to_manifests(tmp_path):
    make(tmp_path, "a/{}.tif", "b/{}.tif")
    with refused("no_tiles", "manifest"):
        tiles_of(tmp_path)


def test_a_manifest_is_read_in_the_given_encoding(tmp_path):
    (tmp_path / "m.csv").write_text("image,label,region\n가.tif,나.tif,경기\n", encoding="cp949")
    (tile,) = tiles_of(tmp_path / "m.csv", encoding="cp949")
    assert (tile.image.name, tile.region) == ("가.tif", "경기")
