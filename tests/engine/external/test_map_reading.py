"""Fill values, palettes, aliases, bands and confidence of third-party rasters, from the queue to the delivery."""

import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest
import rasterio
import rasterio.shutil
from rasterio.windows import Window
from samples import Recorder, read, refused, write

from maptriage.engine import Review, apply, object_at, queue, simulate
from maptriage.engine.datasets.labels import Labels
from maptriage.engine.datasets.tiles import Tile
from maptriage.engine.legend import find_legend
from maptriage.engine.options import DatasetOptions
from maptriage.engine.progress import Progress
from maptriage.engine.store.queue_info import read_info

PALETTE = {0: (0, 0, 0), 1: (255, 0, 0), 2: (0, 255, 0), 3: (0, 0, 255)}
YEARS = [[3, 3, 15, 33], [3, 15, 15, 33], [3, 33, 15, 33], [3, 3, 15, 33], [3, 3, 15, 15]]


def stripes(codes, dtype="u1"):
    """An upright stripe of 64 pixels for each code."""
    return np.tile(np.repeat(np.array(codes, dtype), 4), (16, 1))


def legend_of(folder, text="code,name\n1,Field\n2,Building\n3,Water\n"):
    (folder / "legend.csv").write_text(text)
    return folder / "legend.csv"


def build(path, **options):
    """Build the queue of a map, and return its result, its pixels by code and the warnings."""
    feedback = Recorder()
    result = queue(path, path.with_name("q.gpkg"), audit=0, overwrite=True, feedback=feedback, **options)
    pixels = {stratum.code: stratum.pixels for stratum in read_info(result.queue).strata}
    return result, pixels, [code for code in feedback.warnings if code != "ranked_by_boundary"]


def deliver(result, **options):
    return apply(result.queue, result.queue.parent / "out", polygons=False, overwrite=True, **options).rasters[0]


def paint(path, palette=PALETTE):
    with rasterio.open(path, "r+") as dataset:
        dataset.write_colormap(1, palette)
    return path


def stored(result, key):
    with closing(sqlite3.connect(result.queue)) as connection:
        return json.loads(connection.execute("SELECT value FROM maptriage WHERE key = ?", (key,)).fetchone()[0])


def as_released(result):
    """Remove what release 0.2.0 did not record."""
    with closing(sqlite3.connect(result.queue, isolation_level=None)) as connection:
        connection.execute("DELETE FROM maptriage WHERE key = 'readings'")


@pytest.mark.parametrize(
    ("fill", "dtype", "word", "tag"),
    [(0, "u1", "0", None), (-9999, "i2", "-9999", -1), (np.finfo("f4").min, "f4", "-3.40282e+38", np.nan)],
)
def test_a_fill_value_is_left_out_and_delivered_as_it_was(tmp_path, fill, dtype, word, tag):
    path, legend = write(tmp_path / "map.tif", stripes([fill, 1, 2], dtype), nodata=tag), legend_of(tmp_path)
    with refused("unknown_code"):
        build(path, legend=legend)
    assert build(path, nodata=word)[1] == {1: 64, 2: 64}
    result, pixels, warnings = build(path, legend=legend, nodata=word)
    assert (pixels, warnings, stored(result, "format_version")) == ({1: 64, 2: 64}, [], 2)
    Review(result.queue, "ana").relabel(1, "Water")
    with rasterio.open(deliver(result)) as dataset:
        np.testing.assert_array_equal(dataset.read(1), stripes([fill, 3, 3], dtype), strict=True)
        np.testing.assert_equal(dataset.nodata, tag)


def test_values_that_are_dropped_or_become_a_class_are_reported(tmp_path):
    legend, path = legend_of(tmp_path), write(tmp_path / "map.tif", stripes([255, 1, 2]))
    assert build(path, legend=legend)[1:] == ({1: 64, 2: 64}, ["fill_assumed"])
    assert build(path, legend=legend, nodata=255)[2] == []
    write(path, stripes([3, 1, 2]), nodata=3)
    assert build(path, legend=legend)[1:] == ({1: 64, 2: 64, 3: 64}, ["nodata_is_class"])
    assert build(path, legend=legend, nodata=3)[1:] == ({1: 64, 2: 64}, [])
    with refused("bad_nodata", "blak"):
        build(path, nodata="blak")


def test_a_colour_is_fill_in_a_picture_and_in_a_palette(tmp_path):
    legend = legend_of(tmp_path, "code,name,color\n1,Field,#ff0000\n2,Building,#00ff00\n")
    picture = np.array(list(PALETTE.values()), "u1")[stripes([0, 1, 2, 3])].transpose(2, 0, 1)
    for path in (write(tmp_path / "a.tif", picture), paint(write(tmp_path / "b.tif", stripes([0, 1, 2, 3])))):
        assert build(path, legend=legend, nodata="black,#0000FF")[1:] == ({1: 64, 2: 64}, [])


