"""Writes the files in this folder from synthetic imagery, with release 0.2.0 (commit 50a85f9) and no later code.

The files stand for what users already have, so they are not written again when a test fails. This script records how
they were made. With the release checked out as RELEASE/maptriage, it was run from outside the repository as

    PYTHONPATH=RELEASE:REPOSITORY python -m tests.compatibility.release_0_2_0.generate /data/job

Rasters record the path of their photo, which is why it works in an empty folder with a neutral name. The decisions
are scripted. There is no ``metrics.json``, because the release never reads one back. ``generate_qgis.py`` writes
``qgis_interface.json``.
"""

import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from importlib import import_module
from pathlib import Path

import geopandas
import numpy as np
import rasterio
import shapely
from rasterio.transform import from_origin
from scipy import ndimage
from transformers import SegformerConfig

import maptriage
from maptriage.engine import Review, calibrate, object_at, queue, run, segment, train
from tests.compatibility import interface, results
from tests.compatibility.comparing import RELEASE, to_json

LEGEND = "code,name,color,background,aliases\n10,Land,#e8dcc0,yes,\n20,Road,#636363,,\n70,Forêt,#1a9641,,71\n"
CODES = [10, 20, 70]
LEFT, TOP, PIXEL, HEIGHT, WIDTH = 650000, 6860000, 0.5, 32, 48
AUDIT = {"audit": 15, "reviewers": results.REVIEWERS}


def write_raster(path, values, left=LEFT, **profile):
    path.parent.mkdir(parents=True, exist_ok=True)
    shape = dict(zip(("count", "height", "width"), values.shape))
    place = {"crs": "EPSG:2154", "transform": from_origin(left, TOP, PIXEL, PIXEL)}
    with rasterio.open(path, "w", dtype="uint8", **shape, **place, **profile) as raster:
        raster.write(values.astype(np.uint8))
    return path


def scene(seed, height=HEIGHT, width=WIDTH):
    """Make a photo of soft patches, in which the brightest band tells the class, and its labels."""
    random = np.random.default_rng(seed)
    indices = ndimage.gaussian_filter(random.random((3, height, width)), (0, 4, 4)).argmax(axis=0)
    pixels = 40 + 140 * (indices == np.arange(3)[:, None, None]) + random.integers(0, 50, (3, height, width))
    return pixels, np.array(CODES)[indices][None]


def box(left, top, right, bottom):
    """Make a rectangle from columns and rows."""
    return shapely.box(LEFT + left * PIXEL, TOP - bottom * PIXEL, LEFT + right * PIXEL, TOP - top * PIXEL)


def make_model(work):
    for seed, partition in enumerate(("train", "val"), 10):
        for kind, values in zip(("image", "label"), scene(seed, 128, 128)):
            write_raster(work / "dataset" / partition / kind / f"{partition}.tif", values, LEFT + 1000 * seed)
    (work / "legend.csv").write_text(LEGEND, encoding="utf-8")
    sizes = {"depths": [1] * 4, "hidden_sizes": [8] * 4, "num_attention_heads": [1] * 4, "mlp_ratios": [1] * 4}
    SegformerConfig(**sizes, sr_ratios=[1] * 4, decoder_hidden_size=8).save_pretrained(work / "tiny-mit")
    network = {"architecture": "segformer", "backbone": str(work / "tiny-mit"), "decoder_channels": (8,)}
    schedule = {"epochs": 25, "crop_size": 32, "batch_size": 4, "learning_rate": 0.01, "pretrained": False}
    train(work / "dataset", work / "legend.csv", work / "trained", **network, **schedule, half=True, precision="fp32")
    calibrate(work / "dataset", work / "trained", work / "model", passes=3, **results.SEGMENTING)
    return work / "model"


