import csv
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import samples
from hypothesis import given
from hypothesis import strategies as st
from rasterio.transform import from_origin
from samples import Recorder, refused, write

from maptriage.engine import split
from maptriage.engine.datasets.aihub import sheet_centre
from maptriage.engine.datasets.summary import partition_rows
from maptriage.engine.datasets.tiles import Tile
from maptriage.engine.jobs.split import assign
from maptriage.engine.legend import find_legend
from maptriage.engine.options import SplitOptions

NOWHERE = {"crs": None, "transform": None}


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def add(folder, name, seed, label_name=None, **place):
    pixels, labels = samples.scene(64, 64, seed)
    write(folder / "image" / f"{name}.tif", pixels, **place)
    write(folder / "label" / f"{label_name or name}.tif", labels, **place)
    return pixels, labels


@pytest.fixture
def tiles(tmp_path):
    """Six tiles in a row, 600 m apart."""
    for number in range(6):
        add(tmp_path / "tiles", f"t{number}", number, transform=from_origin(650000 + 600 * number, 6860500, 1, 1))
    return tmp_path / "tiles"


def sheets_of(regions):
    return [Tile(None, None, "", f"{name}{number}", name) for name, count in regions.items() for number in range(count)]


def test_each_region_gets_the_nearest_whole_shares():
    tiles = sheets_of({"GG": 159, "GS": 13, "JL": 6})
    partitions = assign(tiles, SplitOptions(), Path())
    table = partition_rows([Tile(None, None, partitions[x.sheet], x.sheet, x.region) for x in tiles])
    assert [[row[0], row[1], *row[2::2]] for row in table] == [
        ["GG", 159, 119, 24, 16],
        ["GS", 13, 10, 2, 1],
        ["JL", 6, 4, 1, 1],
        ["Total", 178, 133, 27, 18],
        ["Percentage", 100, 74.7, 15.2, 10.1],
    ]


@given(st.lists(st.integers(1, 30), min_size=1, max_size=5).filter(lambda x: max(x) > 2), st.integers(0, 99))
def test_large_regions_get_every_partition_whatever_the_tile_order(counts, seed):
    regions = dict(zip("ABCDE", counts))
    tiles, options = sheets_of(regions), SplitOptions(seed=seed)
    partitions = assign(tiles, options, Path())
    assert partitions == assign(tiles[::-1] + tiles[:1], options, Path())
    assert set(partitions) == {tile.sheet for tile in tiles}
    for name in (name for name, count in regions.items() if count > 2):
        assert {partitions[x.sheet] for x in tiles if x.region == name} == {"train", "val", "test"}


def test_the_seed_changes_the_split():
    assert len({str(assign(sheets_of({"A": 20}), SplitOptions(seed=seed), Path())) for seed in range(3)}) == 3


def test_ai_hub_names_give_sheet_region_and_place(tmp_path):
    for sheet in range(1, 5):
        for number in (1, 2):
            name = f"LC_GG_AP25_3771305{sheet}_00{number}_2021"
            add(tmp_path, name, sheet * 2 + number, f"{name}_FGT", **NOWHERE)
    result = split(tmp_path, tmp_path / "out/manifest.csv", legend="aihub")
    found = rows(result.manifest)
    assert Counter((row["region"], row["sheet"]) for row in found) == {("GG", f"3771305{x}"): 2 for x in "1234"}
    assert len({(row["sheet"], row["partition"]) for row in found}) == 4
    assert found[0]["label"] == "../label/LC_GG_AP25_37713051_001_2021_FGT.tif"
    # A sheet is 1.5 minutes of longitude wide, which is 2.2 km at that latitude.
    assert float(found[2]["x"]) - float(found[0]["x"]) == pytest.approx(2220, abs=15)
    assert sheet_centre("LC_GG_AP25_37713052_006_2021") == pytest.approx((127.0375, 37.1125))
    assert "Training sheets: 2" in result.map.read_text(encoding="utf-8")
    assert rows(result.table)[0]["Training tiles"] == "4"


def test_the_papers_legend_takes_71_and_75_for_forest():
    legend = find_legend("aihub")
    assert len(legend) == 11
    assert legend.code_of(71) == legend.code_of(75) == legend.code_of("forest") == 70


def test_sheets_come_from_a_grid_or_a_pattern(tiles, tmp_path):
    by_grid = rows(split(tiles, tmp_path / "grid.csv", sheet_grid=1000).manifest)
    assert [row["sheet"] for row in by_grid] == [f"E{x}_N6860" for x in (650, 650, 651, 651, 652, 653)]
    by_name = rows(split(tiles, tmp_path / "name.csv", sheet_pattern=r"(?P<region>\D)(?P<sheet>\d)").manifest)
    assert [(row["region"], row["sheet"]) for row in by_name] == [("t", str(x)) for x in range(6)]
    with refused("pattern_unmatched", "t5.tif"):
        split(tiles, tmp_path / "bad.csv", sheet_pattern="t([0-4])")
    with refused("too_few_sheets"):
        split(tiles, tmp_path / "bad.csv", sheet_grid=1e6)


