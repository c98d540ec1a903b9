"""Runs inside the QGIS desktop: times the Team tab on the review that ``team_tab.py`` has prepared."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from qgis.PyQt.QtWidgets import QApplication
from qgis.utils import plugins

from scripts.desktop_driver import OUT, Steps, arrange, drawn, run

dock = plugins["maptriage"].dock
seconds: dict[str, tuple[float, float]] = {}


@contextmanager
def timed(step: str) -> Iterator[None]:
    """Record the wall-clock and the CPU time of the block and of the repaint that follows it."""
    start = time.perf_counter(), time.thread_time()
    yield
    QApplication.sendPostedEvents()
    dock.repaint()
    seconds[step] = time.perf_counter() - start[0], time.thread_time() - start[1]


def steps() -> Steps:
    """Time opening the review, the tab and its views, and following a new decision."""
    yield from arrange()
    dock.start_page.reviewer.setText("lead")
    with timed("Opening the review"):
        dock.open_queue(Path((OUT / "queue.txt").read_text()))
    yield from drawn()
    session, team = dock.controller.session, dock.controller.team
    with timed("Opening the Team tab"):
        dock.controller.page.tabs.setCurrentWidget(team.tab)
    assert len(team.tab.people.rows) == len(session.info.settings["reviewers"])
    yield from drawn()
    with timed("Showing the sheets"):
        team.tab.view_buttons["sheets"].click()
    with timed("Opening the dialog that adds audit points"):
        team.tab.buttons["audit"].click()
    team.dialog.reject()
    session.review.decide(1, "unsure")
    with timed("Following a new decision"):
        team.refresh()
    session.review.undo()
    return seconds


run(steps())