def make_queues(work, model):
    """Make a tile queue of two sheets, one with nodata, a polygon queue, and a queue of a third party's polygons."""
    mapping = {"model": model, "passes": 3, **results.SEGMENTING}
    east = scene(1)[0]
    east[:, -6:, -10:] = 0
    sheets = [
        write_raster(work / "tiles" / "west.tif", scene(0)[0]),
        write_raster(work / "tiles" / "east.tif", east, LEFT + WIDTH * PIXEL, nodata=0),
    ]
    run(sheets, work / "tiles", tile_size=16, measures=["risk"], **mapping, **AUDIT)

    photo = write_raster(work / "polygons" / "photo.tif", scene(2)[0])
    run(photo, photo.parent, unit="polygon", min_size=16, max_size=16, **mapping, **AUDIT)

    photo = write_raster(work / "polygon_map" / "photo.tif", scene(3)[0])
    (sheet,) = segment(photo, photo.parent, probabilities=True, measures=["risk"], **mapping).sheets
    parcels = [box(left, top, left + 8, top + 16) for top in (0, 16) for left in range(0, 32, 8)]
    parcels += [box(32, 0, 48, 32).difference(box(36, 4, 44, 12)), box(36, 4, 44, 12)]
    columns = {
        "cover": [CODES[index % 3] for index in range(10)],
        "cover_name": [("Land", "Road", "Forêt")[index % 3] for index in range(10)],
        "parcel": [f"P-{index}" for index in range(10)],
    }
    path = photo.parent / "parcels.gpkg"
    geopandas.GeoDataFrame(columns, geometry=parcels, crs="EPSG:2154").to_file(path, SPATIAL_INDEX="NO")
    # Another tool would have written this file, so it may be packed to save room.
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("PRAGMA page_size = 512; VACUUM")
    opinion = {"probability_raster": sheet.probabilities, "image": photo, "class_field": "cover"}
    queue(path, photo.parent / "queue.gpkg", max_size=16, **opinion, **AUDIT)
    for unused in (sheet.classes, sheet.runner_up, sheet.uncertainty):
        unused.unlink()


def other(code, step=1):
    return CODES[(CODES.index(code) + step) % 3]


def correct_the_map(path, ana, bo):
    """Give every verdict and make every kind of correction, with conflicts on a unit and on a place."""
    units = ana.units(everyone=True)
    objects = [unit.object_id for unit in units]
    cut = max(units, key=lambda unit: objects.count(unit.object_id))
    rest = [unit for unit in units if unit is not cut]
    if cut.object_id is not None:
        ana.relabel_object(cut.unit_id, other(cut.mapped), seconds=6, note="All pieces.")
        bo.relabel_object(cut.unit_id, other(cut.mapped, 2), only=other(cut.mapped))
    ana.decide(rest[0].unit_id, "correct", seconds=4)
    bo.decide(rest[0].unit_id, "wrong", seconds=2.5, note="=A note, with a comma, “quotes” and 한글\non two lines.")
    with ana.batch():
        ana.decide(rest[1].unit_id, "unsure", note="In shadow.")
        ana.decide(rest[2].unit_id, "corrected")
        ana.relabel(rest[3].unit_id, other(rest[3].mapped), seconds=3, changed_pixels=12)
    ana.decide(rest[3].unit_id, "correct")
    bo.relabel(rest[4].unit_id, other(rest[4].mapped), only=rest[4].mapped)
    bo.decide(rest[5].unit_id, "wrong")
    ana.draw(box(3, 3, 13, 11).difference(box(6, 6, 9, 8)), "Road", note="A ring.")
    bo.draw(box(10, 8, 20, 14).wkb, "Forêt")
    slanted = shapely.Polygon([(LEFT + 15.2, TOP - 2.1), (LEFT + 29.7, TOP - 6.3), (LEFT + 18.4, TOP - 13.9)])
    ana.draw(slanted, "Road", only="Land", unit_id=rest[6].unit_id, seconds=9)
    bo.draw(object_at(path, LEFT + 1.25, TOP - 14.25), "Land")
    ana.relabel(rest[7].unit_id, other(rest[7].mapped), seconds=1)
    ana.undo()


