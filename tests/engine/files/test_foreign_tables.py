"""Tables in the encodings and with the headings that other programs give them."""

import numpy as np
import pytest
from pyogrio import raw
from samples import refused

from maptriage.engine import estimate
from maptriage.engine.legend import find_legend


@pytest.mark.parametrize("spelling", ["windows-949", "EUC-KR", "949"])
def test_an_encoding_is_spelt_for_a_table_as_for_a_shapefile(spelling, tmp_path):
    (tmp_path / "a.csv").write_bytes("code,name\n1,똠방\n2,물\n".encode("cp949"))
    assert find_legend(tmp_path / "a.csv", spelling).names == ["똠방", "물"]


def test_the_encoding_of_another_file_does_not_garble_a_utf8_table(tmp_path):
    (tmp_path / "a.csv").write_bytes("code,name\n1,Forêt\n2,Eau\n".encode())
    with refused("utf8_despite_encoding"):
        find_legend(tmp_path / "a.csv", "cp1252")


@pytest.mark.parametrize("stored", ["UTF-8", "CP949"])
def test_ansi_declares_no_encoding_for_an_attribute_table(stored, tmp_path):
    path, columns = tmp_path / "a.dbf", [np.array([1, 2]), np.array(["산림", "수역"], object)]
    raw.write(str(path), None, columns, ["Value", "Name"], driver="ESRI Shapefile", encoding=stored)
    path.with_suffix(".cpg").unlink()
    path.write_bytes(path.read_bytes()[:29] + b"\x57" + path.read_bytes()[30:])
    if stored != "UTF-8":
        with refused("not_utf8", "--encoding"):
            find_legend(path)
    assert find_legend(path, "" if stored == "UTF-8" else stored).names == ["산림", "수역"]


def test_a_legend_may_have_the_headings_and_decimals_of_an_attribute_table(tmp_path):
    (tmp_path / "a.csv").write_text("Value,Class name\n1.00000000,A\n20.00000000,B\n")
    assert [(x.code, x.name) for x in find_legend(tmp_path / "a.csv").classes] == [(1, "A"), (20, "B")]


def test_a_class_called_total_counts_although_all_its_points_are_wrong(tmp_path):
    (tmp_path / "a.csv").write_text("mapped,reference\nA,A\nA,A\nTotal,B\nTotal,B\n")
    (tmp_path / "b.csv").write_text("stratum,pixels\nA,900\nTotal,100\n")
    assert estimate(tmp_path / "a.csv", tmp_path / "b.csv").overall_accuracy.estimate == pytest.approx(0.9)
