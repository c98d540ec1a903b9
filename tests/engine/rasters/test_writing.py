import numpy as np
import pytest
import rasterio
from samples import listing, write

from maptriage.engine import segment
from maptriage.engine.rasters.grid import Grid
from maptriage.engine.rasters.reading import blocks
from maptriage.engine.rasters.writing import Bands, is_whole, new_raster


def test_a_truncated_output_is_written_again(photo, small, tmp_path):
    (sheet,) = segment(photo, tmp_path / "out", **small).sheets
    assert is_whole(sheet.uncertainty)
    sheet.uncertainty.write_bytes(sheet.uncertainty.read_bytes()[:-100])
    assert not is_whole(sheet.uncertainty)
    assert not segment(photo, tmp_path / "out", overwrite=True, **small).sheets[0].skipped
    assert is_whole(sheet.uncertainty)
    assert len(listing(tmp_path / "out")) == 3


@pytest.mark.parametrize(("shape", "factors"), [((1, 1), [4]), ((3, 70), [4]), ((1301, 2111), [4, 8])])
def test_float_overviews_match_gdal_averages_with_fewer_bits(shape, factors, tmp_path):
    values = np.random.default_rng(0).random((2, *shape), np.float32)
    valid = np.indices(shape)[1] >= shape[1] * 0.6 - 1
    ours, theirs = tmp_path / "ours.tif", write(tmp_path / "theirs.tif", np.where(valid, values, np.nan), nodata=np.nan)
    with rasterio.open(theirs, "r+") as dataset:
        with new_raster(ours, ours, Grid.of(dataset), Bands(["a", "b"]), {}, 448) as writer:
            for window in blocks(shape, 448, 896)[::-1]:
                rows, cols = window.toslices()
                writer.write(window, values[:, rows, cols], valid[rows, cols])
        dataset.build_overviews(factors, rasterio.enums.Resampling.average)
    for level in range(len(factors)):
        with rasterio.open(ours, overview_level=level) as found, rasterio.open(theirs, overview_level=level) as wanted:
            np.testing.assert_allclose(found.read(), wanted.read(), rtol=2**-8)
            assert not (found.read().view(np.uint32) % 2**15).any()
