import geopandas
import maps
import numpy as np
import pytest
import samples
import shapely
from rasterio.transform import Affine

from maptriage.engine import Review
from maptriage.engine.legend import Legend
from maptriage.engine.options import TeachOptions
from maptriage.engine.progress import Progress
from maptriage.engine.teaching.photos import open_photos
from maptriage.engine.teaching.sample_files import labelled_pixels, legend_of, open_samples

TRANSFORM = samples.PLACE["transform"]


def point(col, row):
    return shapely.Point(TRANSFORM @ (col + 0.5, row + 0.5))


def layer(path, shapes, classes, crs="EPSG:2154", encoding=None, **fields):
    frame = geopandas.GeoDataFrame({"class": classes, **fields}, geometry=list(shapes), crs="EPSG:2154")
    (frame.to_crs(crs) if crs else frame.set_crs(None, allow_override=True)).to_file(path, encoding=encoding)
    return path


def read(photos, *sources, base=None, legend=None, **options):
    """Return the legend, the class code of each labelled (photo, row, column), and the warnings."""
    settings, recorder = TeachOptions(**options), samples.Recorder()
    progress = Progress.of(recorder)
    files = open_samples(list(map(str, sources)), settings, progress)
    legend = legend or legend_of(files, base, progress)
    with open_photos(photos, None, settings.for_photos(), progress) as opened:
        found = labelled_pixels(files, legend, opened.items, progress)
    codes = {tuple(pixel): legend.codes[label] for pixel, label in zip(found.pixels.tolist(), found.labels)}
    return legend, codes, recorder.warnings


@pytest.mark.parametrize("crs", ["EPSG:2154", "EPSG:4326"])
def test_points_lines_and_polygons_label_their_own_pixels_in_any_crs(photo, tmp_path, crs):
    line = shapely.LineString([point(0, 90), point(400, 90)])
    shapes = [point(7, 3), line, maps.box(16, 16, 48, 32), maps.box(97, 9, 100, 12)]
    legend, codes, warnings = read([photo], layer(tmp_path / "s.gpkg", shapes, ["A", "B", "C", "D"], crs))
    of = {name: [key[1:] for key in codes if codes[key] == legend.code_of(name)] for name in legend.names}
    assert of["A"] == [(3, 7)]
    assert {row for row, _ in of["B"]} == {90} and len(of["B"]) == 17
    assert of["C"] == [(row, col) for row in (20, 28) for col in (20, 28, 36, 44)]
    assert (of["D"], warnings) == ([(10, 98)], [])


def test_a_line_without_length_is_a_point(photo, tmp_path):
    path = layer(tmp_path / "s.gpkg", [shapely.LineString([point(7, 3)] * 2)], ["Road"])
    assert list(read([photo], path)[1]) == [(0, 3, 7)]


def test_a_dissolved_map_keeps_its_names_and_its_small_parts(photo, tmp_path):
    cars = shapely.MultiPolygon([maps.box(col, 9, col + 3, 12) for col in (9, 49, 97, 900)])
    path = layer(tmp_path / "s.gpkg", [cars, maps.box(16, 16, 24, 24)], [4, 7], name=["Car", "Road"])
    legend, codes, warnings = read([photo], path)
    assert (legend.names, warnings) == (["Car", "Road"], [])
    assert codes == {(0, 10, 10): 4, (0, 10, 50): 4, (0, 10, 98): 4, (0, 20, 20): 7}


def test_files_with_other_codes_never_mix_up_their_classes(photo, tmp_path):
    shapes, names = [point(col, 1) for col in range(3)], ["Land", "Road", "Land"]
    named = layer(tmp_path / "a.gpkg", shapes, names)
    coded = layer(tmp_path / "b.gpkg", shapes, [1, 2, 1], name=names)
    swapped = layer(tmp_path / "c.gpkg", shapes, [2, 1, 2], name=names)
    legend = read([photo], named, coded)[0]
    assert (legend.codes, legend.names) == ([1, 2], ["Land", "Road"])
    with samples.refused("sample_codes_differ"):
        read([photo], coded, swapped)
    for path in (swapped, coded):
        legend, codes, _ = read([photo], path, base=legend)
        assert [legend.name_of(code) for code in codes.values()] == names


def test_negative_values_are_named(tmp_path):
    photo = samples.write(tmp_path / "decibels.tif", samples.scene()[0] / np.float32(10) - 20)
    assert "negative_values" in read([photo], layer(tmp_path / "s.gpkg", [point(1, 1)], ["Road"]))[2]


def test_bad_samples_are_named_and_the_others_count(photo, tmp_path):
    shapes = [point(5, 5), point(5, 5), point(500, 5), point(9, 9), None, maps.box(16, 16, 32, 32), point(20, 20)]
    _, codes, warnings = read([photo], layer(tmp_path / "s.gpkg", shapes, [1, 2, 1, None, 1, 1, 2]))
    assert codes == {(0, 20, 20): 2, (0, 20, 28): 1, (0, 28, 20): 1, (0, 28, 28): 1}
    assert {"samples_incomplete", "samples_outside", "samples_contradict"} <= set(warnings)


