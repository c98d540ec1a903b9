"""The starter model, and the demo that uses it."""

import numpy as np
import samples
from matplotlib.image import imread

from maptriage.engine.models.save_load import STARTER, load_model
from scripts import demo


def test_the_starter_is_small_calibrated_and_described():
    card = load_model(None).card
    assert sum(path.stat().st_size for path in STARTER.iterdir()) <= 12_000_000
    assert 0.5 < card.temperature < 5
    assert "no production model" in card.description
    assert "Humans in the Loop" in card.credits[0]


def test_the_demo_draws_its_preview(tmp_path, monkeypatch, capsys):
    photo = samples.write(tmp_path / "my photo.tif", samples.scene(300, 400)[0])
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MAPTRIAGE_DEMO_IMAGE", photo.name)
    assert demo.main() == 0
    preview = tmp_path / "demo/results/my photo/preview.png"
    assert f"Open {preview}" in capsys.readouterr().out
    outline = np.abs(imread(preview)[..., :3] - np.array([0xFF, 0x17, 0x44]) / 255).max(axis=-1) < 0.01
    assert outline.sum() > 1000
