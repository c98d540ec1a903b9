import itertools
import json
import shutil
from dataclasses import replace

import pyogrio
import pytest
from pyproj import CRS
from samples import LEGEND, refused

from maptriage.engine.legend import LandClass, Legend, read_legend
from maptriage.engine.teaching.class_colors import color_distance
from maptriage.engine.teaching.sample_document import STARTER, SampleDocument
from maptriage.engine.teaching.sample_set import SampleSet

TWO = SampleSet().add_class("Water").add_class('논, "wet" <b>')
TAUGHT = TWO.add_sample(0, ((1.0, 2.0),)).add_sample(1, ((3.0, 4.0), (5.0, 6.5)))


def saved(folder, current=TAUGHT, crs="urn:ogc:def:crs:EPSG::2154"):
    document = SampleDocument(folder / "job" / "samples.geojson", [folder / "photo.tif"], crs, {"bands": [3, 2, 1]})
    document.change(current)
    assert document.save() is None
    return document


@pytest.mark.parametrize("crs", ["urn:ogc:def:crs:EPSG::2154", CRS("+proj=tmerc +lon_0=127.3 +ellps=GRS80").to_wkt()])
def test_any_gis_reads_the_samples_and_their_legend(tmp_path, crs):
    document = saved(tmp_path, crs=crs)
    table = pyogrio.read_dataframe(document.path)
    assert list(table["class"]) == TWO.legend.names
    assert [shape.wkt for shape in table.geometry] == ["POINT (1 2)", "LINESTRING (3 4, 5 6.5)"]
    assert table.crs.equals(crs)
    assert read_legend(document.legend_path) == TWO.legend


@pytest.mark.parametrize(
    "current", [SampleSet((LandClass(1, "One", "#112233", aliases=(0,)),)), TAUGHT, replace(TAUGHT, base=STARTER)]
)
def test_a_moved_folder_reopens_as_it_was(tmp_path, current):
    saved(tmp_path / "old", current)
    moved = shutil.move(tmp_path / "old", tmp_path / "new")
    reopened = SampleDocument.open(moved / "job" / "samples.geojson")
    assert (reopened.current, reopened.photos, reopened.options) == (
        current,
        [moved / "photo.tif"],
        {"bands": [3, 2, 1]},
    )
    assert reopened.save() is None


def test_undo_and_redo_bring_back_a_removed_class_with_its_samples(tmp_path):
    document = saved(tmp_path)
    document.change(TAUGHT.remove_class(0))
    assert document.current.counts() == [1]
    document.undo()
    assert (document.current, document.unsaved) == (TAUGHT, False)
    document.redo()
    document.undo()
    document.change(TAUGHT.remove_samples(1))
    assert not document.can_redo


def test_a_file_that_someone_else_changed_is_kept(tmp_path):
    ours = saved(tmp_path)
    theirs = SampleDocument.open(ours.path)
    theirs.change(TAUGHT.add_sample(0, ((9.0, 9.0),)))
    theirs.save()
    ours.change(TAUGHT.remove_samples(0))
    notice = ours.save()
    assert SampleDocument.open(ours.path.with_name("samples_other_1.geojson")).current == theirs.current
    assert (notice.code, SampleDocument.open(ours.path).current) == ("samples_changed_elsewhere", ours.current)


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:-20],
        lambda text: json.dumps({"type": "FeatureCollection", "features": []}),
        lambda text: text.replace('"format_version": 1', '"format_version": 2'),
        lambda text: text.replace("[1.0, 2.0]", "[NaN, 2.0]"),
        lambda text: text.replace("LineString", "Polygon"),
    ],
)
def test_a_damaged_or_foreign_file_is_refused(tmp_path, damage):
    path = saved(tmp_path).path
    path.write_text(damage(path.read_text("utf-8")), "utf-8")
    with refused("not_dock_samples"):
        SampleDocument.open(path)


def test_names_and_codes_stay_unique_and_a_renamed_class_keeps_its_samples():
    with refused("class_name_taken", "Water"):
        TWO.add_class(" water\t")
    with refused("class_name_empty"):
        TWO.add_class("\n")
    with refused("class_code_taken", "Water"):
        TWO.edit_class(1, "Rice", 1, "#ffffff")
    edited = TAUGHT.edit_class(0, "WATER", 700, "#0000ff")
    assert (edited.legend.codes, edited.counts()) == ([700, 2], [1, 1])


def test_taking_a_legend_loses_no_class_and_no_sample(tmp_path):
    own = SampleSet().add_class("forest").add_class("Marsh").edit_class(1, "Marsh", 71, "#00ffff")
    merged = (
        own.add_sample(0, ((0.0, 0.0),)).add_sample(1, ((1.0, 1.0),)).take_classes(Legend.from_json(LEGEND, tmp_path))
    )
    assert merged.legend.names == ["Land", "Road", "Forest", "Marsh"]
    assert (merged.legend.codes, merged.counts()) == ([10, 20, 70, 2], [0, 0, 1, 1])


def test_a_map_needs_samples_of_two_classes_or_a_base():
    with refused("teach_two_classes"):
        TAUGHT.remove_samples(0).require_mappable()
    TAUGHT.require_mappable()
    replace(TAUGHT.remove_samples(0), base=STARTER).require_mappable()


def test_default_colours_differ_from_each_other_and_from_a_dark_photo():
    current = SampleSet()
    for name in ("Water", "River", "Lake", "Forest", "Grass", *map(str, range(15))):
        current = current.add_class(name)
    colors = [item.color for item in current.classes]
    assert colors[0] == "#2979ff"
    assert min(itertools.starmap(color_distance, itertools.combinations(colors, 2))) > 110
    assert min(color_distance(color, "#202820") for color in colors) > 280
