"""Legends in the formats of QGIS, ArcGIS and GDAL. The styles are cut down from files that QGIS 3.44 wrote."""

import numpy as np
import pytest
import rasterio
from pyogrio import raw

from maptriage.engine import MapTriageError
from maptriage.engine.external.stated_classes import metadata_classes
from maptriage.engine.files.text_encodings import codec_name
from maptriage.engine.legend import Legend, find_legend

EXPECTED = [(1, "산림, old & <new>", "#267300"), (2, "Open water", "#0064ff")]
STOPS = """<{0} value="-9999" alpha="255" label="nodata" color="#000000"/>
<{0} value="1" alpha="255" label="산림, old &amp; &lt;new>" color="#267300"/>
<{0} value="2" alpha="255" label="Open water" color="#0064ff"/><{0} value="3" alpha="0" color="#010203"/>"""
STYLE = "<!DOCTYPE qgis PUBLIC 'http://mrcc.com/qgis.dtd' 'SYSTEM'>\n<qgis><pipe>{}</pipe></qgis>"
RENDERER = STYLE.format('<rasterrenderer band="1">{}</rasterrenderer>')
PALETTED = RENDERER.format(f"<colorPalette>{STOPS.format('paletteEntry')}</colorPalette>")
EXACT = RENDERER.format(f'<colorrampshader colorRampType="EXACT">{STOPS.format("item")}</colorrampshader>')
EXPORT = "# QGIS Generated Color Map Export File\r\nINTERPOLATION:{}\r\n"
LINES = "1,38,115,0,255,산림, old & <new>\r\n2,0,100,255,255,Open water\r\n3,1,2,3,0,Color entry 3\r\n"


def table(columns, rows, attributes=""):
    fields = (f"<FieldDefn><Name>{n}</Name><Type>{t}</Type><Usage>{u}</Usage></FieldDefn>" for n, t, u in columns)
    cells = (f'<Row index="{n}">{"".join(f"<F>{x}</F>" for x in row)}</Row>' for n, row in enumerate(rows))
    body = f"<GDALRasterAttributeTable {attributes}>{''.join((*fields, *cells))}</GDALRasterAttributeTable>"
    return f'<PAMDataset><PAMRasterBand band="1">{body}</PAMRasterBand></PAMDataset>'


REAL_COLOURS = table(
    [("Note", 2, 0), ("DN", 0, 5), ("Typ", 2, 2), ("c1", 1, 6), ("c2", 1, 7), ("c3", 1, 8)],
    [("x", 1, "산림, old &amp; &lt;new&gt;", 0.149, 0.451, 0), ("y", 2, "Open water", 0, 0.392, 1)],
)


def stated(folder, encoding="", present=None):
    profile = {"driver": "GTiff", "width": 2, "height": 1, "count": 1, "dtype": "uint8"}
    # GDAL deletes the sidecars of a raster that it creates.
    with rasterio.open(folder / "new.tif", "w", **profile) as file:
        file.write(np.array([[[1, 2]]], np.uint8))
    with rasterio.open(path := (folder / "new.tif").replace(folder / "map.tif")) as file:
        return [(x.code, x.name, x.color) for x in metadata_classes(file, path, encoding, 1, present)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("map.qml", PALETTED),
        ("map.qml", EXACT),
        ("map.txt", EXPORT.format("EXACT") + LINES),
        ("map.txt", EXPORT.format("DISCRETE") + LINES),
        ("map.tif.clr", "nv 0 0 0 0\n1 38 115 0 255 산림, old & <new>\n2 0 100 255 Open water\n3 1 2 3 0 "),
        ("map.tif.aux.xml", REAL_COLOURS),
    ],
    ids=["paletted", "exact", "export", "discrete", "clr", "table"],
)
def test_a_format_is_read_as_a_legend_and_as_a_sidecar(name, text, tmp_path):
    (tmp_path / name).write_bytes(text.encode())
    assert [(x.code, x.name, x.color) for x in find_legend(tmp_path / name).classes] == EXPECTED == stated(tmp_path)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (table([("lo", 1, 3), ("hi", 1, 4), ("n", 2, 2)], [(0.5, 1.5, "A"), (1.5, 3, "B")]), [(1,), (2, 3)]),
        (table([("n", 2, 2)], [("A",), ("B",)], 'Row0Min="10" BinSize="2"'), [(10, 11), (12, 13)]),
        (table([("Value", 0, 0), ("Count", 0, 0), ("n", 2, 0)], [(7, 1, "A"), (5, 2, "B")]), [(7,), (5,)]),
        (table([("Histogram", 0, 1), ("n", 2, 2)], [(9, ""), (8, "A"), (7, "B")]), [(1,), (2,)]),
    ],
    ids=["ranges", "bins", "arcgis", "rows"],
)
def test_the_values_of_an_attribute_table(text, expected, tmp_path):
    (path := tmp_path / "map.tif.aux.xml").write_text(text, "utf-8")
    legend = find_legend(path)
    assert (legend.names, [(x.code, *x.aliases) for x in legend.classes]) == (["A", "B"], expected)
    firsts = [codes[0] for codes in expected]
    assert stated(tmp_path, present=firsts) == [(firsts[0], "A", None), (firsts[1], "B", None)]


