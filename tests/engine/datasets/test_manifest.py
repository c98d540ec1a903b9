import pytest
from samples import refused

from maptriage.engine.datasets.index import DatasetIndex
from maptriage.engine.options import DatasetOptions
from maptriage.engine.progress import Progress

CLEAN = """image,label,sheet,region,partition,x,y
image/a.tif,label/a.tif,S1,North,train,650000.5,6860000
image/b.tif,label/b.tif,S1,North,train,651000,6860000.25
image/c.tif,label/c.tif,S2,South,val,-1200,6850000
"""


def tiles(folder, text):
    (folder / "manifest.csv").write_text(text, encoding="utf-8", newline="")
    return DatasetIndex.read(folder / "manifest.csv", DatasetOptions(), Progress.of(None)).tiles


def test_paths_are_relative_to_the_manifest(tmp_path):
    last = tiles(tmp_path, CLEAN)[-1]
    assert (last.image, last.label) == (tmp_path / "image/c.tif", tmp_path / "label/c.tif")
    assert (last.sheet, last.region, last.partition, last.x, last.y) == ("S2", "South", "val", -1200, 6850000)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";").replace(".5;", ",5;").replace(".25", ",25"),
        "\ufeffTiles of 2026\r\n\r\n" + CLEAN.replace("\n", "\r\n,,,,,,\r\n"),
        CLEAN.replace("/", "\\").replace("val", "Validation").replace("b.tif,S1,North", "b.tif, s1 ,NORTH"),
        CLEAN.replace("image,label,sheet,region,partition,x,y", "Photo,Mask,Sheet,Region,Split,Easting,Northing"),
        CLEAN.replace("650000.5,6860000", '"650,000.5","6,860,000"'),
    ],
)
def test_a_manifest_as_people_save_it(text, tmp_path):
    assert tiles(tmp_path, text) == tiles(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "code", "mentioning"),
    [
        ("S2", "S1", "sheet_in_two_partitions", "c.tif"),
        ("val", "holdout", "unknown_partition", "line 4"),
        ("S2", "", "table_blank", "line 4"),
        ("image/b", "image/a", "tile_twice", "a.tif"),
        ("651000", "east", "table_coordinate", "line 3"),
    ],
)
def test_a_faulty_manifest_is_refused(old, new, code, mentioning, tmp_path):
    with refused(code, mentioning):
        tiles(tmp_path, CLEAN.replace(old, new))
