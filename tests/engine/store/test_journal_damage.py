"""A damaged, missing or half-written journal is named, and never gives other decisions than were made."""

import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import maps
import pytest
import rasterio
from samples import listing, refused

from maptriage.engine import Feedback, MapTriageError, Review, apply, report
from maptriage.engine.files.review_guard import protect_reviews
from maptriage.engine.progress import Progress
from maptriage.engine.store import journal_format
from maptriage.engine.store.journal import Decision, Journal
from maptriage.engine.store.journal_salvage import salvage
from maptriage.engine.store.relocate import copy_review

RELEASED = Path(__file__).parents[2] / "compatibility" / "release_0_2_0" / "tiles"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    queue = maps.build(tmp_path_factory.mktemp("damage") / "job", maps.noisy(), audit=20, reviewers=["ana", "<b>o"])
    review = Review(queue, "ana")
    with review.batch():
        for number in range(38):
            review.relabel(1 + number % 20, (10, 20, 70)[number % 3], note="길 " * 20, seconds=-0.0)
        review.answer(1, 10, map_seen=True)
    review.undo()
    return queue


@pytest.fixture
def queue(built, tmp_path):
    return shutil.copytree(built.parent, tmp_path / "job") / built.name


@pytest.fixture
def journal(queue):
    return queue.with_name("queue.ana.decisions.sqlite")


@pytest.fixture
def released(tmp_path):
    """A queue of release 0.2.0, and the larger of its journals."""
    folder = shutil.copytree(RELEASED, tmp_path / "released")
    return folder / "queue.gpkg", max(folder.glob("*.sqlite"), key=lambda path: len(salvage(path).rows))


def alter(journal, statement):
    with closing(sqlite3.connect(journal)) as connection:
        connection.executescript(f"DROP TRIGGER no_update; DROP TRIGGER no_delete; {statement}")


def pixels(path):
    with rasterio.open(path) as raster:
        return raster.read(1).tolist()


