"""The text, codes and linked fields of a polygon map, from the file to the corrected copy."""

import zipfile

import numpy as np
import pytest
import shapely
from pyogrio import raw
from rasterio import Affine
from rasterio.windows import Window
from samples import write as write_raster

from maptriage.engine import Feedback, MapTriageError, Review, apply, queue
from maptriage.engine.datasets.labels import Labels
from maptriage.engine.datasets.tiles import Tile
from maptriage.engine.delivery.source_maps import SourcePolygonMap
from maptriage.engine.external.class_scan import scan_classes
from maptriage.engine.external.legend_matching import infer_legend
from maptriage.engine.legend import find_legend
from maptriage.engine.options import DatasetOptions
from maptriage.engine.progress import Progress
from maptriage.engine.vectors.linked_fields import Link, field_link
from maptriage.engine.vectors.polygon_map import PolygonMap


class Warnings(Feedback):
    def __init__(self):
        self.params = {}

    def warning(self, code, params, message):
        self.params[code] = params


def write(path, columns, cpg=None, language=0, **options):
    values = [np.array(cells, object if isinstance(cells[0], str) else None) for cells in columns.values()]
    shapes = shapely.to_wkb([shapely.box(40 * n, 0, 40 * n + 40, 40) for n in range(len(values[0]))])
    raw.write(str(path), shapes, values, list(columns), geometry_type="Polygon", crs="EPSG:32633", **options)
    if path.suffix == ".shp":
        path.with_suffix(".cpg").write_text(cpg) if cpg else path.with_suffix(".cpg").unlink()
        with path.with_suffix(".dbf").open("r+b") as file:
            file.seek(29)
            file.write(bytes([language]))
    return path


def columns_of(path):
    info, _, _, values = raw.read(str(path), layer=0)
    return {name: column.tolist() for name, column in zip(info["fields"], values)}


def deliver(source, folder, relabel, **options):
    """Relabel the first feature. Return each feature's class in the queue, the corrected copy and the warnings."""
    warnings, target = Warnings(), folder / "queue.gpkg"
    queue(source, target, feedback=warnings, **options)
    info, _, _, values = raw.read(str(target), layer="queue")
    units = dict(zip(info["fields"], (column.tolist() for column in values)))
    names = [name for _, name in sorted(set(zip(units["feature_id"], units["class_name"])))]
    review = Review(target, "kim")
    with review.batch():
        for unit, feature in zip(units["unit_id"], units["feature_id"]):
            if feature == min(units["feature_id"]):
                review.relabel(unit, relabel)
    return names, columns_of(apply(target, folder / "out", feedback=warnings).polygons), warnings.params


@pytest.mark.parametrize(
    ("stored", "cpg", "language", "given"),
    [("UTF-8", None, 0, ""), ("CP949", "ANSI 949", 0, ""), ("CP949", None, 0x79, ""), ("CP949", "UTF-8", 0, "euc_kr")],
)
def test_a_shapefile_is_read_in_its_encoding(stored, cpg, language, given, tmp_path):
    path = write(tmp_path / "a.shp", {"분류": ["산림", "수역"]}, cpg, language, encoding=stored)
    with zipfile.ZipFile(tmp_path / "b.zip", "w") as archive:
        for part in tmp_path.glob("a.*"):
            archive.write(part, part.name)
    for source in (path, tmp_path / "b.zip"):
        assert PolygonMap(source, None, "분류", given).layer.values == {"분류": ["산림", "수역"]}


@pytest.mark.parametrize("suffix", ["", "|encoding=CP949"])
def test_the_encoding_of_queue_holds_for_every_field_at_apply(suffix, tmp_path):
    path = write(tmp_path / "a.shp", {"code": [1, 2, 2], "비고": ["가", "나", "똠"]}, encoding="CP949")
    with pytest.raises(MapTriageError, match="--encoding"):
        queue(path, tmp_path / "queue.gpkg")
    _, copy, _ = deliver(f"{path}{suffix}", tmp_path, 2, encoding="cp1252" if suffix else "cp949")
    assert copy == {"code": [2, 2, 2], "비고": ["가", "나", "똠"]}


