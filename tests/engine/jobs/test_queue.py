"""How the ``queue`` job finds moved files, and what it stores about itself."""

import sqlite3
from contextlib import closing

import maps
import samples
from rasterio.transform import from_origin
from samples import refused, write

from maptriage.engine import queue, run
from maptriage.engine.store.queue_info import read_info


def test_uncertainty_pairs_by_run_and_files_may_move(photo, small, tmp_path):
    second = write(tmp_path / "in" / "two.tif", samples.scene(seed=1)[0], transform=from_origin(0, 0, 1, 1))
    result = run([photo, second], tmp_path / "out", tile_size=50, **small)
    moved = result.queue.parent.rename(tmp_path / "moved")
    classes = sorted(moved.glob("*_classes.tif"))
    assert queue(classes, moved / "queue.gpkg", tile_size=50).queue_id == result.queue_id
    assert [source.photo for source in read_info(moved / "queue.gpkg").sources] == ["../in/photo.tif", "../in/two.tif"]

    renamed = [(moved / f"{stem}_uncertainty.tif").rename(tmp_path / f"{stem}.tif") for stem in ("two", "photo")]
    shuffled = queue(classes, moved / "again.gpkg", uncertainty=renamed, tile_size=50)
    assert maps.table(shuffled.queue).equals(maps.table(moved / "queue.gpkg"))
    with refused("foreign_uncertainty"):
        queue(classes[0], moved / "wrong.gpkg", uncertainty=renamed[0])
    with refused("not_classes"):
        queue(renamed[0], moved / "wrong.gpkg")


def test_a_queue_from_a_later_version_says_so(tmp_path):
    path = maps.build(tmp_path, maps.noisy())
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE maptriage SET value = '2' WHERE key = 'format_version'")
    with refused("newer_format"):
        read_info(path)


def test_overwrite_links_a_queue_to_a_moved_photo(photo, small, tmp_path):
    first = run(photo, tmp_path / "out", **small)
    queue(first.sheets[0].classes, first.queue, image=photo.rename(tmp_path / "moved.tif"), overwrite=True)
    assert read_info(first.queue).sources[0].photo == "../moved.tif"


def test_default_settings_are_those_that_the_first_release_stored(tmp_path):
    """The settings are part of the signature, so one more would make every stored queue count as out of date."""
    path = maps.build(tmp_path, maps.noisy())
    released = "audit audit_scope class_weights max_size measure min_size policy reviewers seed statistic tile_size"
    assert sorted(read_info(path).settings) == [*released.split(), "unit", "unit_cost", "units"]
