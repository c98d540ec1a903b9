"""Outlines, suggestions and the offer of SAM in the dock. The test plays the server, and so decides when it answers."""

import time
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from qgis.core import QgsGeometry, QgsPointXY
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtTest import QTest

SHIFT, CTRL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier


class Server:
    """Keeps the dock's latest request of each name, and the clock by which the dock judges what has been seen."""

    def __init__(self, desktop, module, monkeypatch):
        self.desktop, self.requests, self.now = desktop, {}, 100.0
        monkeypatch.setattr(desktop.dock.server, "request", self._request)
        monkeypatch.setattr(desktop.dock.server, "state", module("ui.setup.server").ServerState.READY)
        for name in ("selection_builder", "suggestion_controller"):
            monkeypatch.setattr(module(f"ui.dock.{name}"), "time", SimpleNamespace(monotonic=lambda: self.now))
        self._module = module

    def _request(self, name, arguments, on_result=None, on_error=None, **_):
        self.requests[name] = SimpleNamespace(arguments=arguments, answer=on_result, fail=on_error)

    def square(self, side, col=0, row=0):
        """With its corner at a pixel counted from the corner of the item's tile."""
        left, top = np.add(self.desktop.origin(), (col, row)).tolist()
        corners = self.desktop.controller.review_canvas.sheets[0].corners((top, left, top + side, left + side))
        return bytes(QgsGeometry.fromPolygonXY([[QgsPointXY(*corner) for corner in corners.tolist()]]).asWkb())

    def outline(self, *squares, name="outlines.at", source="similar", final=True, then=1.0):
        outlines = [{"wkb": wkb, "source": source, "pixels": 0} for wkb in squares]
        self.requests.pop(name).answer({"outlines": outlines, "mapped": 10, "final": final, "large_object": True})
        self.now += then

    def suggest(self, side, then=1.0):
        self.desktop.settle()
        session, wkb = self.desktop.session, self.square(side)
        basis = self._module("engine.review.suggestions").suggestion_basis(session.review, session.unit.unit_id, wkb)
        fields = {"unit_id": session.unit.unit_id, "sheet": 0, "wkb": wkb, "new_class": 20, "only": 10}
        found = {**fields, "pixels": side**2, "area": side**2 / 4, "source": "model", "basis": basis}
        self.requests.pop("suggest.next").answer({"suggestion": found})
        self.now += then


@pytest.fixture
def server(photo_outlines, desktop, module, monkeypatch, queue_of):
    server = Server(desktop, module, monkeypatch)
    desktop.open(queue_of())
    return server


def saved(desktop):
    return [(row.kind, row.origin, row.changed_pixels) for row in desktop.session.review.decisions()]


@pytest.mark.parametrize("confirm", ["2", "Return"])
def test_a_class_that_comes_before_the_outline_waits_until_that_is_seen(confirm, server, desktop):
    desktop.click(2, 2)
    desktop.press("2", "2", "c")
    server.outline(server.square(5), then=0)
    desktop.press(confirm)
    assert saved(desktop) == []
    assert "Not saved yet" in desktop.controller.page.status.text()
    server.now += 1
    desktop.press(confirm)
    assert saved(desktop) == [("shape", "outlined", 25)]


@pytest.mark.parametrize(("keys", "seconds", "pixels"), [("", 1.0, 49), ("", 0.2, 25), ("[", 1.0, 9)])
def test_sams_outline_replaces_only_one_that_the_reviewer_has_not_taken(keys, seconds, pixels, server, desktop):
    desktop.click(2, 2)
    server.outline(server.square(5), server.square(3), final=False)
    desktop.press(*keys)
    server.outline(server.square(7), name="outlines.refine", source="sam", then=seconds)
    desktop.press("2")
    assert saved(desktop) == [("shape", "outlined", pixels)]


@pytest.mark.parametrize("reason", ["slow", "dead"])
def test_without_an_answer_the_click_selects_the_maps_object(reason, server, desktop, module):
    desktop.click(16, 16)
    if reason == "dead":
        server.requests["outlines.at"].fail(module("engine.errors").MapTriageError("server_died", status=9, output=""))
    desktop.wait(lambda: desktop.controller.review_canvas.selection)
    server.now += 1
    desktop.press("2")
    assert saved(desktop) == [("shape", "outlined", 256)]


def test_the_last_step_is_the_maps_object_and_a_late_answer_selects_nothing(server, desktop):
    desktop.click(16, 16)
    server.outline(server.square(4, 14, 14))
    desktop.press("]")
    bar = desktop.controller.page.selection_bar
    assert (bar.text.text(), bar.outline.text()) == ("64 m², now Forest 100%.", "The map's object, 2 of 2")
    desktop.click(2, 2)
    late = server.square(5)
    desktop.press("n")
    server.outline(late)
    assert not (desktop.controller.review_canvas.selection or bar.isVisible())


def test_a_selection_that_comes_to_nothing_never_relabels_the_item(server, desktop):
    for modifier in (Qt.KeyboardModifier.NoModifier, CTRL):
        desktop.click(2, 2, modifier)
        server.outline(server.square(5))
    desktop.press("2")
    assert saved(desktop) == []
    desktop.press("Ctrl+Z", "2")
    assert saved(desktop) == [("shape", "outlined", 25)]


