import numpy as np
import samples
from samples import write

from maptriage.engine.datasets.folders import read_folders
from maptriage.engine.legend import read_legend
from maptriage.engine.options import TrainOptions
from maptriage.engine.progress import Progress
from maptriage.engine.training.crops import Crops
from maptriage.engine.training.scenes import read_scenes
from maptriage.engine.training.tiled_cache import tiled


def test_a_large_picture_is_cropped_from_a_tiled_copy(legend, tmp_path):
    pixels, labels = (np.tile(part, (11, 9)) for part in samples.scene())
    write(tmp_path / "data/image/a.jpg", pixels)
    write(tmp_path / "data/label/a.png", labels)
    options, tiles = TrainOptions(crop_size=64), {"train": read_folders(tmp_path / "data")}
    (scenes,) = read_scenes(tiles, read_legend(legend), samples.card(), options, Progress.of(None))
    with tiled(scenes, Progress.of(None)) as copies:
        assert copies[0].tile.image.suffix == copies[0].tile.label.suffix == ".tif"
        np.testing.assert_equal(Crops(copies, options).crop(1), Crops(scenes, options).crop(1))
    assert not copies[0].tile.image.exists()