def test_an_assumed_encoding_is_reported(tmp_path):
    path = write(tmp_path / "a.shp", {"class": ["Forêt", "Eau"]}, language=0x57, encoding="CP1252")
    assert [x.params["example"] for x in PolygonMap(path, None, "").encoding_notices()] == ["Forêt"]
    path = write(tmp_path / "b.shp", {"class": ["Forêt", "Eau"]}, encoding="CP1252")
    released = SourcePolygonMap(path, "b", "class", PolygonMap(path, None, "", "latin-1").digest, "b", [0])
    assert [x.params["example"] for x in released.open([], tmp_path).encoding_notices()] == ["Forêt"]


@pytest.mark.parametrize(
    "values", [["1", "01", "1.1", "1.10", "-9999", "2"], [1, -9999, 2], [2.0, 1.1, 1.0], ["02", "01", "10"]]
)
def test_codes_stay_distinct_and_are_written_as_the_layer_does(values, tmp_path):
    texts = [str(value).removesuffix(".0") for value in values]
    names, copy, _ = deliver(write(tmp_path / "a.gpkg", {"code": values}), tmp_path, texts[1])
    assert (names, copy["code"]) == (texts, [values[1], *values[1:]])


def test_nodata_features_are_left_out_and_kept(tmp_path):
    path = write(tmp_path / "a.gpkg", {"code": [1, -9999, 2]})
    names, copy, warnings = deliver(path, tmp_path, 2, nodata=["-9999"])
    assert (names, copy["code"], warnings["nodata_features"]["count"]) == (["1", "2"], [2, -9999, 2], 1)


@pytest.mark.parametrize(("stored", "words"), [("UTF-8", ["Forêt", "Eau"]), ("CP949", ["산림", "수역"])])
def test_ansi_is_not_believed_of_text_that_is_not_western(stored, words, tmp_path):
    path = write(tmp_path / "a.shp", {"class": words}, language=0x57, encoding=stored)
    with pytest.raises(MapTriageError, match="--encoding"):
        PolygonMap(path, None, "")
    assert PolygonMap(path, None, "", stored).layer.values == {"class": words}
    released = SourcePolygonMap(path, "a", "class", PolygonMap(path, None, "", "latin-1").digest, "a", [0])
    assert [x.code for x in released.open([], tmp_path).encoding_notices()] == ["encoding_assumed"]


def test_an_option_that_garbles_declared_utf8_is_reported(tmp_path):
    path = write(tmp_path / "a.shp", {"class": ["Forêt", "Eau"]}, "UTF-8", encoding="UTF-8")
    assert [x.code for x in PolygonMap(path, None, "", "cp1252").encoding_notices()] == ["encoding_overridden"]


def test_padded_codes_stay_distinct_across_files_of_text_and_are_reported_beside_numbers(tmp_path):
    columns = {"a": ["01", "2"], "b": ["1", "2"], "c": [1, 2]}
    padded, plain, numeric = (PolygonMap(write(tmp_path / f"{x}.gpkg", {"code": columns[x]}), None, "") for x in "abc")
    progress = Progress.of(None)
    legend = infer_legend(scan_classes([padded, plain], {}, "", progress), None, None, tmp_path, progress)
    assert [[legend.names[index] for index in x.indices(legend)] for x in (padded, plain)] == [["01", "2"], ["1", "2"]]
    legend = infer_legend(scan_classes([padded, numeric], {}, "", progress), None, None, tmp_path, progress)
    assert [x.params["values"] for x in numeric.notices(legend, padded.first_rows)] == ["01, 1"]


def test_values_that_are_dropped_or_merged_are_named_and_a_word_can_be_fill(tmp_path):
    path = write(tmp_path / "a.gpkg", {"code": ["W", "Fa", "FA", "255", "cloud"]})
    names, copy, warnings = deliver(path, tmp_path, "Fa", nodata=["cloud"])
    assert (names[:3], copy["code"]) == (["W", "Fa", "Fa"], ["Fa", "Fa", "FA", "255", "cloud"])
    assert (warnings["values_merged"]["values"], warnings["nodata_features"]["values"]) == ("Fa, FA", "cloud")