def answer_the_audit(ana, bo, finish):
    """Give every kind of answer. Unless the audit is to be finished, the last answer waits for its turn."""
    points = ana.points(everyone=True)
    for index, point in enumerate(points[:-1] if finish else points[:-3]):
        seen = None if index == 2 else other(point.stratum) if index % 5 == 1 else point.stratum
        (ana, bo)[index % 2].answer(point.point_id, seen, seconds=2, map_seen=index == 4)
    bo.answer(points[-1].point_id, points[-1].stratum, out_of_turn=True, note="Ahead of the order.")
    bo.answer(points[0].point_id, other(points[0].stratum))
    wrong = points[1]
    bo.draw(shapely.Point(wrong.x, wrong.y).buffer(0.9, 2), other(wrong.stratum), point_id=wrong.point_id)


def review(path, finish):
    """Leave the first reviewer with a correction that was redone, and the second with one that can be redone."""
    ana, bo = (Review(path, name) for name in results.REVIEWERS)
    correct_the_map(path, ana, bo)
    answer_the_audit(ana, bo, finish)
    ana.draw(box(22, 20, 30, 30), "Forêt", note="Undone and redone.")
    ana.undo()
    ana.redo()
    bo.draw(box(0, 0, 48, 4), "Land", note="Undone.")
    bo.undo()


def make_profile(work):
    """Write what the plugin keeps in a QGIS profile. No public name does, so these are the release's own modules."""
    dock = import_module(".review.sitting", "maptriage.engine")
    sitting = dock.Sitting(work / "tiles" / "queue.gpkg", "ana", work / "profile" / "bookmarks")
    sitting.learn(False)
    sitting.mix(3)
    units, points = sitting.review.units(), sitting.review.points()
    sitting.go_to(units[-2].unit_id)
    sitting.bookmark.target, sitting.bookmark.moved = 0.9, {"west.tif": "/data/photos/west.tif"}
    sitting.bookmark.passed, sitting.bookmark.held = [units[-1].unit_id], [points[-1].point_id]
    sitting.bookmark.seen = sorted({*sitting.bookmark.seen, points[0].point_id})
    sitting.keep()
    home = import_module(".runtime.home", "maptriage.engine")
    record = home.Record("/data/profile/env-1/bin/python", home.pins(), "cpu", "/usr/bin/python3", "/data/wheels")
    home.Home(work / "profile" / "engine").adopt(record)


def save(name, value):
    (RELEASE / f"{name}.json").write_text(to_json(value) + "\n", encoding="utf-8")


def record_results(scratch):
    """Record what the release makes of a copy of the files, as the tests will see them."""
    copy = shutil.copytree(RELEASE, scratch / "copy")
    for name in results.QUEUES:
        path, out = copy / name / "queue.gpkg", scratch / name
        expected = {"review": results.review_state(path), "delivery": results.delivery(path, out)}
        expected["report"], expected["intervals_and_verdict"] = results.report_figures(path, out)
        save(name, expected)
    save("model", results.model_output(copy / "model", copy / "tiles" / "west.tif", scratch / "mapped"))
    parts = {name: describe() for name, describe in interface.PARTS.items()}
    save("interface", {**parts, "exit_statuses": interface.exit_statuses(copy, scratch)})


def main(work):
    assert maptriage.__version__ == "0.2.0"
    assert not RELEASE.is_relative_to(Path(maptriage.__file__).parent), "Put the release first on PYTHONPATH."
    work.mkdir(parents=True)
    make_queues(work, make_model(work))
    for name in results.QUEUES:
        review(work / name / "queue.gpkg", finish=name != "polygons")
    make_profile(work)
    for name in (*results.QUEUES, "model", "profile"):
        shutil.rmtree(RELEASE / name, ignore_errors=True)
        shutil.copytree(work / name, RELEASE / name)
    with tempfile.TemporaryDirectory() as scratch:
        record_results(Path(scratch))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
