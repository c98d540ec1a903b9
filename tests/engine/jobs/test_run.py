"""Repeating the ``run`` job in a folder that has results."""

import shutil

import maps
import samples
from samples import listing, refused, write

from maptriage.engine import Review, apply, run, segment


def test_nothing_that_has_decisions_is_replaced(photo, small, tmp_path):
    out = tmp_path / "out"
    first = run(photo, out, **small)
    with refused("output_exists"):
        run(photo, out, policy="boundary", **small)
    (out / "queue.ana.decisions.sqlite").touch()
    before = {name: (out / name).read_bytes() for name in listing(out)}
    with refused("has_decisions"):
        run(photo, out, policy="boundary", overwrite=True, **small)
    with refused("has_decisions"):
        segment(photo, out, overwrite=True, **{**small, "passes": 1})
    assert run(photo, out, overwrite=True, **small).queue_id == first.queue_id
    assert {name: (out / name).read_bytes() for name in listing(out)} == before


def test_a_second_run_completes_a_batch(photo, small, tmp_path):
    late = tmp_path / "late.png"
    write(photo, samples.scene()[0], crs=None, transform=None)
    assert run([photo, late], tmp_path / "out", **small).units == 1
    shutil.copy(photo, late)
    result = run([photo, late], tmp_path / "out", **small)
    assert (result.units, [sheet.skipped for sheet in result.sheets]) == (2, [True, False])
    assert maps.table(result.queue).total_bounds.tolist() == [0, -100, 130, 0]


def test_run_refuses_before_it_segments(photo, small, tmp_path):
    run(photo, tmp_path / "out", **small)
    before = listing(tmp_path / "out")
    other = write(tmp_path / "other.png", samples.scene()[0], crs=None, transform=None)
    with refused("output_exists"):
        run(other, tmp_path / "out", **small)
    with refused("mixed_georeferencing"):
        run([photo, other], tmp_path / "out", overwrite=True, **small)
    assert listing(tmp_path / "out") == before


def test_run_carries_decisions_in_place_and_to_a_new_map_and_restores_a_lost_queue(photo, small, tmp_path):
    queue = run(photo, tmp_path / "out", **small).queue
    Review(queue, "ana").draw(maps.box(0, 0, 9, 9), 70)
    assert run(photo, queue.parent, tile_size=50, carry=queue, **small).carried.corrections == 1
    queue.unlink()
    assert run(photo, queue.parent, tile_size=50, **small).carried.corrections == 1
    other = run(photo, tmp_path / "other", carry=queue, **{**small, "passes": 1}).queue
    for path in (queue, other):
        assert (samples.read(apply(path, path.parent, polygons=False).rasters[0], 1)[:9, :9] == 70).all()