@pytest.mark.parametrize(("other", "name", "given"), [("code", "style.qml", True), ("x", "a.qml", False)])
def test_a_style_is_applied_to_its_own_field(other, name, given, tmp_path):
    items = '<category value="1" label="A"/><category value="2" label="B"/>'
    (tmp_path / name).write_text(f'<qgis><renderer-v2 type="categorizedSymbol" attr="lc">{items}</renderer-v2></qgis>')
    path = write(tmp_path / "a.gpkg", {other: [1, 1, 2], "lc": [2, 1, 1]})
    names, copy, _ = deliver(path, tmp_path, "A", legend=tmp_path / name if given else None)
    assert (names, copy) == (["B", "A", "A"], {other: [1, 1, 2], "lc": [1, 1, 1]})


def test_polygon_labels_have_fill_values_and_name_what_else_they_drop(tmp_path):
    (tmp_path / "legend.csv").write_text("code,name\n1,A\n2,B\n")
    path, legend = write(tmp_path / "a.gpkg", {"code": [1, -9999, 255, 2]}), find_legend(tmp_path / "legend.csv")
    photo = write_raster(
        tmp_path / "a.tif", [[np.uint8(9)] * 4], crs="EPSG:32633", transform=Affine(40, 0, 0, 0, -40, 40)
    )
    warnings = Warnings()
    with Labels(legend, DatasetOptions(nodata=["-9999"]), Progress.of(warnings)).open(Tile(photo, path, "")) as tile:
        assert tile.labels(Window(0, 0, 4, 1)).tolist() == [[0, 255, 255, 1]]
    assert {code: params["value"] for code, params in warnings.params.items()} == {"fill_assumed": "255"}


def test_a_style_beside_the_map_names_its_classes(tmp_path):
    items = "".join(f'<category value="{x}" label="{y}"/>' for x, y in [("1.1", "A"), ("1.10", "B"), ("1.2", "C")])
    style = f'<qgis><renderer-v2 type="categorizedSymbol" attr="code">{items}</renderer-v2></qgis>'
    (tmp_path / "a.qml").write_text(style)
    path = write(tmp_path / "a.gpkg", {"code": ["1.1", "1.10"] * 4, "libelle": ["x", "y"] * 4})
    names, copy, warnings = deliver(path, tmp_path, "C")
    assert (names[:2], copy["code"][0], copy["libelle"][0]) == (["A", "B"], "1.2", "x")
    assert warnings["fields_stale"]["fields"] == "libelle"


def test_fields_that_go_with_the_class_follow_it(tmp_path):
    columns = {"code": [11, 21, 22] * 3, "libelle": ["a", "b", "c"] * 3, "level1": [1, 2, 2] * 3, "id": range(9)}
    _, copy, warnings = deliver(write(tmp_path / "a.gpkg", columns), tmp_path, 22)
    assert [cells[0] for cells in copy.values()] == [22, "c", 1, 0]
    assert [warnings[code]["fields"] for code in ("fields_followed", "fields_stale")] == ["libelle", "level1"]


@pytest.mark.parametrize(
    ("name", "values", "classes", "link"),
    [
        ("MC_name", "abab", "1212", Link.ONE_TO_ONE),
        ("Bezeichnung", "abab", "1212", Link.ONE_TO_ONE),
        ("MC_name", "abc", "123", Link.ONE_TO_ONE),
        ("owner", "aba", "121", Link.DOUBTFUL),
        ("owner", "abc", "123", Link.NONE),
        ("owner", "aaaa", "1111", Link.NONE),
        ("parcel_id", "aabbcc", "112233", Link.NONE),
        ("label", "aaabbx", "111222", Link.DOUBTFUL),
        ("owner", "abababab", "11112222", Link.NONE),
    ],
)
def test_an_accident_is_no_link(name, values, classes, link):
    assert field_link(name, values, "MC_ID", classes) is link
