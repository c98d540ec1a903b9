import shutil
import subprocess
import sys

import pytest
import samples
from rasterio import Affine
from samples import Recorder, listing

from maptriage.engine import run, segment
from maptriage.engine.files import atomic
from maptriage.engine.inference.segmenter import Segmenter

_STAGER = """
import sys, pathlib
from maptriage.engine.outputs import stage_in
with stage_in(pathlib.Path(sys.argv[1])) as stage:
    (stage / "draft.tif").touch()
    print(stage.name, flush=True)
    input()
"""


def test_a_batch_goes_on_past_a_fault_that_nothing_foresaw(photo, small, tmp_path, monkeypatch):
    usual = Segmenter.segment
    monkeypatch.setattr(
        Segmenter, "segment", lambda self, image, *rest: usual(self, image, *rest) if image == photo else 1 / 0
    )
    result = segment([shutil.copy(photo, tmp_path / "odd.tif"), photo], tmp_path / "out", **small)
    assert [sheet.image for sheet in result.sheets] == [photo]
    assert [(failure.image.name, failure.code) for failure in result.failed] == [("odd.tif", "unexpected")]


def test_what_the_callers_feedback_raises_ends_the_batch(photo, small, tmp_path):
    class Faulty(Recorder):
        def progress(self, fraction, message):
            if fraction > 0.1:
                raise LookupError

    with pytest.raises(LookupError):
        segment(photo, tmp_path / "out", feedback=Faulty(), **small)


@pytest.mark.skipif(sys.platform == "win32", reason="folders cannot be locked")
def test_the_drafts_of_a_killed_job_are_cleared_and_those_of_a_running_one_stay(tmp_path):
    foreign = [".maptriage-00000000-elsewhere.partial", ".maptriage-unmarked.partial"]
    for name in foreign:
        (tmp_path / name).mkdir()
    command = [sys.executable, "-c", _STAGER, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as other:
        stage = other.stdout.readline().strip()
        with atomic.staging_dir(tmp_path) as own, atomic.folder_for_outputs(tmp_path):
            assert own.is_dir()
            assert (tmp_path / stage / "draft.tif").exists()
        other.kill()
    with atomic.folder_for_outputs(tmp_path):
        assert listing(tmp_path) == foreign


def test_a_photo_that_goes_bad_later_stays_in_the_queue(photo, small, tmp_path):
    other = samples.write(tmp_path / "in" / "other.tif", samples.scene(seed=1)[0], transform=Affine.scale(0.5, -0.5))
    first = run([photo, other], tmp_path / "out", **small)
    photo.write_text("lost")
    again = run([photo, other], tmp_path / "out", **small)
    assert (again.queue_id, again.skipped, [x.image for x in again.failed]) == (first.queue_id, True, [photo])


def test_a_raster_that_is_cut_short_is_written_again(photo, small, tmp_path):
    (sheet,) = segment(photo, tmp_path / "out", **small).sheets
    whole = sheet.uncertainty.read_bytes()
    sheet.uncertainty.write_bytes(whole[:-100])
    assert not segment(photo, tmp_path / "out", **small).sheets[0].skipped
    assert sheet.uncertainty.stat().st_size == len(whole)
