"""Outputs are replaced all or none: when one is open, when a rename fails, and when the job is killed."""

import errno
import os
import shutil
from itertools import count

import maps
import pytest
import samples
from platforms import held_open
from samples import refused

from maptriage.engine import MapTriageError, Review, apply, queue, run, segment
from maptriage.engine.files import atomic, drafts
from maptriage.engine.files.output_set import OutputSet
from maptriage.engine.models.save_load import save_model

OLD = ("a.tif", "b.gpkg", "chips/1.tif", "only_old.csv")
NEW = ("a.tif", "b.gpkg", "chips/1.tif", "extra/only_new.csv")


def contents(folder):
    return {name: (folder / name).is_dir() or (folder / name).read_bytes() for name in samples.listing(folder)}


def write_set(folder, names, text):
    with OutputSet(folder, "job", text, True, []).staged([]) as stage:
        for name in names:
            (stage / name).parent.mkdir(exist_ok=True)
            (stage / name).write_text(text)


@pytest.fixture
def folder(tmp_path):
    write_set(tmp_path / "out", OLD, "old")
    (tmp_path / "out" / "a.tif.ovr").write_text("old")
    return tmp_path / "out"


@pytest.mark.parametrize("name", [*OLD, "a.tif.ovr"])
def test_an_open_file_is_named_and_nothing_changes(folder, name):
    before = contents(folder)
    with held_open(folder / name), refused("output_in_use", folder / name):
        write_set(folder, NEW, "new")
    assert contents(folder) == before
    write_set(folder, NEW, "new")
    assert {name for name, data in contents(folder).items() if data in (b"old", b"new")} == set(NEW)


def test_a_single_file_keeps_its_sidecars_if_it_is_opened_meanwhile(folder):
    before = contents(folder)
    with refused("output_in_use", "a.tif"), atomic.staging_dir(folder) as stage, held_open(folder / "a.tif"):
        (stage / "a.tif").write_text("new")
        atomic.commit_file(stage / "a.tif", folder / "a.tif")
    assert contents(folder) == before


def test_a_failure_of_any_one_rename_restores_the_old_files(folder, monkeypatch):
    before, replace = contents(folder), os.replace
    for failing in count():
        calls = count()

        def fail_once(source, target, calls=calls, failing=failing):
            if next(calls) == failing:
                raise OSError(errno.EIO, "The share is gone")
            replace(source, target)

        monkeypatch.setattr(os, "replace", fail_once)
        try:
            write_set(folder, NEW, "new")
            break
        except MapTriageError as error:
            assert (error.code, contents(folder)) == ("unwritable", before)
    assert failing == (len(OLD) + 2) + (len(NEW) + 1)  # The manifests and the overview are renamed too.


@pytest.fixture
def killed(folder, tmp_path, monkeypatch):
    """The folder as a kill after each rename of a replacement would leave it."""
    copies, replace = [], os.replace

    def replace_and_copy(source, target):
        replace(source, target)
        copies.append(shutil.copytree(folder, tmp_path / f"killed_{len(copies)}"))

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", replace_and_copy)
        write_set(folder, NEW, "new")
    return copies


def texts(folder):
    return {name: (folder / name).read_text() for name in {*OLD, *NEW, "a.tif.ovr"} if (folder / name).exists()}


def test_a_kill_never_mixes_the_files_and_the_next_job_makes_them_whole(killed):
    for folder in killed:
        assert len(set(texts(folder).values())) <= 1
        assert drafts.clear_abandoned(folder)
    old = dict.fromkeys((*OLD, "a.tif.ovr"), "old")
    assert list(map(texts, killed)) == [old] * (len(killed) - 1) + [dict.fromkeys(NEW, "new")]


def test_a_killed_replacement_is_not_undone_over_later_work(killed):
    (killed[-3] / "b.gpkg").write_text("written since")
    before = texts(killed[-3])
    assert (drafts.clear_abandoned(killed[-3]), texts(killed[-3])) == (True, before)


@pytest.mark.parametrize("kind", ["classes", "uncertainty", "probabilities"])
def test_segment_replaces_all_rasters_or_none(kind, photo, small, tmp_path):
    segment(photo, out := tmp_path / "out", probabilities=True, **small)
    before, feedback = contents(out), samples.Recorder()
    with held_open(out / f"photo_{kind}.tif"), refused("output_in_use", f"photo_{kind}.tif"):
        segment(photo, out, overwrite=True, feedback=feedback, **{**small, "passes": 5})
    assert contents(out) == before
    assert not any(message.startswith("Segmenting") for message in feedback.messages)


def test_a_raster_that_is_opened_during_segment_keeps_all_old_ones(photo, small, tmp_path):
    segment(photo, out := tmp_path / "out", **small)
    before, opened = contents(out), []

    class Opening(samples.Recorder):
        def progress(self, fraction, message):
            if message.startswith("Segmenting") and not opened:
                opened.append(held_open(out / "photo_classes.tif"))
                opened[0].__enter__()

    try:
        with refused("output_in_use", "photo_classes.tif"):
            segment(photo, out, overwrite=True, feedback=Opening(), **{**small, "passes": 5})
    finally:
        opened[0].__exit__(None, None, None)
    assert contents(out) == before


@pytest.mark.parametrize("name", ["queue.gpkg", "second_uncertainty.tif"])
def test_run_changes_nothing_if_its_queue_or_a_later_sheet_is_open(name, photo, small, tmp_path):
    photos = [photo, shutil.copy(photo, photo.with_stem("second"))]
    run(photos, out := tmp_path / "out", **small)
    before = contents(out)
    with held_open(out / name), refused("output_in_use", name):
        run(photos, out, overwrite=True, **{**small, "passes": 5})
    assert contents(out) == before


def test_an_open_queue_keeps_its_rasters(legend, tmp_path):
    out, source = tmp_path / "out", tmp_path / "chances.tif"

    def build(seed):
        samples.write(source, (samples.CODES[:, None, None] == maps.noisy(20, 20, seed, holes=0)) * 0.7 + 0.1)
        queue(None, out / "queue.gpkg", probability_raster=source, legend=legend, overwrite=True)

    build(0)
    before = contents(out)
    with held_open(out / "queue.gpkg"), refused("output_in_use", "queue.gpkg"):
        build(1)
    assert (len(before) > 1, contents(out)) == (True, before)


def test_a_delivery_is_replaced_whole(tmp_path):
    built = maps.build(tmp_path / "job", maps.noisy(20, 20))
    polygons = apply(built, out := tmp_path / "out").polygons
    before = contents(out)
    Review(built, "ana").draw(maps.box(2, 2, 9, 9), 70)
    with held_open(polygons), refused("output_in_use", polygons):
        apply(built, out, overwrite=True)
    assert contents(out) == before


def test_a_models_weights_never_part_from_its_card(tmp_path):
    save_model(tmp_path, samples.card(), b"old")
    before = contents(tmp_path)
    with held_open(tmp_path / "card.json"), refused("output_in_use", "card.json"):
        save_model(tmp_path, samples.card(), b"new")
    assert contents(tmp_path) == before
