import numpy as np
import samples
from samples import read, refused, write

from maptriage.engine import Review, apply, run, train


def test_reviewed_units_become_a_dataset_that_trains(small, tmp_path, monkeypatch):
    monkeypatch.setattr("maptriage.engine.export.training_chips.CHIP", 64)
    photo = write(tmp_path / "photo.tif", samples.scene()[0])
    path = run(photo, tmp_path / "job", tile_size=32, **small).queue
    review = Review(path, "ana")
    with refused("nothing_to_export"):
        apply(path, tmp_path / "out", dataset=True)
    review.relabel(1, "Road")
    for unit_id, verdict in ((2, "wrong"), (3, "unsure"), (13, "correct")):
        review.decide(unit_id, verdict)
    dataset = apply(path, tmp_path / "out", dataset=True).dataset
    expected = np.full((64, 64), 255)
    expected[:32, :32] = 20
    np.testing.assert_array_equal(read(dataset / "train/label/photo_0_0.tif", 1), expected)
    np.testing.assert_array_equal(read(dataset / "val/image/photo_64_64.tif"), read(photo)[:, 64:, 64:128])
    options = {
        "backbone": "tu-resnet18",
        "decoder_channels": (16, 8, 8),
        "pretrained": False,
        "encoder_depth": 3,
        "crop_size": 32,
        "epochs": 1,
    }
    assert train(dataset, dataset / "legend.csv", tmp_path / "model", **options).best_epoch == 1