def test_a_dbase_table_in_its_own_encoding(tmp_path):
    columns = [np.array([2, 1]), np.array(["수역", "산림"], object)]
    raw.write(str(tmp_path / "map.tif.vat.dbf"), None, columns, ["VALUE", "분류"], encoding="CP949")
    expected = [(2, "수역", None), (1, "산림", None)]
    assert stated(tmp_path) == expected
    (tmp_path / "map.tif.vat.cpg").unlink()
    assert stated(tmp_path, "cp949") == expected
    with pytest.raises(MapTriageError, match="--encoding"):
        stated(tmp_path)


def test_a_categorised_style_keeps_its_values_apart(tmp_path):
    categories = """<category value="01" label="A" symbol="0"/><category value="1" label="B" symbol="1"/>
    <category label="C"><val value="1.10"/><val value="7"/></category><category type="NULL" value="NULL"/>"""
    symbols = """<symbol name="0"><layer><prop k="color" v="1,2,3,255"/></layer></symbol><symbol name="1"><layer>
    <Option type="Map"><Option name="color" value="38,115,0,255,rgb:0.149,0.451,0,1"/></Option></layer></symbol>"""
    body = f"<categories>{categories}</categories><symbols>{symbols}</symbols>"
    (path := tmp_path / "a.qml").write_text(f'<qgis><renderer-v2 type="categorizedSymbol">{body}</renderer-v2></qgis>')
    legend = find_legend(path)
    assert [legend.name_of(legend.code_of(value)) for value in ("01", "1", "1.10", "7")] == list("ABCC")
    assert [x.color for x in legend.classes[:2]] == ["#010203", "#267300"]
    assert Legend.from_json(legend.to_json(), path) == legend


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        ("a.xlsx", b"PK\x03\x04\xff", "spreadsheet_format"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "spreadsheet_format"),
        ("a.sld", b"<a/>", "legend_format"),
        ("a.qml", b'<!DOCTYPE q [<!ENTITY a "aa">]><q>&a;</q>', "bad_xml"),
        ("a.qml", PALETTED.encode()[:-9], "bad_xml"),
        ("a.qml", RENDERER.format("").encode(), "legend_no_classes"),
        ("a.txt", b"INTERPOLATION:INTERPOLATED\n0,0,0,0,255,0\n9,9,9,9,255,9", "legend_no_classes"),
        ("a.clr", b"1 0 0 0\n2 300 0 0", "color_map_line"),
        ("a.dbf", b"\x03", "bad_dbase"),
        ("a.xml", table([("LC", 0, 0), ("n", 2, 2)], [(4, "A"), (5, "B")]).encode(), "attribute_table_values"),
        ("a.json", b'{"\xe9": 1}', "not_utf8_file"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else value,
)
def test_a_file_that_is_no_legend_is_named(name, content, code, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(MapTriageError, match=name) as caught:
        find_legend(tmp_path / name)
    assert caught.value.code == code
    assert "--encoding" not in str(caught.value)


def test_the_encoding_of_a_csv(tmp_path):
    for encoding in ("cp949", "utf-8-sig"):
        (tmp_path / "a.csv").write_text("code,name,Field Values\n1,산림,1.10|-1\n2,수역,", encoding)
        legend = find_legend(tmp_path / "a.csv", "cp949")
        assert [(x.name, x.field_values) for x in legend.classes] == [("산림", ("1.10", "-1")), ("수역", ())]
    assert find_legend("aihub", "utf-16") == find_legend("aihub")


def test_the_spellings_of_a_code_page():
    spellings = ["ANSI 949\r\n", "EUC-KR", "1252", "OEM 866", "88591", "ISO 8859-15", "65001", "UTF8", "x", ""]
    expected = ["cp949", "cp949", "cp1252", "cp866", "iso8859-1", "iso8859-15", "utf-8", "utf-8", None, None]
    assert list(map(codec_name, spellings)) == expected
