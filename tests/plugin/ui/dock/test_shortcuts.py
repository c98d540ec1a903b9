from qgis.core import QgsVectorLayer
from qgis.gui import QgsGui, QgsMapToolEdit
from qgis.PyQt.QtCore import QEvent, Qt
from qgis.PyQt.QtGui import QKeyEvent, QKeySequence
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QAction, QApplication


def rows(desktop):
    return desktop.session.review.decisions()


def test_a_hundred_fast_keys_land_on_a_hundred_items_in_order(desktop, queue_of):
    desktop.open(queue_of(audit=40))
    expected = []
    for key in "u2u4" * 25:
        expected.append(desktop.session.bookmark.key)
        desktop.press(key)
        QTest.qWait(20)
    assert [row.unit_id or -row.point_id for row in rows(desktop)] == expected
    assert [row.new_class for row in rows(desktop)] == [None, 20, None, 40] * 25
    assert len(set(expected)) == 100


def test_each_key_saves_and_advances_and_undo_returns(desktop, queue_of):
    desktop.open(queue_of())
    desktop.controller.page.list_tab.learning.click()
    desktop.press("c", "w", "n", "u", "b", "b", "Shift+A", "Alt+4")
    ranks = {unit.unit_id: unit.rank for unit in desktop.session.review.units()}
    assert [(ranks[row.unit_id], row.verdict, row.new_class) for row in rows(desktop)] == [
        (1, "correct", None),
        (2, "wrong", None),
        (4, "unsure", None),
        (3, "corrected", 110),
        (5, "corrected", 400),
    ]
    desktop.press("Ctrl+Z", "Ctrl+Z")
    assert (desktop.session.unit.rank, len(rows(desktop))) == (3, 3)
    desktop.press("Ctrl+Shift+Z")
    assert len(rows(desktop)) == 4
    assert "Corrected, by ana" in desktop.controller.page.item_panel.state.text()


def test_a_pattern_is_shown_and_one_key_shows_more_like_it(desktop, queue_of):
    desktop.open(queue_of())
    page = desktop.controller.page
    desktop.press("m", "2", "2", "2")
    assert not page.more.isVisible()
    desktop.press("2")
    assert (page.status.text(), page.more.isVisible()) == ("4 of the last 4 Land items were <b>R&D.", True)
    assert "The decisions so far suggest" in page.item_panel.reason.text()
    desktop.press("m")
    assert (page.status.text()[:24], page.more.isVisible(), len(rows(desktop))) == (
        "Next come the Land items",
        False,
        4,
    )


def test_keys_are_text_in_the_note_and_a_held_key_decides_once(desktop, queue_of):
    desktop.open(queue_of())
    desktop.press("e")
    QTest.keyClicks(QApplication.focusWidget(), "c2 wun")
    desktop.press("Return")
    desktop.settle()
    assert rows(desktop) == []
    desktop.press("w")
    for _ in range(3):
        repeat = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_W, Qt.KeyboardModifier.NoModifier, "w", True)
        QApplication.sendEvent(QApplication.focusWidget(), repeat)
    assert [(row.verdict, row.note) for row in rows(desktop)] == [("wrong", "c2 wun")]


def test_a_key_can_be_changed_in_the_shortcut_settings(desktop, queue_of):
    desktop.open(queue_of())
    manager, action = QgsGui.shortcutsManager(), desktop.dock.keys.actions["correct"]
    assert manager.setKeySequence(action, "J")
    desktop.press("c", "j")
    manager.setKeySequence(action, manager.defaultKeySequence(action))
    assert len(rows(desktop)) == 1


def test_qgiss_own_undo_and_ours_keep_out_of_each_others_way(desktop, queue_of):
    theirs, undone = QAction(desktop, shortcut=QKeySequence("Ctrl+Z")), []
    theirs.triggered.connect(lambda: undone.append(1))
    desktop.addAction(theirs)
    desktop.open(queue_of())
    desktop.canvas.setFocus()
    desktop.press("c", "c", "Ctrl+Z")
    assert (len(rows(desktop)), undone) == (1, [])
    layer = QgsVectorLayer("Polygon", "parcels", "memory")
    layer.startEditing()
    desktop.canvas.setCurrentLayer(layer)
    desktop.press("Ctrl+Z")
    assert (len(rows(desktop)), undone) == (1, [1])
    desktop.canvas.setCurrentLayer(None)
    desktop.canvas.setMapTool(tool := QgsMapToolEdit(desktop.canvas))
    desktop.press("c", "Ctrl+Z")
    desktop.canvas.unsetMapTool(tool)
    assert (len(rows(desktop)), undone) == (1, [1, 1])


def test_a_closed_dock_takes_no_keys(desktop, queue_of):
    desktop.open(queue_of())
    desktop.dock.close()
    desktop.canvas.setFocus()
    desktop.press("c")
    assert rows(desktop) == []
    assert desktop.colour(3, 3) == "#808080"