def test_labels_have_fill_values_too(tmp_path):
    path, feedback = write(tmp_path / "label.tif", stripes([0, 1, 255])), Recorder()
    for legend in (find_legend(legend_of(tmp_path)), None):
        with Labels(legend, DatasetOptions(nodata="0"), Progress.of(feedback)).open(Tile(path, path)) as tile:
            np.testing.assert_array_equal(tile.labels(Window(0, 0, 12, 16)), stripes([255, 0, 255]))
    assert feedback.warnings == ["fill_assumed"] * 2


def test_codes_win_over_a_palette_which_is_read_only_without_them(tmp_path):
    path = paint(write(tmp_path / "map.tif", stripes([1, 2, 2])))
    result, *found = build(path, legend=legend_of(tmp_path, "code,name,color\n1,A,#00ff00\n2,B,#ff0000\n"))
    assert found == [{1: 64, 2: 128}, ["palette_ignored"]]
    np.testing.assert_array_equal(read(deliver(result), 1), stripes([1, 2, 2]))
    result, *found = build(path, legend=legend_of(tmp_path, "code,name,color\n10,A,#00ff00\n20,B,#ff0000\n"))
    assert (found, stored(result, "format_version")) == ([{10: 128, 20: 64}, ["read_by_palette"]], 1)
    paint(path, {1: PALETTE[2], 2: PALETTE[1]})
    with refused("raster_redefined", "palette"):
        deliver(result)


def test_aliases_recode_a_map_and_a_large_code_widens_it(tmp_path):
    path = paint(write(tmp_path / "map.tif", stripes([1, 2, 3])))
    legend = legend_of(tmp_path, "code,name,color,aliases\n10,Land,#0000ff,1 2\n300,Water,#ff0000,3\n")
    result, pixels, warnings = build(path, legend=legend)
    assert (pixels, warnings[-1]) == ({10: 128, 300: 64}, "aliases_recoded")
    np.testing.assert_array_equal(
        read(deliver(result, feedback=(feedback := Recorder())), 1), stripes([10, 10, 300], "u2")
    )
    assert feedback.warnings == ["type_widened"]


@pytest.mark.parametrize("count", [2, 3, 4, 5])
def test_a_stack_of_years_needs_its_band(tmp_path, count):
    path = write(tmp_path / "map.tif", np.stack([stripes(year) for year in YEARS[:count]]))
    with refused("which_band", "--class-band"):
        build(path)
    result, pixels, _ = build(path, class_band=2)
    assert pixels == {3: 64, 15: 128, 33: 64}
    np.testing.assert_array_equal(read(deliver(result), 1), stripes(YEARS[1]))


@pytest.mark.parametrize(("scale", "dtype"), [(1, "f4"), (100, "i2"), (255, "u1")])
def test_risk_is_one_minus_the_confidence(tmp_path, scale, dtype):
    path, sure = write(tmp_path / "map.tif", stripes([1, 2, 3])), (stripes([0.6, 0.8, 1], "f8") * scale).astype(dtype)
    options = {"legend": legend_of(tmp_path)}
    result, _, warnings = build(path, confidence=write(tmp_path / "sure.tif", sure), **options)
    assert (result.expected_errors, warnings) == (pytest.approx(38.4, 1e-3), ["confidence_scale"] * (scale > 1))
    with refused("looks_like_confidence"):
        build(path, probability_raster=tmp_path / "sure.tif", **options)
    both = write(tmp_path / "both.tif", np.stack([stripes([1, 2, 3], dtype), sure]), ["classification", "confidence"])
    result, pixels, warnings = build(both, **options)
    assert (result.expected_errors, pixels) == (pytest.approx(38.4, 1e-3), {1: 64, 2: 64, 3: 64})
    assert warnings[:2] == ["class_band_assumed", "confidence_assumed"]


@pytest.mark.parametrize("names", [["water", "trees", "grass", "crops", "label"], None])
def test_probabilities_with_a_label_band_are_one_product(tmp_path, names):
    shares = np.where(stripes([0, 1, 2, 2, 0]) == np.arange(4)[:, None, None], 0.7, 0.1)
    export = np.concatenate([shares, [stripes([0, 1, 2, 3, 0])]]).astype("f4")
    export[..., 16:] = 0
    result, pixels, warnings = build(write(tmp_path / "export.tif", export, names))
    assert (pixels, len(read_info(result.queue).legend), warnings) == (dict.fromkeys(range(4), 64), 4, [])
    assert result.expected_errors == pytest.approx(64 * 1.8, 1e-3)


