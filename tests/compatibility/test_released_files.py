"""The queues, journals, model and profile that release 0.2.0 wrote still open, and deliver what they did then."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import asdict

import pytest
import shapely

from maptriage.engine import Review, apply, report, run
from maptriage.engine.review.session import ReviewSession
from maptriage.engine.runtime.engine_dir import EngineDir
from tests.compatibility import results
from tests.compatibility.comparing import RELEASE, RELEASES, differences, released

ANA, BO = results.REVIEWERS


@pytest.fixture
def copy(tmp_path):
    """Copy one of the release's folders, since even reading a journal opens it for writing."""
    return lambda name: shutil.copytree(RELEASE / name, tmp_path / name)


@pytest.fixture(params=results.QUEUES)
def name(request):
    return request.param


@pytest.fixture
def queue(copy, name):
    return copy(name) / "queue.gpkg"


def journal_rows(queue):
    """Read the rows of each journal by its file's name, without the engine."""
    rows = {}
    for path in queue.parent.glob("*.decisions.sqlite"):
        with closing(sqlite3.connect(path)) as connection:
            connection.row_factory = sqlite3.Row
            rows[path.name] = [dict(row) for row in connection.execute("SELECT * FROM decisions ORDER BY number")]
    return rows


def test_the_journals_hold_every_kind_of_row(queue, name):
    journals = journal_rows(queue)
    rows = [row for journal in journals.values() for row in journal]
    corrections = ["unit", "shape"] if name == "tiles" else ["unit", "shape", "object"]
    assert len(journals) == 2
    assert {(row["kind"], row["verdict"], row["from_class"] is not None) for row in rows} == {
        *(("verdict", verdict, False) for verdict in ("correct", "corrected", "wrong", "unsure")),
        *(("answer", verdict, False) for verdict in ("correct", "wrong", "unsure")),
        *((kind, "corrected", restricted) for kind in corrections for restricted in (False, True)),
        *((kind, None, False) for kind in ("undo", "redo")),
    }
    unused = {column for column in rows[0] if all(row[column] is None for row in rows)}
    assert unused == ({"object_id"} if name == "tiles" else set())


def test_a_released_review_opens_with_its_units_and_decisions(queue, name):
    assert differences(released(name)["review"], results.review_state(queue)) == []


def test_a_released_review_delivers_the_same_pixels_and_polygons(queue, name, tmp_path):
    assert differences(released(name)["delivery"], results.delivery(queue, tmp_path / "out")) == []


def test_a_released_review_reports_the_same_point_estimates(queue, name, tmp_path):
    estimates, _ = results.report_figures(queue, tmp_path / "out")
    assert differences(released(name)["report"], estimates) == []


def test_a_released_review_reports_the_same_standard_errors_and_verdict(queue, name, tmp_path):
    """The release's intervals came from a wrong formula, so their ends and what follows from them are not compared."""
    _, intervals = results.report_figures(queue, tmp_path / "out")
    kept = {
        place: {key: figures[key] for key in ("se", "verdict") if key in figures}
        for place, figures in released(name)["intervals_and_verdict"].items()
    }
    assert differences(kept, intervals) == []


def test_released_rows_can_be_undone_and_redone(queue, name, tmp_path):
    ana, bo, expected = Review(queue, ANA), Review(queue, BO), released(name)
    assert ana.redo() is None
    undone = ana.undo()
    assert undone.note == "Undone and redone."
    remaining = [key for key in expected["review"]["decisions"]["decision_id"] if key != undone.decision_id]
    assert [row.decision_id for row in bo.decisions()] == remaining
    assert results.delivery(queue, tmp_path / "undone")["rasters"] != expected["delivery"]["rasters"]

    assert ana.redo() == undone
    assert differences(expected["delivery"], results.delivery(queue, tmp_path / "redone")) == []
    assert bo.redo().note == "Undone."
    assert ana.decisions()[-1].note == "Undone."