def test_faults_name_their_file_and_leave_nothing(tiles, legend, tmp_path):
    out = tmp_path / "out/manifest.csv"
    write(tiles / "label/t0.tif", np.full((64, 64), 3, np.uint8), transform=from_origin(650000, 6860500, 1, 1))
    with refused("unknown_code", "t0.tif"):
        split(tiles, out, legend=legend)
    (tiles / "image/t2.tif").unlink()
    with refused("unpaired", "t2.tif"):
        split(tiles, out)
    assert not out.parent.exists()


def test_replacing_a_manifest_needs_overwrite(tiles, tmp_path):
    first = split(tiles, tmp_path / "manifest.csv")
    assert split(tiles, first.manifest).skipped
    with refused("output_exists"):
        split(tiles, first.manifest, test_share=0.4)
    assert split(tiles, first.manifest, test_share=0.4, overwrite=True).sheets["test"] == 2


def test_screening_logs_what_it_drops_and_why(tmp_path):
    for number in range(3):
        pixels, labels = add(tmp_path, f"good{number}", number, **NOWHERE)
    add(tmp_path, "near", 2, **NOWHERE)
    write(tmp_path / "image/near.tif", pixels // 2 + 30, **NOWHERE)
    pixels = add(tmp_path, "border", 4, **NOWHERE)[0]
    write(tmp_path / "image/border.tif", pixels * (np.arange(64) >= 16), **NOWHERE)
    pixels = add(tmp_path, "shadow", 5, **NOWHERE)[0]
    pixels[:, 10:40, 10:40] = 0
    write(tmp_path / "image/shadow.tif", pixels, **NOWHERE)
    for number, (name, folder, values) in enumerate(
        [
            ("flat", "image", np.full((3, 64, 64), 90)),
            ("blank", "label", np.full((64, 64), 255)),
            ("cut", "label", labels[:60]),
        ]
    ):
        add(tmp_path, name, 6 + number, **NOWHERE)
        write(tmp_path / folder / f"{name}.tif", values.astype(np.uint8), **NOWHERE)
    shutil.copy(tmp_path / "image/good0.tif", tmp_path / "image/alone.tif")
    feedback = Recorder()
    result = split(tmp_path, tmp_path / "manifest.csv", screen=True, feedback=feedback)
    log = {Path(row["file"]).stem: row for row in rows(result.log)}
    assert {name: row["reason"] for name, row in log.items()} == {
        "alone": "missing labels",
        "blank": "missing labels",
        "border": "black border",
        "cut": "mismatched grids",
        "flat": "near-uniform",
        "near": "near-duplicate",
    }
    assert (log["border"]["detail"], log["near"]["detail"][-5:]) == ("25.0% of the tile", "good2")
    assert [row["sheet"] for row in rows(result.manifest)] == ["good0", "good1", "good2", "shadow"]
    assert (result.map, feedback.warnings) == (None, ["fill_assumed", "no_map"])


def test_real_tiles_split_by_their_zones(data, tmp_path):
    result = split(data / "flair", tmp_path / "flair.csv", sheet_pattern=r"^(?P<sheet>.*)_\d+\.", screen=True)
    assert (sum(result.tiles.values()), sum(result.sheets.values()), result.dropped) == (17, 15, {})


def test_a_manifests_doubtful_columns_are_pointed_out(tiles):
    def attempt(cells, **options):
        lines = [f"image/t{n}.tif,label/t{n}.tif,{cells(n)}" for n in range(6)]
        (tiles / "in.csv").write_text("\n".join(["image,label,sheet,region,x,y", *lines]))
        feedback = Recorder()
        return split(
            tiles / "in.csv", tiles / "out.csv", feedback=feedback, overwrite=True, **options
        ), feedback.warnings

    assert attempt(lambda n: f"{n % 3},{'AB'[n // 3]},{n},0")[1] == ["sheets_across_regions", "places_are_indices"]
    with refused("some_places", "t0.tif"):
        attempt(lambda n: f"{n},A,650000,6860000" if n else "0,A,,")
    (tiles / "image/t1.tif").unlink()
    assert attempt(lambda n: f"{n},A,,", screen=True)[0].dropped == {"missing photo": 1}
    with refused("screened_out", "5 for near-uniform"):
        attempt(lambda n: f"{n},A,,", screen=True, min_contrast=0.9)
