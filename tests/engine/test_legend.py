import pytest
from samples import refused

from maptriage.engine.legend import LandClass, Legend, read_legend

CLEAN = "code,name,color,background,aliases\n0,Land,#e8dcc0,yes,\n70,Forêt,#1a9641,no,71 75\n"
EXPECTED = Legend((LandClass(0, "Land", "#e8dcc0", True), LandClass(70, "Forêt", "#1a9641", False, (71, 75))))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        "Legend of 2024, final\n\n" + CLEAN.replace("\n", "\n,,,,\n"),
        "sep=;\n" + CLEAN.replace(",", ";").replace("70", "70,0"),
        'Name,Note,CODE,Colour,Background,Alias\nLand,,0,E8DCC0,TRUE\nForêt,x,70.0,"26, 150, 65",,"71,75"',
    ],
)
def test_a_legend_reads_the_same_however_it_was_saved(text, tmp_path):
    path = tmp_path / "legend.csv"
    path.write_bytes(text.encode())
    assert read_legend(path) == EXPECTED == Legend.from_json(EXPECTED.to_json(), path)


@pytest.mark.parametrize(
    ("text", "code", "mentioning"),
    [
        ("", "table_columns", "code, name"),
        ("code,name\n1,A\n", "legend_size", "1 classes"),
        ("code,name\n1,A\n1.000,B\n", "legend_code", "line 3"),
        ("code,name\n1,A\n2,\n", "legend_name", "line 3"),
        ("code,name\n1,A\n2,Roads, paved\n", "table_row", "line 3"),
        ("code,name,aliases\n1,A,2\n2,B,\n", "legend_twice", "'2'"),
        ("code,name,color\n1,A,#12\n2,B,\n", "legend_color", "#12"),
        ("code,name,background\n1,A,yes\n2,B,yes\n", "legend_backgrounds", ""),
        ("code,name\n1,Forêt\n2,B\n", "not_utf8", "CSV UTF-8"),
        pytest.param("code,name\n" + "1,A\n" * 300_000, "file_too_large", "1 MB", id="huge"),
    ],
)
def test_a_faulty_legend_names_its_cause(text, code, mentioning, tmp_path):
    path = tmp_path / "legend.csv"
    path.write_bytes(text.encode("cp1252"))
    with refused(code, mentioning):
        read_legend(path)
