import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime

import maps
import pytest
from samples import listing, refused

from maptriage.engine import Review


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return maps.build(tmp_path_factory.mktemp("journal") / "job", maps.noisy(), audit=20)


@pytest.fixture
def queue(built, tmp_path):
    return shutil.copytree(built.parent, tmp_path / "job") / built.name


def test_a_row_has_who_when_and_what(queue):
    before = queue.read_bytes()
    review = Review(queue, " Ana ")
    unit = review.units()[0]
    assert review.undo() is None
    assert not list(queue.parent.glob("*.sqlite"))
    review.relabel(unit.unit_id, "forest", seconds=4.5, note="'); DROP TABLE decisions; --")
    (row,) = Review(queue, "Bo").decisions()
    assert (row.reviewer, row.verdict, row.old_class, row.new_class) == ("Ana", "corrected", unit.mapped, 70)
    assert (row.seconds, row.note, row.geometry) == (4.5, "'); DROP TABLE decisions; --", review.geometry(unit.unit_id))
    assert abs((datetime.fromisoformat(row.time) - datetime.now(UTC)).total_seconds()) < 600
    assert queue.read_bytes() == before
    with closing(sqlite3.connect(queue.with_name("queue.Ana.decisions.sqlite"))) as connection:
        assert connection.execute("PRAGMA journal_mode").fetchone() == ("delete",)
        for statement in ("DELETE FROM decisions", "UPDATE decisions SET note = ''"):
            with pytest.raises(sqlite3.IntegrityError, match="append-only"):
                connection.execute(statement)


def test_undo_and_redo_survive_a_restart(queue):
    def fresh():
        return Review(queue, "ana")

    for unit_id, verdict in ((1, "correct"), (2, "wrong"), (1, "unsure")):
        fresh().decide(unit_id, verdict)
    Review(queue, "bo").decide(5, "correct")
    assert [fresh().undo().unit_id for _ in range(2)] == [1, 2]
    assert fresh().verdicts() == {1: "correct", 5: "correct"}
    assert fresh().redo().verdict == "wrong"
    fresh().decide(3, "correct")
    assert fresh().redo() is None
    assert fresh().verdicts() == {1: "correct", 2: "wrong", 5: "correct", 3: "correct"}


def test_two_windows_of_one_reviewer_lose_nothing(queue):
    first, second = Review(queue, "ana"), Review(queue, "ana")
    first.decide(1, "correct")
    second.decide(2, "wrong")
    assert first.undo().unit_id == 2
    Review(queue, "ANA").decide(3, "unsure")
    assert second.verdicts() == {1: "correct", 3: "unsure"}
    assert len(list(queue.parent.glob("*.sqlite"))) == 1


def test_a_shared_queue_lists_its_conflicts(tmp_path):
    queue = maps.build(tmp_path, maps.noisy(), audit=20, reviewers=["ana", "J. O'Neil/2"])
    ana, joe = Review(queue, "Ana"), Review(queue, "J. O'Neil/2")
    assert [unit.rank for unit in joe.units()] == list(range(2, 21, 2))
    assert (len(ana.points()), len(ana.points(everyone=True)), len(Review(queue, "boss").units())) == (10, 20, 20)
    for unit_id, mine, theirs in ((1, "correct", "wrong"), (2, "correct", "correct"), (3, "unsure", "wrong")):
        ana.decide(unit_id, mine)
        joe.decide(unit_id, theirs)
    for review, choice in ((ana, 10), (joe, 20)):
        review.relabel(4, choice)
        review.answer(1, choice)
        review.answer(2, 70)
    assert [(found.unit_id, found.point_id) for found in ana.conflicts()] == [(1, None), (4, None), (None, 1)]
    assert ana.answers() == {1: None, 2: 70}
    joe.answer(1, 10)
    assert len(ana.conflicts()) == 2


def test_a_moved_renamed_or_doubled_review_is_the_same(queue, tmp_path):
    Review(queue, "ana").decide(1, "wrong")
    folder = queue.parent.rename(tmp_path / "Lieferung #2 100%")
    shutil.copy(folder / "queue.ana.decisions.sqlite", folder / "queue.ana (copy).decisions.sqlite")
    renamed = (folder / "queue.gpkg").rename(folder / "final.gpkg")
    review = Review(renamed, "ana")
    review.decide(2, "correct")
    assert [row.unit_id for row in Review(renamed, "bo").decisions()] == [1, 2]


