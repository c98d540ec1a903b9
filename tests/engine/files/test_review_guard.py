"""No job replaces a review, another job's fresh output or, unasked, an edited delivery."""

import maps
import numpy as np
import pytest
import rasterio
import samples
from samples import refused

from maptriage.engine import Review, apply
from maptriage.engine.files.atomic import folder_for_outputs, staged
from maptriage.engine.files.output_set import OutputSet


def test_a_reviewed_queue_its_journal_and_its_raster_are_never_replaced(tmp_path):
    path = maps.build(tmp_path / "maps", maps.noisy(20, 20))
    Review(path, "ana").decide(1, "correct")
    renamed = path.rename(path.with_name("changes.gpkg"))
    for target in (renamed, path.with_name("queue.ana.decisions.sqlite"), path.with_name("map.tif")):
        with refused("has_decisions"), staged(target) as temporary:
            temporary.write_text("lost")
        with refused("has_decisions"), OutputSet(path.parent, "job", "", True, []).staged([]) as stage:
            (stage / target.name).write_text("lost")
    assert Review(renamed, "ana").verdicts() == {1: "correct"}


@pytest.mark.parametrize("when", ["before staging", "while staging", "in a set"])
def test_a_file_that_appears_during_a_job_is_kept(tmp_path, when):
    target = tmp_path / "map.gpkg"
    with refused("output_appeared"):
        if when == "before staging":
            with folder_for_outputs(tmp_path):
                target.write_text("theirs")
                with staged(target) as temporary:
                    temporary.write_text("ours")
        elif when == "while staging":
            with staged(target) as temporary:
                temporary.write_text("ours")
                target.write_text("theirs")
        else:
            with OutputSet(tmp_path, "job", "", True, []).staged([]) as stage:
                (stage / target.name).write_text("ours")
                target.write_text("theirs")
    assert target.read_text() == "theirs"


def test_an_edit_of_the_same_size_is_noticed_in_a_delivery_and_in_a_photo(tmp_path):
    photo = tmp_path / "photo.tif"
    profile = {"driver": "GTiff", "height": 20, "width": 20, "count": 3, "dtype": "uint8", **samples.PLACE}

    def write_photo(value):
        with rasterio.open(photo, "w", **profile) as dataset:
            dataset.write(np.full((3, 20, 20), value, np.uint8))

    write_photo(50)
    path = maps.build(tmp_path, maps.noisy(20, 20), image=photo)
    Review(path, "ana").decide(1, "correct")
    options = {"out": tmp_path / "out", "dataset": True, "polygons": False}
    raster = apply(path, **options).rasters[0]
    original = raster.read_bytes()
    assert apply(path, **options, overwrite=True).skipped
    raster.write_bytes(original[:-1] + bytes([original[-1] ^ 1]))
    with refused("output_exists"):
        apply(path, **options)
    assert not apply(path, **options, overwrite=True).skipped
    assert raster.read_bytes()[-8:] == original[-8:]
    write_photo(60)
    with refused("output_exists"):
        apply(path, **options)
