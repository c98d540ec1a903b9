import shutil

import pytest
import samples
from rasterio import Affine
from samples import Recorder

from maptriage.engine import run, segment
from maptriage.engine.inference.segmenter import Segmenter


def test_a_batch_goes_on_past_an_unexpected_error(photo, small, tmp_path, monkeypatch):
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