def damaged_versions(whole, cuts, flips):
    rng = random.Random(0)
    for size in (0, 1, 100, 4096, len(whole) - 1, *rng.sample(range(len(whole)), cuts)):
        yield whole[:size]
    for place in (*rng.sample(range(120), flips // 8), *rng.sample([i for i, x in enumerate(whole) if x], flips)):
        yield whole[:place] + bytes([whole[place] ^ 1 << rng.randrange(8)]) + whole[place + 1 :]


def test_cuts_and_flipped_bits_give_the_right_delivery_or_an_error(queue, journal, tmp_path):
    decisions, intact, out = Review(queue, "bo").decisions(), salvage(journal), tmp_path / "out"
    right, delivered = pixels(apply(queue, tmp_path / "right", polygons=False).rasters[0]), 0
    for content in damaged_versions(journal.read_bytes(), 25, 120):
        journal.write_bytes(content)
        try:
            assert pixels(apply(queue, out, polygons=False).rasters[0]) == right
            assert Review(queue, "bo").decisions() == decisions
            shutil.rmtree(out)
            delivered += 1
        except MapTriageError as error:
            assert (error.params["path"], out.exists()) == (str(journal), False)
            found = salvage(journal)
            assert found.problem
            assert found.queue_id in (None, intact.queue_id)
            assert found.rows == [row for row in intact.rows if row in found.rows]
        assert journal.read_bytes() == content
    assert delivered


@pytest.mark.parametrize(
    ("statement", "cause", "lost"),
    [
        ("UPDATE decisions SET new_class = 20 WHERE number = 4", "row 4 has been changed; 39 ", [4]),
        ("DELETE FROM decisions WHERE number = 40", "it has 39 of its 40 rows; 39 ", [40]),
        ("DELETE FROM decisions WHERE number = 7", "row 7 is missing; 39 ", [7]),
        ("DELETE FROM decisions WHERE number = 40; UPDATE journal SET row_count = 39", "does not match", [40]),
        ("UPDATE journal SET queue_id = 'x'", "header has been changed; 40 ", []),
        ("UPDATE journal SET reviewer = 'x'", "header has been changed; 40 ", []),
        ("UPDATE journal SET format_version = 1", "header has been changed; 40 ", []),
    ],
)
def test_an_altered_journal_is_named_with_what_can_be_read(statement, cause, lost, queue, journal, tmp_path):
    rows = salvage(journal).rows
    alter(journal, statement)
    with pytest.raises(MapTriageError, match=f"{cause}.*--carry"):
        apply(queue, tmp_path / "out")
    assert salvage(journal).rows == [row for number, row in enumerate(rows, 1) if number not in lost]


def test_a_destroyed_first_page_costs_no_row(journal):
    intact = salvage(journal)
    journal.write_bytes(bytes(4096) + journal.read_bytes()[4096:])
    found = salvage(journal)
    assert (found.queue_id, found.rows, bool(found.problem)) == (intact.queue_id, intact.rows, True)


def test_a_cut_journal_keeps_its_first_rows_and_takes_no_more(queue, journal):
    review, rows = Review(queue, "ana"), salvage(journal).rows
    os.truncate(journal, journal.stat().st_size - 4096)
    found = salvage(journal)
    assert (found.problem, found.reviewer, found.rows) == ("it is cut short", "ana", rows[: len(found.rows)])
    assert len(found.rows) > 20
    with refused("bad_journal"):
        review.decide(1, "correct")


def test_damage_to_version_1_is_noticed_as_far_as_it_can_be(released):
    queue, journal = released
    whole, rows = journal.read_bytes(), salvage(journal).rows
    for content in damaged_versions(whole, 15, 0):
        journal.write_bytes(content)
        with refused("bad_journal"):
            Review(queue, "bo")
        assert set(salvage(journal).rows) <= set(rows)
    for change in ("new_class = 99", "kind = 'shapf'", "geometry = x'01'", "time = 'x'", "sheet = 9", "unit_id = 999"):
        journal.write_bytes(whole)
        alter(journal, f"UPDATE decisions SET {change} WHERE kind = 'shape'")
        with refused("bad_journal"):
            Review(queue, "bo")


def test_version_1_is_migrated_by_its_next_decision_whole_or_not_at_all(released, monkeypatch):
    queue, journal = released
    whole, old = journal.read_bytes(), salvage(journal)
    review, colleague = Review(queue, old.reviewer), Review(queue, "boss")
    insert = journal_format.insert_rows

    def fail(*arguments):
        insert(*arguments)
        raise sqlite3.OperationalError("database or disk is full")

    with monkeypatch.context() as patch, refused("not_saved"):
        patch.setattr(journal_format, "insert_rows", fail)
        review.decide(1, "wrong")
    assert journal.read_bytes() == whole
    review.decide(1, "unsure")
    new = salvage(journal)
    assert (new.problem, new.rows[:-1], colleague.decisions()[-1]) == (None, old.rows, new.rows[-1])
    assert {type(row.map_seen) for row in new.rows if row.kind == "answer"} == {bool}
    alter(journal, "UPDATE decisions SET note = 'x' WHERE number = 1")
    with refused("bad_journal"):
        Review(queue, "boss")


def test_a_later_kind_or_version_is_refused(queue, journal):
    old = salvage(journal)
    Journal(journal).append(old.queue_id, "ana", lambda: [Decision("x", "ana", "2030", "vote", extra="{}")])
    with refused("unknown_row_kind"):
        Review(queue, "bo")
    assert (salvage(journal).rows, "vote" in salvage(journal).problem) == (old.rows, True)
    alter(journal, "UPDATE journal SET format_version = 3, first_checksum = 'of version 3'")
    with refused("newer_format"):
        Review(queue, "bo")


def test_a_failed_first_decision_leaves_no_file(queue, monkeypatch):
    def fail(*_):
        assert not list(queue.parent.glob("queue.cy.*"))
        raise sqlite3.OperationalError("disk I/O error")

    before = listing(queue.parent)
    monkeypatch.setattr(journal_format, "insert_rows", fail)
    with refused("not_saved"):
        Review(queue, "cy").decide(1, "correct")
    assert listing(queue.parent) == before


def die_in_commit(journal, statement):
    """Leave a hot journal: the small cache makes SQLite write changed pages into the file before the commit."""
    program = (
        "import os, sqlite3, sys; c = sqlite3.connect(sys.argv[1], isolation_level=None); "
        "c.executescript('PRAGMA cache_size = 1; BEGIN; ' + sys.argv[2]); os._exit(0)"
    )
    subprocess.run([sys.executable, "-I", "-S", "-c", program, journal, statement], check=True)
    assert Path(f"{journal}-journal").read_bytes()[:2] == b"\xd9\xd5"


@contextmanager
def another_account(folder):
    """Take away the right to write in a folder. Root, whom permissions do not bind, becomes nobody."""
    user, paths = os.geteuid(), [folder, *folder.iterdir()]
    for path in paths:
        path.chmod(0o555)
    os.seteuid(user or 65534)
    try:
        yield
    finally:
        os.seteuid(user)
        for path in paths:
            path.chmod(0o755)


@pytest.mark.skipif(sys.platform == "win32", reason="It uses POSIX permissions")
def test_colleagues_read_the_committed_rows_of_a_writer_that_died(built, tmp_path):
    with tempfile.TemporaryDirectory() as name:  # Other accounts cannot enter pytest's folders.
        queue = shutil.copytree(built.parent, Path(name), dirs_exist_ok=True) / built.name
        journal, decisions = queue.with_name("queue.ana.decisions.sqlite"), Review(queue, "bo").decisions()
        die_in_commit(journal, "DROP TRIGGER no_update; UPDATE decisions SET new_class = 10, note = zeroblob(9000)")
        hot = journal.read_bytes()
        with another_account(queue.parent):
            assert Review(queue, "bo").decisions() == decisions
            assert salvage(journal).problem is None
        moved = copy_review(queue, tmp_path / "moved", lambda _: True, Progress.of(None))
        assert Review(moved, "bo").decisions() == decisions
        assert journal.read_bytes() == hot
        Review(queue, "ana").decide(1, "wrong")
        assert Review(queue, "bo").decisions()[:-1] == decisions


def test_a_renamed_queue_is_not_replaced_after_its_writer_died(queue, journal):
    renamed = queue.rename(queue.with_name("final.gpkg"))
    die_in_commit(journal, "DROP TRIGGER no_update; UPDATE decisions SET note = zeroblob(9000)")
    with refused("has_decisions"):
        protect_reviews([renamed])


def test_a_copy_of_a_queue_notices_an_emptied_journal_that_is_named_for_the_original(queue, journal):
    os.truncate(journal, 0)
    with refused("bad_journal"):
        Review(shutil.copy(queue, queue.with_name("copy.gpkg")), "bo")


def test_an_unfinished_first_commit_of_version_1_is_not_an_emptied_journal(queue):
    die_in_commit(queue.with_name("queue.cy.decisions.sqlite"), "CREATE TABLE t AS SELECT zeroblob(90000)")
    assert len(Review(queue, "bo").decisions()) == 38
    Review(queue, "cy").decide(1, "wrong")
    assert Review(queue, "bo").decisions()[-1].reviewer == "cy"


class Warnings(Feedback):
    def __init__(self):
        self.found = []

    def warning(self, code, params, message):
        self.found.append((code, params.get("names") or params.get("name")))


def test_missing_and_misnamed_journals_are_reported(queue, journal, tmp_path):
    shutil.copy(journal, queue.with_name("backup.sqlite"))
    Review(queue, "<b>o").decide(2, "unsure")
    name = "queue.%3Cb%3Eo.decisions.sqlite"
    queue.with_name(name).rename(queue.with_name("bo.db"))
    for job in (apply, report):
        job(queue, tmp_path / "out", feedback=(warnings := Warnings()))
        assert warnings.found == [("missing_journal", "<b>o"), ("misnamed_journal", name)]
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert ("of &lt;b&gt;o were found" in page, "bo.db looks like" in page, str(tmp_path) in page) == (1, 1, 0)
    assert len(json.loads((tmp_path / "out" / "report.json").read_bytes())["warnings"]) == 2
    queue.with_name("bo.db").rename(queue.with_name(name))
    apply(queue, tmp_path / "whole", polygons=False, feedback=(warnings := Warnings()))
    assert warnings.found == []
