"""The drafts of killed jobs are removed, and those of running jobs never are."""

import os
import subprocess
import sys
import tempfile
import time

import pytest
from platforms import WINDOWS
from samples import listing

from maptriage.engine.files import atomic, drafts

STAGER = """
import sys, pathlib, platform, tempfile
platform.node = lambda node=platform.node(): sys.argv[3] or node
from maptriage.engine.files import atomic, drafts
tempfile.tempdir = sys.argv[1]
with drafts.scratch_dir() if sys.argv[2] == "scratch" else atomic.staging_dir(pathlib.Path(sys.argv[1])) as stage:
    (stage / "unfinished.tif").touch()
    print(flush=True)
    input()
"""
LONG_AGO = time.time() - drafts.ABANDONED_SECONDS - 60


@pytest.fixture
def job():
    """Start a process that holds a draft with one file, and return a function that kills it."""
    started = []

    def start(folder, kind="stage", machine=""):
        command = [sys.executable, "-c", STAGER, folder, kind, machine]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        started.append(process)
        assert process.stdout.readline()
        return lambda: (process.kill(), process.wait())

    yield start
    for process in started:
        with process:
            process.kill()


def unfinished(folder):
    return len(list(folder.rglob("unfinished.tif")))


def age(folder):
    for path in folder.rglob("*"):
        if not (WINDOWS and path.name == drafts.LOCK_FILE and drafts._is_locked(path.parent)):
            os.utime(path, (LONG_AGO, LONG_AGO))


def test_a_killed_jobs_draft_is_cleared_and_a_running_ones_stays_however_old(job, tmp_path):
    kill = job(tmp_path)
    age(tmp_path)
    with atomic.staging_dir(tmp_path) as own, atomic.folder_for_outputs(tmp_path):
        assert (own.is_dir(), unfinished(tmp_path)) == (True, 1)
    kill()
    with atomic.staged(tmp_path / "a.csv") as temporary:
        temporary.touch()
    assert listing(tmp_path) == ["a.csv"]


def test_another_machines_draft_goes_only_when_nothing_in_it_has_changed_for_a_week(job, tmp_path):
    job(tmp_path, machine="elsewhere")()  # A share may hide a lock, so this is how a running job looks too.
    assert not drafts.clear_abandoned(tmp_path)
    age(tmp_path)
    next(tmp_path.rglob("unfinished.tif")).touch()
    assert not drafts.clear_abandoned(tmp_path)
    age(tmp_path)
    assert (drafts.clear_abandoned(tmp_path), listing(tmp_path)) == (True, [])


def test_a_running_job_keeps_its_draft_young(tmp_path, monkeypatch):
    monkeypatch.setattr(drafts, "_TOUCH_SECONDS", 0.01)
    with drafts.open_draft(tmp_path) as draft:
        os.utime(draft, (LONG_AGO, LONG_AGO))
        deadline = time.monotonic() + 60
        while draft.stat().st_mtime < LONG_AGO + drafts.ABANDONED_SECONDS:
            assert time.monotonic() < deadline
            time.sleep(0.01)


def test_old_drafts_of_release_0_2_0_and_of_journals_go_and_nothing_else_does(tmp_path):
    (tmp_path / ".maptriage-k3j4h5g6.partial").mkdir()
    kept = [".maptriage-apply.json", "download.partial"]
    for name in (*kept, f".maptriage-{'0' * 32}.partial"):
        (tmp_path / name).touch()
    assert not drafts.clear_abandoned(tmp_path)
    age(tmp_path)
    assert (drafts.clear_abandoned(tmp_path), listing(tmp_path)) == (True, kept)


def test_a_killed_jobs_scratch_files_are_cleared(job, tmp_path, monkeypatch):
    job(tmp_path, "scratch")()
    assert unfinished(tmp_path) == 1
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with drafts.scratch_dir() as scratch:
        assert (listing(scratch), unfinished(tmp_path)) == ([], 0)
        assert WINDOWS or scratch.parent.stat().st_mode & 0o077 == 0
    assert listing(tmp_path) == []


def test_a_draft_with_a_file_that_is_still_open_is_cleared_later(tmp_path):
    with drafts.open_draft(tmp_path) as draft:
        scanner = (draft / "a.tif").open("wb")
    scanner.close()
    drafts.clear_abandoned(tmp_path)
    assert listing(tmp_path) == []


def test_a_numbered_folder_with_only_a_killed_jobs_draft_is_used_again(job, tmp_path):
    (tmp_path / "delivery_1").mkdir()
    kill = job(tmp_path / "delivery_2")
    assert atomic.unused_folder(tmp_path, "delivery").name == "delivery_3"
    kill()
    assert (atomic.unused_folder(tmp_path, "delivery").name, listing(tmp_path)) == ("delivery_2", ["delivery_1"])


def test_a_job_that_exits_without_unwinding_removes_the_empty_folders_that_it_made(tmp_path):
    with atomic.staging_dir(tmp_path / "new" / "job") as stage:
        (stage / "unfinished.tif").touch()
        drafts.discard_unfinished()
        assert listing(tmp_path) == []
    assert drafts.created_folders == []