def test_classes_and_probabilities_are_not_confused(tmp_path):
    path, legend = write(tmp_path / "map.tif", stripes([1, 2, 3])), legend_of(tmp_path)
    assert len(build(write(tmp_path / "many.tif", stripes(range(1, 91))))[1]) == 90
    with refused("looks_like_classes"):
        build(path, probability_raster=write(tmp_path / "other.tif", stripes([10, 20, 80])))
    with refused("classes_or_probabilities"):
        build(write(tmp_path / "sure.tif", np.random.default_rng(0).integers(60, 100, (16, 12), "u1")))
    uneven = np.stack([stripes(np.roll([0.9, 0.1, 0.2], shift), "f4") for shift in range(3)])
    assert build(path, legend=legend, probability_raster=write(tmp_path / "p.tif", uneven))[2] == ["sums_rescaled"]
    with refused("uneven_sums"):
        build(path, legend=legend, probability_raster=write(tmp_path / "p.tif", uneven * stripes([1, 9, 30], "f4")))


def test_a_band_of_the_map_can_be_its_confidence_but_classes_cannot(tmp_path):
    path = write(tmp_path / "map.tif", [stripes([1, 2]), stripes([80, 100])])
    result, pixels, _ = build(path, class_band=1, confidence=f"{path}|band=2")
    with closing(sqlite3.connect(result.queue)) as connection:
        (errors,) = connection.execute("SELECT sum(expected_errors) FROM queue").fetchone()
    assert (pixels, errors) == ({1: 64, 2: 64}, pytest.approx(0.2 * 64, rel=0.01))
    with refused("not_confidence"):
        build(path, class_band=1, confidence=write(tmp_path / "other.tif", stripes([3, 1])))


def test_three_bands_that_are_read_as_colours_are_reported(tmp_path):
    assert (
        "picture_assumed" in build(write(tmp_path / "map.tif", [stripes(x) for x in ([3, 15], [15, 33], [33, 3])]))[2]
    )


def test_a_reference_has_fill_values_too(tmp_path):
    result, _, _ = build(write(tmp_path / "map.tif", stripes([1, 2, 2])), legend=legend_of(tmp_path))
    reference = write(tmp_path / "reference.tif", stripes([-9999, 1, 2], "i2"))
    assert simulate(result.queue, reference, tmp_path / "simulated", nodata=["-9999"]).wrong_pixels == 64


def test_an_embedded_attribute_table_names_the_classes(tmp_path):
    path = write(tmp_path / "map.tif", stripes([1, 2]))
    rows = "".join(f'<Row index="{n}"><F>{name}</F></Row>' for n, name in enumerate(["", "Forêt", "Eau"]))
    column = '<FieldDefn index="0"><Name>Class_Names</Name><Type>2</Type><Usage>2</Usage></FieldDefn>'
    band = (
        f'<PAMRasterBand band="1"><GDALRasterAttributeTable>{column}{rows}</GDALRasterAttributeTable></PAMRasterBand>'
    )
    (tmp_path / "map.tif.aux.xml").write_text(f"<PAMDataset>{band}</PAMDataset>", "utf-8")
    rasterio.shutil.copy(path, tmp_path / "erdas.img", driver="HFA")
    (tmp_path / "erdas.img.aux.xml").unlink(missing_ok=True)
    result, _, warnings = build(tmp_path / "erdas.img")
    assert (read_info(result.queue).legend.names, warnings) == (["Forêt", "Eau"], [])


def test_a_released_queue_that_ignored_a_prj_file_is_delivered(tmp_path):
    result, _, _ = build(write(tmp_path / "map.tif", stripes([1, 2]), crs=None))
    as_released(result)
    (tmp_path / "map.prj").write_text(rasterio.CRS.from_epsg(5186).to_wkt())
    assert (read(deliver(result), 1) == stripes([1, 2])).all()


def test_a_mask_is_delivered(tmp_path):
    with rasterio.open(path := write(tmp_path / "map.tif", stripes([1, 2, 1])), "r+") as dataset:
        dataset.write_mask(stripes([1, 1, 0]) > 0)
    with rasterio.open(deliver(build(path, legend=legend_of(tmp_path))[0])) as dataset:
        np.testing.assert_array_equal(
            [dataset.read(1), dataset.read_masks(1)], [stripes([1, 2, 1]), stripes([255, 255, 0])]
        )


@pytest.mark.parametrize("released", [False, True])
@pytest.mark.parametrize("change", ["crs", "nodata", "mask"])
def test_a_source_that_means_something_else_is_refused(tmp_path, change, released):
    path = write(tmp_path / "map.tif", stripes([1, 2, 3]))
    result = build(path, legend=legend_of(tmp_path))[0]
    if released:
        as_released(result)
    with rasterio.open(path, "r+") as dataset:
        place = dataset.xy(1, 1)
        assert object_at(result.queue, *place)
        if change == "mask":
            dataset.write_mask(stripes([1, 1, 0]) > 0)
        else:
            setattr(dataset, change, {"crs": "EPSG:32631", "nodata": 3}[change])
    with refused("foreign_raster" if change == "nodata" or (released and change == "mask") else "raster_redefined"):
        object_at(result.queue, *place)