def test_a_released_review_can_be_continued_and_delivered(queue, name, tmp_path):
    stored, rows, review = queue.read_bytes(), journal_rows(queue), Review(queue, ANA)
    unit = next(unit for unit in review.units(everyone=True) if unit.unit_id not in review.verdicts())
    point, details = review.points(everyone=True)[2], {"seconds": 2, "note": "Later.", "changed_pixels": 3}
    review.decide(unit.unit_id, "wrong", **details)
    review.answer(point.point_id, "Road", **details)
    review.relabel(unit.unit_id, "Land", **details)
    if name != "tiles":
        review.relabel_object(unit.unit_id, "Land", **details)
    review.draw(shapely.Point(point.x, point.y).buffer(1000), "Road", **details)

    added = Review(queue, BO).decisions()[len(released(name)["review"]["decisions"]["kind"]) :]
    assert [(row.seconds, row.note, row.changed_pixels) for row in added] == [(2, "Later.", 3)] * (
        4 + (name != "tiles")
    )
    assert (review.verdicts()[unit.unit_id], review.answers()[point.point_id]) == ("corrected", 20)
    for path in apply(queue, tmp_path / "out").rasters:
        assert set(results.class_raster(path)["codes"]) - {255} == {20}
    areas = report(queue, tmp_path / "out").mapped_areas
    assert areas["after"]["Road"] == pytest.approx(sum(areas["before"].values()))

    assert queue.read_bytes() == stored
    assert differences(rows, {key: now[: len(rows[key])] for key, now in journal_rows(queue).items()}) == []


def test_running_a_released_job_again_keeps_its_rasters_and_its_queue(copy):
    folder, options = copy("tiles"), {"passes": 3, "tile_size": 16, "audit": 15, "reviewers": results.REVIEWERS}
    photos = [folder / "west.tif", folder / "east.tif"]
    result = run(photos, folder, model=copy("model"), measures=["risk"], **options, **results.SEGMENTING)
    assert [result.skipped, *(sheet.skipped for sheet in result.sheets)] == [True, True, True]


def test_a_released_model_keeps_its_hash_and_its_probabilities(copy, tmp_path):
    output = results.model_output(copy("model"), copy("tiles") / "west.tif", tmp_path / "out")
    assert differences(released("model"), output, tolerance=1e-3) == []


def test_a_released_bookmark_brings_the_reviewer_back_to_their_place(copy):
    (path,) = (copy("profile") / "bookmarks").iterdir()
    stored = json.loads(path.read_bytes())
    reopened = ReviewSession(copy("tiles") / "queue.gpkg", ANA, path.parent)
    assert reopened.unit.unit_id == stored["key"]
    assert differences(stored, asdict(reopened.bookmark)) == []


def test_a_released_record_of_the_engine_still_names_its_python(copy):
    folder = copy("profile") / "engine"
    stored = json.loads((folder / "engine.json").read_bytes())
    del stored["format_version"]
    assert differences(stored, asdict(EngineDir(folder).record())) == []


@pytest.mark.parametrize("release", RELEASES.values(), ids=RELEASES)
def test_the_released_files_are_small_and_name_no_folder_of_a_developer(release):
    files = [path for path in release.rglob("*") if path.is_file() and path.suffix not in (".py", ".pyc")]
    assert sum(path.stat().st_size for path in files) < 1_100_000
    for path in files:
        assert not [x for x in (b"/work", b"/root", b"/tmp", b"/home") if x in path.read_bytes()], path


def test_the_comparison_of_results_notices_a_change():
    old = {"rows": ["01", "11"], "area": 2.0}
    assert differences(old, {**old, "area": 2.0 + 1e-12, "added": 1}) == []
    for change in ({"rows": ["01", "10"]}, {"rows": ["01", "11", "11"]}, {"area": 2.001}, {"area": None}):
        assert differences(old, {**old, **change})
