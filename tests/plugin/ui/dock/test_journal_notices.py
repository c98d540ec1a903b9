"""The dock names missing and misnamed journals, and refuses decisions on a queue that has been replaced."""

import sqlite3
from contextlib import closing


def test_the_dock_follows_a_colleagues_journal_and_a_replaced_queue(desktop, queue_of, module):
    queue = queue_of()
    with closing(sqlite3.connect(queue)) as connection, connection:
        connection.execute(
            "UPDATE maptriage SET value = json_set(value, '$.reviewers', json('[\"bo\"]')) WHERE key = 'settings'"
        )
    module("engine.review.api").Review(queue, "bo").decide(1, "unsure")
    journal = queue.with_name("queue.bo.decisions.sqlite")
    misnamed = journal.rename(queue.with_name("bo.sqlite"))
    desktop.open(queue)
    assert "No decisions of bo were found" in desktop.messages["missing_journal"]
    assert journal.name in desktop.messages["misnamed_journal"]
    misnamed.rename(journal)
    desktop.controller.sync_other_reviewers()
    assert not {"missing_journal", "misnamed_journal"} & set(desktop.messages)

    with closing(sqlite3.connect(queue)) as connection, connection:
        connection.execute("UPDATE maptriage SET value = '\"another\"' WHERE key = 'queue_id'")
    desktop.press("u")
    assert "has been replaced" in desktop.messages["saving"]
    assert list(queue.parent.glob("*.sqlite")) == [journal]
