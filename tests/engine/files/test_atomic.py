"""Outputs get their folder's permissions, and a place that cannot take them is refused at once."""

import os
import sys

import pytest
from platforms import not_on_windows, read_only
from samples import listing, refused

from maptriage.engine.files import atomic, path_limits
from maptriage.engine.files.output_set import OutputSet


def write_one(target):
    with atomic.staged(target) as temporary:
        temporary.write_text("new")


def write_set(target):
    with OutputSet(target.parent, "job", "", True, []).staged([target]) as stage:
        (stage / target.name).write_text("new")


writers = pytest.mark.parametrize("write", [write_one, write_set])


@writers
def test_no_folder_on_an_outputs_way_is_made_for_its_owner_alone(write, tmp_path, monkeypatch):
    """Python turns the mode 0o700 into an access list that files keep on Windows. Wine does not inherit such lists."""
    modes, mkdir = [], os.mkdir
    monkeypatch.setattr(os, "mkdir", lambda path, mode=0o777: (modes.append(mode), mkdir(path, mode)))
    for _ in range(2):
        write(tmp_path / "new" / "a.csv")
    assert set(modes) == {0o777}


@not_on_windows("It reads POSIX permissions")
def test_a_stage_has_the_permissions_of_any_new_folder_beside_it(tmp_path):
    tmp_path.chmod(0o2775)
    (tmp_path / "plain").mkdir()
    with atomic.staging_dir(tmp_path) as stage:
        assert stage.stat().st_mode == (tmp_path / "plain").stat().st_mode


@writers
@pytest.mark.parametrize("name", ["a.csv", "old.csv", "new/a.csv"])
def test_a_read_only_folder_is_refused(write, name, tmp_path):
    (tmp_path / "old.csv").write_text("old")
    with read_only(tmp_path):
        with refused("unwritable", tmp_path):
            write(tmp_path / name)
        with refused("unwritable", tmp_path):
            atomic.require_writable((tmp_path / name).parent)
    atomic.require_writable((tmp_path / name).parent)
    assert (listing(tmp_path), (tmp_path / "old.csv").read_text()) == (["old.csv"], "old")


@writers
def test_a_path_that_windows_cannot_take_is_refused_before_the_work(write, tmp_path, monkeypatch):
    longest, lengths, replace = len(str(tmp_path)) + 100, [], os.replace
    monkeypatch.setattr(path_limits, "longest_path", lambda: longest)
    monkeypatch.setattr(os, "replace", lambda *paths: (lengths.extend(len(str(x)) for x in paths), replace(*paths)))
    fits = tmp_path / f"{'a' * 46}.csv"
    with refused("path_too_long"):
        write(tmp_path / f"a{fits.name}")
    assert listing(tmp_path) == []
    for _ in range(2):
        write(fits)
        fits.with_suffix(".csv.aux.xml").touch()
    assert max(lengths) == longest


@pytest.mark.skipif(sys.platform != "win32", reason="Only Windows takes the two spellings for one file")
def test_outputs_that_differ_only_in_letter_case_are_refused(tmp_path):
    with refused("output_twice"):
        atomic.check_targets([tmp_path / "a.tif", tmp_path / "A.TIF"], [], [".tif"])
