"""Writes the files in this folder from synthetic imagery, with release 0.3.0 and no later code.

The files stand for what users already have, so they are not written again when a test fails. This script records how
they were made. It was run from the repository's root as

    python -m tests.compatibility.release_0_3_0.generate /data/job

Rasters record the path of their photo, which is why it works in an empty folder with a neutral name. The decisions
are scripted. ``generate_qgis.py`` writes ``qgis_interface.json``.
"""

import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import geopandas
import numpy as np
import shapely

import maptriage
from maptriage.engine import Review, Team, audit, check, queue, reassign, reopen, run, suggestion_for, teach
from maptriage.engine.legend import LandClass
from maptriage.engine.review.session import ReviewSession
from maptriage.engine.runtime.engine_dir import EngineDir, EngineRecord, requirements_digest
from maptriage.engine.teaching.sample_document import SampleDocument
from maptriage.engine.teaching.sample_set import Sample, SampleSet
from tests.compatibility import interface
from tests.compatibility.comparing import RELEASE, RELEASE_0_3, to_json
from tests.compatibility.release_0_2_0.generate import CODES, LEFT, PIXEL, TOP, WIDTH, box, other, scene, write_raster
from tests.compatibility.release_0_3_0 import results, taught_weights
from tests.compatibility.results import REVIEWERS, SEGMENTING, model_output

NAMES = ("Land", "Road", "Forêt")
FOLDERS = (*results.QUEUES, "taught", "profile")


def answer(review, points):
    for index, point in enumerate(points):
        review.answer(point.point_id, other(point.stratum) if index % 7 == 3 else point.stratum, seconds=2)


def make_team_review(folder):
    """Make a queue of two sheets with a risk-stratified audit of each, and use every row that a team can write."""
    sheets = [
        write_raster(folder / "west.tif", scene(0)[0]),
        write_raster(folder / "east.tif", scene(1)[0], LEFT + WIDTH * PIXEL),
    ]
    people = {"reviewers": REVIEWERS, "auditors": [results.AUDITOR], "assign": "sheet", "audit_per_sheet": 24}
    options = {"passes": 3, "tile_size": 16, "measures": ["risk"], **SEGMENTING}
    path = run(sheets, folder, model=RELEASE / "model", **people, **options).queue
    ana, bo, cy = (Review(path, name) for name in (*REVIEWERS, results.AUDITOR))
    own, others = ana.units(), bo.units()
    with ana.group():
        ana.draw(box(3, 3, 13, 11), "Road", origin="outlined", unit_id=own[0].unit_id, seconds=5)
        ana.draw(box(20, 3, 26, 9), "Road", only="Land", origin="similar")
    ana.draw(box(60, 20, 70, 28), "Forêt", origin="suggested")
    ana.reject_suggestion(own[1].unit_id, box(30, 20, 34, 24), "Road", note="A shadow.")
    ana.draw(box(0, 0, 96, 4), "Land", note="Revoked.")
    ana.relabel(own[2].unit_id, other(own[2].mapped), note="Revoked and restored.")
    revoked, restored = ana.decisions()[-2:]
    bo.revoke(revoked.decision_id, note="A slip.")
    ana.revoke(restored.decision_id)
    ana.restore(restored.decision_id)
    with ana.group():
        ana.draw(box(40, 20, 44, 24), "Road", note="Undone as a group.")
        ana.draw(box(40, 26, 44, 30), "Road", note="Undone as a group.")
    ana.undo()
    for unit in others[:2]:
        bo.decide(unit.unit_id, "correct", seconds=0.5)
    bo.decide(others[2].unit_id, "unsure", note="=In cloud, 구름")
    bo.decide(others[3].unit_id, "wrong", note="Not fixed.")
    answer(cy, cy.points())
    audit(path, add=10, sheet=["east"])
    answer(cy, [point for point in cy.points() if point.point_id not in cy.answers()])
    reopen(path, reviewer=bo.reviewer, only="correct", to=["ana"], note="Look again.")
    reassign(path, reviewer=bo.reviewer, to=["ana"], items="units", count=1)
    team = Team(path)
    team.settle(next(item for item in team.open_items() if item.reason == "unsure"), to="Road", note="A road.")