def test_unusable_files_are_refused(photo, tmp_path):
    legend = Legend.from_json(samples.LEGEND, tmp_path)
    with samples.refused("unknown_code", "Lava"):
        read([photo], layer(tmp_path / "a.gpkg", [point(1, 1)], ["Lava"]), legend=legend)
    with samples.refused("samples_off_photos"):
        read([photo], layer(tmp_path / "b.gpkg", [point(900, 1)], ["Road"]), legend=legend)
    with samples.refused("which_class_field"):
        read([photo], tmp_path / "b.gpkg", class_field="kind")
    layer(tmp_path / "c.gpkg", [point(1, 1)], [None])
    with samples.refused("no_samples"):
        read([photo], tmp_path / "c.gpkg")
    (tmp_path / "notes.txt").write_text("hello")
    with samples.refused("not_samples"):
        read([photo], tmp_path / "notes.txt")


def test_the_legend_pairs_codes_with_names_and_extends_a_base(photo, tmp_path):
    shapes, names = [point(col, 1) for col in range(3)], ["논", "Road", "논"]
    path = layer(tmp_path / "s.shp", shapes, [20, 5, 20], encoding="cp949", name=names)
    path.with_suffix(".cpg").unlink()
    legend = read([photo], path, encoding="cp949")[0]
    assert dict(zip(legend.codes, legend.names)) == {5: "Road", 20: "논"}
    legend, codes, _ = read([photo], path, base=Legend.from_json(samples.LEGEND, path), encoding="cp949")
    assert legend.names == ["Land", "Road", "Forest", "논"]
    assert [legend.name_of(code) for code in codes.values()] == names


@pytest.mark.filterwarnings("ignore:'crs' was not provided")
def test_photos_without_georeferencing_need_the_field_photo(tmp_path):
    photos = [samples.write(tmp_path / f"{n}.tif", samples.scene(seed=n)[0], crs=None, transform=None) for n in (0, 1)]
    shapes = [shapely.Point(3.5, -4.5)] * 2
    with samples.refused("samples_ambiguous"):
        read(photos, layer(tmp_path / "a.gpkg", shapes, [1, 2], None))
    path = layer(tmp_path / "b.gpkg", shapes, [1, 2], None, photo=["1.tif", "0.tif"])
    assert read(photos, path)[1] == {(1, 4, 3): 1, (0, 4, 3): 2}


def test_a_class_raster_may_be_sparse_or_on_another_grid(photo, tmp_path):
    sparse = np.zeros((100, 130), np.uint8)
    sparse[1, 1], sparse[99, 129] = 3, 4
    assert read([photo], samples.write(tmp_path / "a.tif", sparse), nodata="0")[1] == {(0, 1, 1): 3, (0, 99, 129): 4}
    truth = samples.scene()[1]
    coarse = samples.write(tmp_path / "b.tif", truth[21::2, 1::2], transform=TRANSFORM @ Affine(2, 0, 0, 0, 2, 20))
    codes = read([photo], coarse)[1]
    assert len(codes) == 10 * 17
    assert all(truth[key[1:]] == code for key, code in codes.items())


def test_a_review_teaches_corrections_and_confirmed_units_but_nothing_of_the_audit(photo, tmp_path):
    queue = maps.build(tmp_path / "map", np.full((100, 130), 10, np.uint8), audit=5)
    review = Review(queue, "ana")
    first, second = (item.point_id for item in review.points()[:2])
    review.answer(first, "Forest")
    review.draw(maps.box(0, 0, 130, 100), "Forest", point_id=first)
    with samples.refused("nothing_reviewed"):
        read([photo], queue)
    units = maps.table(queue).set_index(["row_off", "col_off"])["unit_id"].to_dict()
    review.decide(units[0, 0], "correct")
    review.decide(units[16, 16], "wrong")
    review.decide(units[32, 32], "correct")
    Review(queue, "bo").decide(units[32, 32], "wrong")
    review.draw(maps.box(65, 65, 67, 67), "Road")
    review.draw(maps.box(0, 0, 8, 8), "Road", point_id=second)
    legend, codes, _ = read([photo], queue)
    assert legend.names == ["Land", "Road", "Forest"]
    assert codes == {**{(0, row, col): 10 for row in (4, 12) for col in (4, 12)}, (0, 66, 66): 20}
    renamed = [{**row, "name": row["name"].replace("Road", "Street")} for row in samples.LEGEND]
    _, codes, warnings = read([photo], queue, legend=Legend.from_json(renamed, queue))
    assert set(codes.values()) == {10} and "sample_classes_dropped" in warnings
