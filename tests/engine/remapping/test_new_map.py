"""A remap's new rasters and samples, from a draft map that has another pixel size and other codes."""

import maps
import numpy as np
import pytest
import rasterio
import roofs
import samples
from rasterio.transform import Affine
from roofs import BUILDING, FOREST, TILE

from maptriage.engine import MapTriageError
from maptriage.engine.legend import read_legend
from maptriage.engine.models.save_load import load_model
from maptriage.engine.progress import Progress
from maptriage.engine.rasters.tags import Tags
from maptriage.engine.remapping.base_model import find_model
from maptriage.engine.remapping.change_samples import change_samples
from maptriage.engine.remapping.new_map import write_new_sheet
from maptriage.engine.review.state import ReviewState
from maptriage.engine.similar.sheets import ReviewSheets

QUIET = Progress.of(None)


def test_the_new_map_follows_the_draft_except_where_someone_has_decided(tmp_path):
    photo, codes, is_roof = roofs.scene()
    codes[-TILE:] = photo[2, 170, 170] = 255
    image = samples.write(tmp_path / "photo.tif", photo)
    review = ReviewState(maps.build(tmp_path, codes, roofs.LEGEND, tile_size=TILE, image=image), "ana")
    review.decide(1, "correct")
    review.draw(maps.box(TILE, 0, 2 * TILE, TILE), BUILDING, only=FOREST)
    review.catch_up()
    (tmp_path / "other.csv").write_text("code,name\n1,Forest\n2,Building\n3,Land\n")
    tags = Tags("classes", "run", "", read_legend(tmp_path / "other.csv"), str(image), "", {"measures": ["risk"]}, {})
    draft = np.where(is_roof, 2, np.where(codes == FOREST, 1, 3)).astype(np.uint8)[::2, ::2]
    for kind, values in {"classes": draft, "runner_up": draft % 3 + 1, "uncertainty": draft / np.float32(4)}.items():
        samples.write(tmp_path / f"draft_{kind}.tif", values, transform=maps.TRANSFORM * Affine.scale(2))
    (tmp_path / "new").mkdir()
    sheet = write_new_sheet(ReviewSheets(review, {})[0], tmp_path / "draft_classes.tif", tags, tmp_path / "new", QUIET)
    is_roof[:TILE, : 2 * TILE] = is_roof[-TILE:] = False
    with rasterio.open(sheet.classes) as dataset:
        assert np.array_equal(dataset.read(1), np.where(is_roof, BUILDING, codes))
    assert sheet.areas == {(FOREST, BUILDING): pytest.approx(is_roof.sum() * maps.TRANSFORM.a**2, rel=0.01)}
    shown = change_samples([sheet], None, QUIET)
    assert {(x["before"][x["row"], x["col"]], x["after"][x["row"], x["col"]]) for x in shown} == {(2, 1)}
    assert all(x["photo"][..., 2].max() < 255 for x in change_samples([sheet], [0, 170, 170], QUIET))


def test_the_maps_model_is_found_beside_the_review(tmp_path):
    folder = samples.model(tmp_path / "model_1")
    assert find_model(load_model(folder).hash, tmp_path / "review_1" / "queue.gpkg", QUIET) == folder
    with pytest.raises(MapTriageError, match="Locate it"):
        find_model("another", tmp_path / "review_1" / "queue.gpkg", QUIET)