def make_checked_review(folder):
    """Check a polygon map in which two parcels have the wrong class, accept one change and edit an attribute."""
    random, size, count = np.random.default_rng(0), 16, 8
    truth = (np.arange(count)[:, None] + np.arange(count) // 2) % 3
    pixels = truth.repeat(size, 0).repeat(size, 1) == np.arange(3)[:, None, None]
    noise = 8 * random.integers(0, 2, pixels.shape[1:])
    photo = write_raster(folder / "photo.tif", 40 + 140 * pixels + noise, compress="deflate")
    mapped = truth.copy()
    mapped[2, 2], mapped[5, 6] = (mapped[2, 2] + 1) % 3, (mapped[5, 6] + 1) % 3
    cells = list(np.ndindex(count, count))
    columns = {
        "id": range(100, 100 + len(cells)),
        "cover": [CODES[mapped[cell]] for cell in cells],
        "cover_name": [NAMES[mapped[cell]] for cell in cells],
        "area": (size * PIXEL) ** 2,
        "storeys": 1,
    }
    parcels = [box(col * size, row * size, (col + 1) * size, (row + 1) * size) for row, col in cells]
    path = folder / "parcels.gpkg"
    geopandas.GeoDataFrame(columns, geometry=parcels, crs="EPSG:2154").to_file(path, SPATIAL_INDEX="NO")
    # Another tool would have written this file, so it may be packed to save room.
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("PRAGMA page_size = 512; VACUUM")
    result = check(path, photo, folder, class_field="cover", audit=15, precision="fp32")
    result.changes.unlink()
    ana = Review(result.queue, "ana")
    first, second = ana.units()[:2]
    found = suggestion_for(result.queue, first.unit_id, ana.reviewer)
    ana.draw(found.wkb, found.new_class, only=found.only, unit_id=first.unit_id, origin="suggested")
    ana.edit_attributes(second.unit_id, {"storeys": 3}, note="Counted anew.")
    ana.draw(shapely.Point(LEFT + 40, TOP - 12).buffer(3, 2), CODES[1])
    answer(ana, ana.points())


def make_banded_review(folder):
    """Queue a third party's raster whose classes are in its second band, with a fill value."""
    classes = scene(4)[1]
    classes[:, :6, :10] = 0
    path = write_raster(folder / "map.tif", np.concatenate([np.full_like(classes, 7), classes]))
    options = {
        "class_band": 2,
        "nodata": ["0"],
        "tile_size": 16,
        "audit": 15,
        "audit_design": "class",
        "policy": "boundary",
    }
    ana = Review(queue(path, folder / "queue.gpkg", **options).queue, "ana")
    ana.draw(box(4, 2, 20, 12), CODES[1])
    answer(ana, ana.points())


def make_taught_model(folder):
    """Save samples as the dock does, and teach a model from them."""
    pixels, (labels,) = scene(5, 64, 64)
    photo, samples = write_raster(folder / "photo.tif", pixels), []
    for code, name in zip(CODES, NAMES):
        rows, cols = np.nonzero(labels == code)
        for index in np.linspace(0, len(rows) - 1, 5).astype(int):
            samples.append(Sample(name, ((LEFT + (cols[index] + 0.5) * PIXEL, TOP - (rows[index] + 0.5) * PIXEL),)))
    classes = tuple(LandClass(*item) for item in zip(CODES, NAMES, ("#e8dcc0", "#636363", "#1a9641")))
    document = SampleDocument(folder / "samples.geojson", [photo], "urn:ogc:def:crs:EPSG::2154")
    document.change(SampleSet(classes, tuple(samples)))
    document.save()
    teach(photo, document.path, folder / "model", legend=document.legend_path, precision="fp32")


def make_profile(work):
    """Write what the plugin keeps outside a job's folder. No public name does, so these are the release's modules."""
    session = ReviewSession(work / "team" / "queue.gpkg", "ana", work / "profile" / "bookmarks")
    session.go_to(session.review.units()[-1].unit_id)
    session.save_position()
    record = EngineRecord("/data/engine/env-1/bin/python", requirements_digest(), "cpu", "/usr/bin/python3")
    EngineDir(work / "profile" / "engine").adopt(record)


def save(name, value):
    (RELEASE_0_3 / f"{name}.json").write_text(to_json(value) + "\n", encoding="utf-8")


def record_results(scratch):
    """Record what the release makes of a copy of the files, as the tests will see them."""
    copy = shutil.copytree(RELEASE_0_3, scratch / "copy")
    for name in results.QUEUES:
        save(name, results.everything(copy / name / "queue.gpkg", scratch / name))
    output = model_output(copy / "taught" / "model", copy / "taught" / "photo.tif", scratch / "mapped")
    save("taught", {"output": output, "starter": taught_weights.leave_out_starter(RELEASE_0_3 / "taught" / "model")})
    save("interface", {name: describe() for name, describe in interface.PARTS.items()})


def main(work):
    assert maptriage.__version__ == "0.3.0"
    work.mkdir(parents=True)
    make_team_review(work / "team")
    make_checked_review(work / "checked")
    make_banded_review(work / "banded")
    make_taught_model(work / "taught")
    make_profile(work)
    for name in FOLDERS:
        shutil.rmtree(RELEASE_0_3 / name, ignore_errors=True)
        shutil.copytree(work / name, RELEASE_0_3 / name)
    with tempfile.TemporaryDirectory() as scratch:
        record_results(Path(scratch))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
