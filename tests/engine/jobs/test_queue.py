import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pyogrio
import pytest
import samples
import shapely
from rasterio.transform import from_origin
from samples import listing, refused, write

from maptriage.engine import queue, run, segment
from maptriage.engine.options import STATISTICS
from maptriage.engine.store.queue_info import read_info

CODES = samples.scene(70, 100)[1]
CODES[:32, :32] = 10
CODES[32:64, 32:64] = 255
CODES[:10, 40:50] = 255
RISK, BALD = np.random.default_rng(0).random((2, 70, 100), np.float32) ** 3
TILES = [
    np.s_[row : row + 32, col : col + 32] for row in (0, 32, 64) for col in (0, 32, 64, 96) if (row, col) != (32, 32)
]


def units(path):
    return pyogrio.read_dataframe(path, layer="queue")


@pytest.fixture
def rank(tmp_path, legend):
    classes = write(tmp_path / "map.tif", CODES, nodata=255)
    uncertainty = write(tmp_path / "doubt.tif", [BALD, RISK], ("bald", "risk"))

    def build(**options):
        files = {"uncertainty": uncertainty, "legend": legend}
        table = units(queue(classes, tmp_path / "q.gpkg", tile_size=32, overwrite=True, **{**files, **options}).queue)
        assert table["rank"].tolist() == list(range(1, len(table) + 1))
        assert table["score"].is_monotonic_decreasing
        return table.sort_values("unit_id")

    return build


def test_expected_error_is_risk_per_cost(rank):
    table = rank()
    pixels = np.array([(CODES[tile] != 255).sum() for tile in TILES])
    errors = np.array([RISK[tile][CODES[tile] != 255].sum() for tile in TILES])
    assert table["pixels"].tolist() == pixels.tolist()
    np.testing.assert_allclose(table["expected_errors"], errors, rtol=1e-5)
    np.testing.assert_allclose(table["score"], errors / (pixels + 4096), rtol=1e-5)
    assert table.iloc[0][["class", "class_name", "source"]].tolist() == [10, "Land", "map.tif"]
    assert table.crs.to_epsg() == 2154
    assert table.geometry.iloc[-1].equals(shapely.box(650048, 6859965, 650050, 6859968))


@pytest.mark.parametrize("statistic", STATISTICS)
def test_paper_sums_up_the_foreground(statistic, rank):
    formula = {
        "mean": np.mean,
        "median": np.median,
        "p90": lambda values: np.quantile(values, 0.9),
        "p95": lambda values: np.quantile(values, 0.95),
        "top10": lambda values: np.mean(sorted(values, reverse=True)[: int(np.ceil(len(values) / 10))]),
    }[statistic]
    foregrounds = [BALD[tile][np.isin(CODES[tile], (20, 70))] for tile in TILES]
    table = rank(policy="paper", statistic=statistic)
    np.testing.assert_allclose(table["score"], [formula(v) if len(v) else 0 for v in foregrounds], rtol=1e-5)
    assert table["score"].iloc[0] == 0


def test_boundary_needs_no_uncertainty(rank):
    padded = np.pad(CODES, 1, constant_values=255)
    neighbours = np.array([padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]])
    boundary = ((neighbours != CODES) & (neighbours != 255)).any(axis=0) & (CODES != 255)
    table = rank(policy="boundary", uncertainty=None, unit_cost=0)
    np.testing.assert_allclose(table["score"], [boundary[tile].sum() for tile in TILES] / table["pixels"])
    assert table["expected_errors"].isna().all()


def test_random_follows_its_seed(rank):
    first, other, again = (rank(policy="random", seed=seed)["rank"].tolist() for seed in (1, 2, 1))
    assert first == again != other


def test_files_that_do_not_fit_are_refused(rank, tmp_path):
    def doubt(values, **profile):
        return write(tmp_path / "other.tif", values, ("risk",), **profile)

    for code, options in (
        ("no_uncertainty", lambda: {"uncertainty": None, "policy": "expected-error"}),
        ("measure_missing", lambda: {"policy": "paper", "measure": "std"}),
        ("grid_mismatch", lambda: {"uncertainty": doubt(RISK[1:])}),
        ("grid_mismatch", lambda: {"uncertainty": doubt(RISK, transform=from_origin(0, 0, 2, 2))}),
        ("risk_range", lambda: {"uncertainty": doubt(RISK * 100)}),
        ("measure_gaps", lambda: {"uncertainty": doubt(np.where(RISK > 0.9, np.nan, RISK))}),
    ):
        with refused(code):
            rank(**options())
    write(tmp_path / "map.tif", CODES + (CODES == 20))
    with refused("unknown_code", "21"):
        rank()
    assert not (tmp_path / "q.gpkg").exists()


def test_overlapping_sheets_count_each_place_once(tmp_path, legend):
    full = np.full((40, 40), 20, np.uint8)
    holed = full.copy()
    holed[:10, 30:] = 255
    sheets = [
        write(tmp_path / "a.tif", holed),
        write(tmp_path / "b.tif", full, transform=from_origin(650010, 6860000, 0.5, 0.5)),
    ]
    table = units(queue(sheets, tmp_path / "q.gpkg", legend=legend, policy="random", tile_size=16).queue)
    assert table.groupby("source")["pixels"].sum().to_dict() == {"a.tif": 1500, "b.tif": 900}


