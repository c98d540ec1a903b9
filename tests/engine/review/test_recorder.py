"""Groups, origins, and the refusal of decisions on a queue that has been replaced."""

import shutil
from contextlib import suppress

import maps
import pytest
from samples import listing, refused

from maptriage.engine import Review
from maptriage.engine.store import journal_format


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return maps.build(tmp_path_factory.mktemp("recorder") / "job", maps.noisy(), audit=20)


@pytest.fixture
def queue(built, tmp_path):
    return shutil.copytree(built.parent, tmp_path / "job") / built.name


def test_a_group_is_undone_and_redone_as_one_and_a_batch_is_not(queue):
    review = Review(queue, "ana")
    with review.batch():
        for unit_ids in ((1, 2), (3, 4)):
            with review.group():
                review.decide(unit_ids[0], "correct")
                with review.group():
                    review.relabel(unit_ids[1], 10)
        with suppress(KeyError), review.group():
            review.decide(9, "wrong")
            raise KeyError
        review.decide(5, "correct")
        review.decide(6, "correct")
    steps = [(Review(queue, "ana").undo().unit_id, len(review.verdicts())) for _ in range(4)]
    assert steps == [(6, 5), (5, 4), (4, 2), (2, 0)]
    assert [(review.redo().unit_id, len(review.verdicts())) for _ in range(4)] == [(2, 2), (4, 4), (5, 5), (6, 6)]


def test_a_correction_keeps_its_origin_and_marks_only_the_unit_that_it_names(queue):
    review = Review(queue, "ana")
    review.draw(review.geometry(1), 10, origin="similar")
    review.relabel(2, 10, origin="suggested")
    review.relabel(3, 10)
    with refused("unknown_origin"):
        review.relabel(4, 10, origin="guessed")
    assert [row.origin for row in Review(queue, "bo").decisions()] == ["similar", "suggested", "drawn"]
    assert review.verdicts() == {2: "corrected", 3: "corrected"}


def test_a_replaced_queue_refuses_every_decision_before_it_is_written(queue, tmp_path):
    review = Review(queue, "ana")
    outline, other = review.geometry(1), maps.build(tmp_path / "other", maps.noisy(seed=1))
    shutil.copy(queue, tmp_path / "original.gpkg")
    with refused("queue_replaced"), review.batch():
        review.decide(1, "correct")
        shutil.copy(other, queue)
    before = listing(queue.parent)
    for decide in (lambda: review.answer(1, 10), lambda: review.draw(outline, 10), lambda: review.relabel(1, 10)):
        with refused("queue_replaced"):
            decide()
    assert listing(queue.parent) == before
    assert not list(queue.parent.glob("*.sqlite"))
    shutil.copy(tmp_path / "original.gpkg", queue)
    review.decide(2, "wrong")
    assert review.verdicts() == {2: "wrong"}


def test_a_decision_does_not_check_the_earlier_rows_again(queue, monkeypatch):
    review, calls, checksum = Review(queue, "ana"), [], journal_format.checksum
    with review.batch():
        for _ in range(200):
            review.decide(1, "correct")
    monkeypatch.setattr(journal_format, "checksum", lambda *values: calls.append(1) or checksum(*values))
    review.relabel(2, 10)
    assert len(calls) == 3  # One is the header's, and two are the halves of the new row's.
