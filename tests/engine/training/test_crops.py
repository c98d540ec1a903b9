import numpy as np
import pytest
import samples
from samples import write

from maptriage.engine.datasets.folders import read_folders
from maptriage.engine.legend import read_legend
from maptriage.engine.options import TrainOptions
from maptriage.engine.progress import Progress
from maptriage.engine.training.crops import Crops
from maptriage.engine.training.scenes import read_scenes


def test_augmented_labels_stay_on_their_pixels(dataset, legend):
    options = TrainOptions(crop_size=64, scale_jitter=2)
    tiles = {"train": [tile for tile in read_folders(dataset) if tile.partition == "train"]}
    (scenes,) = read_scenes(tiles, read_legend(legend), samples.card(), options, Progress.of(None))
    for pixels, labels in map(Crops(scenes, options).crop, range(30)):
        assert pixels.shape == (3, 64, 64)
        assert np.mean((pixels.argmax(axis=0) == labels)[labels != 255]) > 0.95


def test_balanced_sampling_finds_a_rare_class(legend, tmp_path):
    labels = np.full((1024, 1024), 10, np.uint8)
    labels[:128, :128] = 20
    write(tmp_path / "data/image/a.tif", np.full((3, 1024, 1024), 99, np.uint8))
    write(tmp_path / "data/label/a.tif", labels)

    def share(balance):
        options, tiles = TrainOptions(crop_size=32, class_balance=balance), {"train": read_folders(tmp_path / "data")}
        (scenes,) = read_scenes(tiles, read_legend(legend), samples.card(), options, Progress.of(None))
        return np.mean([labels == 1 for _, labels in map(Crops(scenes, options).crop, range(150))])

    assert share(0) < 0.06
    assert share(1) == pytest.approx(0.5, abs=0.12)