def test_the_queue_takes_the_first_crs(tmp_path, legend):
    options = {"legend": legend, "policy": "random"}
    first = write(tmp_path / "a.tif", CODES)
    utm = write(tmp_path / "b.tif", CODES, crs="EPSG:32631", transform=from_origin(452000, 5412000, 1, 1))
    table = units(queue([first, utm], tmp_path / "q.gpkg", **options).queue)
    assert table.crs.to_epsg() == 2154
    bounds = table[table["source"] == "b.tif"].to_crs(32631).total_bounds
    np.testing.assert_allclose(bounds, [452000, 5411930, 452100, 5412000], atol=0.01)
    with refused("mixed_georeferencing"):
        queue([first, write(tmp_path / "c.tif", CODES, crs=None, transform=None)], tmp_path / "r.gpkg", **options)


def test_uncertainty_pairs_by_run_and_files_may_move(photo, small, tmp_path):
    second = write(tmp_path / "in" / "two.tif", samples.scene(seed=1)[0], transform=from_origin(0, 0, 1, 1))
    result = run([photo, second], tmp_path / "out", tile_size=50, **small)
    moved = result.queue.parent.rename(tmp_path / "moved")
    classes = sorted(moved.glob("*_classes.tif"))
    assert queue(classes, moved / "queue.gpkg", tile_size=50).queue_id == result.queue_id
    assert [source.photo for source in read_info(moved / "queue.gpkg").sources] == ["../in/photo.tif", "../in/two.tif"]

    renamed = [(moved / f"{stem}_uncertainty.tif").rename(tmp_path / f"{stem}.tif") for stem in ("two", "photo")]
    shuffled = queue(classes, moved / "again.gpkg", uncertainty=renamed, tile_size=50)
    assert units(shuffled.queue).equals(units(moved / "queue.gpkg"))
    with refused("foreign_uncertainty"):
        queue(classes[0], moved / "wrong.gpkg", uncertainty=renamed[0])
    with refused("not_classes"):
        queue(renamed[0], moved / "wrong.gpkg")


def test_nothing_that_has_decisions_is_replaced(photo, small, tmp_path):
    out = tmp_path / "out"
    first = run(photo, out, **small)
    with refused("output_exists"):
        run(photo, out, policy="boundary", **small)
    (out / "queue.ana.decisions.sqlite").touch()
    before = {name: (out / name).read_bytes() for name in listing(out)}
    with refused("has_decisions"):
        run(photo, out, policy="boundary", overwrite=True, **small)
    with refused("has_decisions"):
        segment(photo, out, overwrite=True, **{**small, "passes": 1})
    assert run(photo, out, overwrite=True, **small).queue_id == first.queue_id
    assert {name: (out / name).read_bytes() for name in listing(out)} == before


def test_a_second_run_completes_a_batch(photo, small, tmp_path):
    late = tmp_path / "late.png"
    write(photo, samples.scene()[0], crs=None, transform=None)
    assert run([photo, late], tmp_path / "out", **small).units == 1
    shutil.copy(photo, late)
    result = run([photo, late], tmp_path / "out", **small)
    assert (result.units, [sheet.skipped for sheet in result.sheets]) == (2, [True, False])
    assert units(result.queue).total_bounds.tolist() == [0, -100, 130, 0]


def test_a_queue_from_a_later_version_says_so(rank, tmp_path):
    rank()
    with closing(sqlite3.connect(tmp_path / "q.gpkg")) as connection, connection:
        connection.execute("UPDATE maptriage SET value = '2' WHERE key = 'format_version'")
    with refused("newer_format"):
        read_info(tmp_path / "q.gpkg")


def test_run_refuses_before_it_segments(photo, small, tmp_path):
    run(photo, tmp_path / "out", **small)
    before = listing(tmp_path / "out")
    other = write(tmp_path / "other.png", samples.scene()[0], crs=None, transform=None)
    with refused("output_exists"):
        run(other, tmp_path / "out", **small)
    with refused("mixed_georeferencing"):
        run([photo, other], tmp_path / "out", overwrite=True, **small)
    assert listing(tmp_path / "out") == before


def test_overwrite_links_a_queue_to_a_moved_photo(photo, small, tmp_path):
    first = run(photo, tmp_path / "out", **small)
    queue(first.sheets[0].classes, first.queue, image=photo.rename(tmp_path / "moved.tif"), overwrite=True)
    assert read_info(first.queue).sources[0].photo == "../moved.tif"


def test_default_settings_are_those_that_the_first_release_stored(rank, tmp_path):
    """They enter the signature, so one more would make every stored queue count as out of date."""
    rank()
    released = "audit audit_scope class_weights max_size measure min_size policy reviewers seed statistic tile_size"
    assert sorted(read_info(tmp_path / "q.gpkg").settings) == [*released.split(), "unit", "unit_cost", "units"]