@pytest.mark.parametrize("name", ["queue.ana.decisions (1).sqlite", "queue.ana.decisions - Copy.sqlite"])
def test_a_journal_is_found_under_the_name_of_a_copy(name, queue):
    Review(queue, "ana").decide(1, "wrong")
    queue.with_name("queue.ana.decisions.sqlite").rename(queue.with_name(name))
    assert Review(queue, "bo").verdicts() == {1: "wrong"}


def test_a_damaged_journal_of_a_renamed_queue_is_an_error(queue):
    Review(queue, "ana").decide(1, "wrong")
    journal = queue.with_name("queue.ana.decisions.sqlite")
    journal.write_bytes(journal.read_bytes()[:5000])
    with refused("bad_journal"):
        Review(queue.rename(queue.with_name("north.gpkg")), "ana")


def test_undo_is_refused_in_a_batch(queue):
    review = Review(queue, "ana")
    with refused("step_in_batch"), review.batch():
        review.undo()


def test_a_journal_refuses_another_queue(queue, tmp_path):
    Review(queue, "ana").decide(1, "wrong")
    other = maps.build(tmp_path / "other", maps.noisy(seed=1))
    assert Review(shutil.copy(other, queue.with_name("queue.v2.gpkg")), "ana").decisions() == []
    shutil.copy(other, queue)
    with refused("foreign_journal"):
        Review(queue, "ana")
    queue.with_name("queue.ana.decisions.sqlite").write_text("not a database, but long enough to be looked at" * 9)
    with refused("bad_journal"):
        Review(queue, "bo")


def test_bad_decisions_are_refused_and_leave_nothing(queue):
    review, before = Review(queue, "ana"), listing(queue.parent)
    for code, decide in (
        ("unknown_unit", lambda: review.decide(999, "correct")),
        ("unknown_verdict", lambda: review.decide(1, "fine")),
        ("unknown_class", lambda: review.relabel(1, "Lake")),
        ("unknown_point", lambda: review.answer(21, 10)),
        ("bad_shape", lambda: review.draw("POLYGON", 10)),
        ("bad_seconds", lambda: review.decide(1, "correct", seconds=float("nan"))),
        ("no_object", lambda: review.relabel_object(1, 10)),
        ("reviewer_name", lambda: Review(queue, " ")),
        ("not_a_queue", lambda: Review(queue.with_name("map.tif"), "ana")),
    ):
        with refused(code):
            decide()
    assert listing(queue.parent) == before


def test_a_decision_is_refused_while_the_folder_is_missing(queue, tmp_path):
    review = Review(queue, "ana")
    review.decide(1, "correct")
    away = queue.parent.rename(tmp_path / "away")
    with refused("missing_file"):
        review.decide(2, "correct")
    away.rename(queue.parent)
    review.decide(3, "correct")
    assert list(review.verdicts()) == [1, 3]


def test_a_journal_that_is_deleted_while_in_use_is_written_again_whole(queue):
    review = Review(queue, "ana")
    review.decide(1, "correct")
    queue.with_name("queue.ana.decisions.sqlite").unlink()
    review.decide(2, "correct")
    assert list(Review(queue, "ana").verdicts()) == [1, 2]


# The writers are forked, because starting a hundred interpreters would take most of the test's time.
KILL_WRITERS = """
import itertools, multiprocessing, os, random, sys, time, uuid
from maptriage.engine import Review

def write(reviewer, ready):
    review = Review(sys.argv[1], reviewer)
    ready.send(True)
    for number in itertools.count():
        token = uuid.uuid4().hex
        review.decide(1 + number % 20, "correct", note=token + "." * 5000)
        os.write(1, f"{token} ".encode())

rng = random.Random(0)
for attempt in range(100):
    receiver, sender = multiprocessing.Pipe(duplex=False)
    # Every tenth is a new reviewer, so that some die while they create their journal.
    writer = multiprocessing.get_context("fork").Process(target=write, args=(f"r{attempt // 10}", sender))
    writer.start()
    sender.close()
    assert receiver.recv()
    time.sleep(rng.uniform(0, 0.05 if attempt % 10 else 0.003))
    writer.kill()
    writer.join()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot fork")
def test_a_hundred_killed_writers_lose_no_acknowledged_decision(queue):
    acknowledged = subprocess.check_output([sys.executable, "-c", KILL_WRITERS, queue], text=True).split()
    stored = [row.note[:32] for row in Review(queue, "reader").decisions()]
    assert acknowledged
    assert set(acknowledged) <= set(stored)
    assert len(set(stored)) == len(stored) <= len(acknowledged) + 100