def test_a_selection_warns_of_earlier_work_and_only_follows_the_click(server, desktop):
    desktop.press("o")
    desktop.click(2, 2)
    server.outline(server.square(10))
    desktop.press("2")
    fixed = desktop.origin()
    desktop.press("c")
    desktop.settle()
    desktop.click(16, 16)
    assert desktop.controller.page.decide_tab.tools.buttons["only"].isChecked()
    server.outline(server.square(10))
    assert desktop.controller.page.decide_tab.only.currentData() == 30
    desktop.click(2, 2, SHIFT)
    server.outline(server.square(4, *np.subtract(fixed, desktop.origin())))
    desktop.press("o")
    warning = desktop.controller.page.selection_bar.warning.text()
    assert warning.startswith("Includes 4.0 m² in finished items, 4.0 m² in earlier fixes")
    assert saved(desktop)[0] == ("shape", "outlined", 96)


@pytest.mark.parametrize(("key", "is_held"), [("1", False), ("2", True)])
def test_a_class_waits_only_if_what_it_changes_is_out_of_view(key, is_held, server, desktop):
    """The outline is a patch of Forest, with a strip of Land that runs far out of the view."""
    desktop.session.go_to(1)
    desktop.controller.review_canvas.show_item()
    desktop.settle()
    desktop.click(16, 16)
    shapes = [QgsGeometry() for _ in range(41)]
    for shape, square in zip(shapes, [(12, 8, 4), *((8, 8 * step, 0) for step in range(40))]):
        shape.fromWkb(server.square(*square))
    server.outline(bytes(QgsGeometry.unaryUnion(shapes).asWkb()))
    assert "outside the view" in desktop.controller.page.selection_bar.warning.text()
    desktop.press(key)
    assert saved(desktop) == ([] if is_held else [("shape", "outlined", 96)])
    if is_held:
        assert desktop.controller.review_canvas.view().contains(desktop.controller.review_canvas.selection)
        desktop.press(key)
    desktop.press("c")
    assert (len(saved(desktop)), desktop.controller.page.status.text()[-10:]) == (2, ": finished")


def test_the_server_is_told_which_items_come_next(server, desktop):
    desktop.controller.page.list_tab.learning.click()
    server.requests.clear()
    desktop.press("n")
    desktop.wait(lambda: "outlines.prepare" in server.requests)
    for _, bounds in server.requests["outlines.prepare"].arguments["places"]:
        box = desktop.controller.review_canvas.item.boundingBox()
        assert bounds == (box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum())
        desktop.press("n")
    assert desktop.session.unit.rank == 6


@pytest.mark.parametrize("key", ["Return", "2"])
def test_a_suggestion_is_hidden_by_a_selection_and_accepted_as_shown(key, server, desktop):
    bar, unit, plain = desktop.controller.page.suggestion_bar, desktop.session.unit, desktop.colour(3, 3)
    server.suggest(6)
    assert bar.text.text() == "The model suggests <b>R&D for 9.0 m² of Land."
    assert desktop.colour(3, 3) != plain
    desktop.click(28, 28)
    desktop.press("Return")
    assert (bar.isVisible(), desktop.colour(3, 3)) == (False, plain)
    desktop.press("Esc", "Esc", "Return")  # It has only just come back.
    assert desktop.session.review.own_rows == []
    server.now += 1
    desktop.press(key)
    assert (saved(desktop), desktop.session.unit, bar.isVisible()) == ([("shape", "suggested", 36)], unit, False)


@pytest.mark.parametrize(("key", "seconds", "rejections"), [("Esc", 1, 1), ("c", 1, 1), ("c", 0.1, 0), ("n", 1, 0)])
def test_escape_or_a_verdict_rejects_a_suggestion_that_was_seen(key, seconds, rejections, server, desktop):
    unit = desktop.session.unit
    server.suggest(6, then=seconds)
    desktop.press(key)
    assert len(desktop.session.review.rejections(unit.unit_id)) == rejections
    assert desktop.controller.review_canvas.overlay.suggestion is None


def test_enter_accepts_an_item_from_check_and_moves_on(desktop, queue_of, module, monkeypatch):
    rules = module("engine.review.suggestions")
    stored = rules.stored_suggestion
    monkeypatch.setattr(rules, "is_check_queue", lambda _: True)
    monkeypatch.setattr(rules, "stored_suggestion", lambda review, unit: stored(review, replace(unit, runner_up=20)))
    desktop.open(queue_of())
    first = desktop.session.unit
    desktop.press("Return")
    assert saved(desktop) == [("unit", "suggested", 1024)]
    assert desktop.session.unit != first


def test_sam_is_offered_once_and_its_download_can_be_cancelled(server, desktop, module, monkeypatch):
    calls, page = [], desktop.controller.page

    def download(python, name, arguments, feedback, proxy):
        calls.append(name)
        while not feedback.cancelled():
            time.sleep(0.01)
        raise module("engine.errors").Cancelled

    monkeypatch.setattr(module("ui.dock.sam_download"), "call_server", download)
    server.requests["outlines.status"].answer({"sam": "missing", "name": "facebook/sam", "megabytes": 156})
    offers = []
    for _ in range(2):
        offers.append("sam" in desktop.messages)
        desktop.click(2, 2)
        server.outline(server.square(5))
        offers.append("sam" in desktop.messages)
        desktop.dock.message_bar.withdraw("sam")
    assert (offers, calls) == ([False, True, False, False], [])
    QTest.mouseClick(page.selection_bar.get_sam, Qt.MouseButton.LeftButton)
    assert "156 MB" in desktop.messages["sam"]
    desktop.dock.message_bar.withdraw("temporary")
    desktop.remedy()
    desktop.wait(lambda: calls)
    page.download_bar.stop.click()
    desktop.wait(lambda: page.download_bar.task is None)
    assert (calls, page.selection_bar.get_sam.isVisible()) == (["outlines.download"], True)
