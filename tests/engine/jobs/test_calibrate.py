import pytest
import samples
from samples import read
from sklearn.metrics import log_loss

from maptriage.engine import calibrate, segment
from maptriage.engine.models.save_load import WEIGHTS, load_model


def test_calibration_describes_what_segment_writes(dataset, model, tmp_path):
    result = calibrate(dataset, model, tmp_path / "calibrated", **samples.SMALL)
    assert load_model(result.model).card.temperature == result.temperature
    assert (result.model / WEIGHTS).read_bytes() == (model / WEIGHTS).read_bytes()
    assert result.nll_after < result.nll_before
    photo = dataset / "val/image/2.tif"
    (sheet,) = segment(photo, tmp_path, model=result.model, probabilities=True, **samples.SMALL).sheets
    probabilities = read(sheet.probabilities)[:, 4:].reshape(3, -1).astype(float)
    labels = read(dataset / "val/label/2.png", 1)[4:].ravel().clip(max=70)
    assert log_loss(labels, (probabilities / probabilities.sum(axis=0)).T) == pytest.approx(result.nll_after, abs=1e-3)
    assert calibrate(dataset, model, result.model, **samples.SMALL).skipped
