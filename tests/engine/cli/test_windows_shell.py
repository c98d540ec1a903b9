"""What the shells of Windows leave to the command: wildcards, and the encoding of redirected output."""

import io
import os
import subprocess
import sys

import maps
import pytest
from platforms import WINDOWS

from maptriage.engine.cli import main
from maptriage.engine.cli.wildcards import expand_wildcards


def test_brackets_are_a_range_only_if_no_name_has_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a[1]/y.tif", "a[1]/x[2].tif", "a[1]/x2.tif", "a[1]/z.png", "a1/other.tif"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    folder = tmp_path / "a[1]"
    assert expand_wildcards([str(folder / "*.tif")]) == [str(folder / x) for x in ("x2.tif", "x[2].tif", "y.tif")]
    assert expand_wildcards([str(folder / "?[2].tif")]) == [str(folder / "x[2].tif")]
    assert expand_wildcards([str(folder / "[w-y].tif")]) == [str(folder / "y.tif")]
    assert expand_wildcards([str(folder / "[yz]*")]) == [str(folder / "y.tif"), str(folder / "z.png")]
    literal = ["a[12]", "a[1]", "a[1]/x[2].tif", "*.jpg", "--class-field=*"]
    assert expand_wildcards(literal) == literal


@pytest.mark.skipif(not WINDOWS, reason="Other shells expand wildcards themselves")
def test_the_command_expands_wildcards(tmp_path):
    folder = maps.build(tmp_path / "a[1]", maps.noisy(8, 8)).parent
    assert main(["report", str(folder / "*.gpkg"), "--out", str(tmp_path / "out")]) == 0


@pytest.mark.parametrize(("code_page", "written"), [("cp1252", "utf-8"), ("cp949", "cp949")])
def test_redirected_output_spells_a_korean_path(code_page, written, tmp_path, monkeypatch):
    queue = maps.build(tmp_path / "서울", maps.noisy(8, 8))
    streams = {name: io.TextIOWrapper(io.BytesIO(), code_page) for name in ("stdout", "stderr")}
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    with monkeypatch.context() as patch:
        for name, stream in streams.items():
            patch.setattr(sys, name, stream)
        assert main(["apply", str(queue), "--out", str(queue.parent / "결과"), "--no-polygons"]) == 0
        assert main(["apply", str(queue.with_name("없음.gpkg")), "--out", str(tmp_path)]) == 2
    assert str(queue.parent / "결과") in streams["stdout"].buffer.getvalue().decode(written)
    assert "없음.gpkg does not exist" in streams["stderr"].buffer.getvalue().decode(written)


def test_a_chosen_encoding_is_kept_and_what_it_lacks_is_escaped(tmp_path):
    queue = maps.build(tmp_path / "서울", maps.noisy(8, 8))
    script = "import sys; from maptriage.engine.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", script, "apply", queue, "--out", queue.parent / "out", "--no-polygons"]
    output = subprocess.check_output(command, env={**os.environ, "PYTHONIOENCODING": "cp1252"})
    assert rb"\uc11c\uc6b8" in output
