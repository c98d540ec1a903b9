"""The queues, journals, taught model and samples that release 0.3.0 wrote still open, and give what they did then."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import asdict

import pytest

from maptriage.engine import Review, audit, report, teach
from maptriage.engine.review.session import ReviewSession
from maptriage.engine.runtime.engine_dir import EngineDir
from maptriage.engine.teaching.sample_document import SampleDocument
from tests.compatibility.comparing import RELEASE_0_3, differences, released
from tests.compatibility.release_0_3_0 import results, taught_weights
from tests.compatibility.results import model_output

TAUGHT = released("taught", RELEASE_0_3)


@pytest.fixture
def copy(tmp_path):
    return lambda name: shutil.copytree(RELEASE_0_3 / name, tmp_path / name)


def column(path, query):
    with closing(sqlite3.connect(path)) as connection:
        return [row[0] for row in connection.execute(query)]


def test_the_files_hold_every_version_of_a_queue_and_every_new_kind_of_row(copy):
    folders = [copy(name) for name in results.QUEUES]
    version = "SELECT value FROM maptriage WHERE key = 'format_version'"
    assert {int(value) for folder in folders for value in column(folder / "queue.gpkg", version)} == {2, 3}
    journals = [path for folder in folders for path in folder.glob("*.decisions.sqlite")]
    kinds, origins = (
        {x for path in journals for x in column(path, f"SELECT {name} FROM decisions")} for name in ("kind", "origin")
    )
    assert kinds >= {"revoke", "restore", "attributes", "rejection", "points", "assignment", "reopening", "settlement"}
    assert origins == {None, "drawn", "outlined", "suggested", "similar"}


@pytest.mark.parametrize("name", results.QUEUES)
def test_a_released_review_gives_the_same_decisions_delivery_and_accuracy(copy, name, tmp_path):
    found = results.everything(copy(name) / "queue.gpkg", tmp_path / "out")
    assert differences(released(name, RELEASE_0_3), found, tolerance=1e-6) == []


def test_a_released_team_review_can_be_continued(copy, tmp_path):
    queue = copy("team") / "queue.gpkg"
    ana, auditor = Review(queue, "ana"), Review(queue, results.AUDITOR)
    before, answers = len(ana.decisions()), auditor.answers()
    assert ana.redo().note == "Undone as a group."
    assert len(ana.decisions()) == before + 2

    audit(queue, add=6, sheet=["west"])
    for point in auditor.points():
        if point.point_id not in answers:
            auditor.answer(point.point_id, point.stratum)
    assert answers.items() < auditor.answers().items()
    assert [sheet.answered for sheet in report(queue, tmp_path / "out").sheets] == [30, 34]


@pytest.fixture
def taught(copy):
    folder = copy("taught")
    taught_weights.put_back_starter(folder / "model", TAUGHT["starter"])
    return folder


def test_a_released_taught_model_keeps_its_hash_and_its_probabilities(taught, tmp_path):
    output = model_output(taught / "model", taught / "photo.tif", tmp_path / "out")
    assert differences(TAUGHT["output"], output, tolerance=5e-3) == []


def test_teaching_goes_on_from_a_released_model_and_released_samples(taught, tmp_path):
    document = SampleDocument.open(taught / "samples.geojson")
    assert (document.current.legend.names, document.current.counts()) == (["Land", "Road", "Forêt"], [5, 5, 5])
    assert document.photos == [taught / "photo.tif"]
    result = teach(document.photos, document.path, tmp_path / "next", model=taught / "model")
    card = json.loads((result.model / "card.json").read_bytes())
    assert [item["name"] for item in card["legend"]] == ["Land", "Road", "Forêt"]


def test_a_released_bookmark_and_record_of_the_engine_are_read_whole(copy):
    profile = copy("profile")
    (path,) = (profile / "bookmarks").glob("*.json")
    stored = json.loads(path.read_bytes())
    assert differences(stored, asdict(ReviewSession(copy("team") / "queue.gpkg", "ana", path.parent).bookmark)) == []

    stored = json.loads((profile / "engine" / "engine.json").read_bytes())
    del stored["format_version"]
    assert differences(stored, asdict(EngineDir(profile / "engine").record())) == []
