"""The dock's keys while a Korean input method is on, with the events that such a method sends."""

import random

import pytest
from qgis.PyQt.QtCore import QEvent, Qt
from qgis.PyQt.QtGui import QInputMethodEvent, QInputMethodQueryEvent, QKeyEvent
from qgis.PyQt.QtWidgets import QApplication, QTableView

PLAIN, SHIFT, CTRL = (getattr(Qt.KeyboardModifier, f"{name}Modifier") for name in ("No", "Shift", "Control"))
JAMO = dict(zip("qwertyuiopasdfghjklzxcvbnm", "ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔㅁㄴㅇㄹㅎㅗㅓㅏㅣㅋㅌㅊㅍㅠㅜㅡ"))


def compose(*steps):
    """Each step is the finished text and the unfinished text, divided by a bar."""
    for step in steps:
        commit, preedit = step.split("|")
        event = QInputMethodEvent(preedit, [])
        event.setCommitString(commit)
        QApplication.sendEvent(QApplication.focusWidget(), event)


def press(letter, modifiers=PLAIN, held=False, code=None):
    """As macOS sends a key of its Korean layout to a widget that takes no text."""
    text = "" if modifiers == CTRL else letter
    event = QKeyEvent(QEvent.Type.KeyPress, ord(letter) if code is None else code, modifiers, text, held)
    QApplication.sendEvent(QApplication.focusWidget(), event)


def takes_text(widget):
    query = QInputMethodQueryEvent(Qt.InputMethodQuery.ImEnabled)
    QApplication.sendEvent(widget, query)
    return bool(query.value(Qt.InputMethodQuery.ImEnabled))


def listen(desktop):
    commands = []
    desktop.dock.keys.pressed.connect(commands.append)
    return commands


def test_hangul_is_read_as_the_keys_that_type_it(module):
    hangul = module("ui.dock.hangul")
    assert hangul.keystrokes("한글 닭 왜 뺨 ㄳㅢ 1[é") == "gksrmf ekfr dho Qia rtml 1[e\N{COMBINING ACUTE ACCENT}"
    assert hangul.keystrokes("".join(JAMO.values())) == "".join(JAMO)
    # Unicode numbers the syllables by their first consonant, their vowel and their last consonant.
    firsts = "r R s e E f a q Q t T d w W c z x v g".split()  # noqa: SIM905
    vowels = "k o i O j p u P h hk ho hl y n nj np nl b m ml l".split()  # noqa: SIM905
    lasts = ["", *"r R rt s sw sg e f fr fa fq ft fx fv fg a q qt t T d w c z x v g".split()]  # noqa: SIM905
    for number in random.Random(0).sample(range(11172), 2000):
        expected = firsts[number // 588] + vowels[number // 28 % 21] + lasts[number % 28]
        assert hangul.keystrokes(chr(0xAC00 + number)) == expected


@pytest.mark.parametrize("focus", ["page", "canvas", "list"])
def test_each_key_of_a_composed_syllable_acts_once(desktop, queue_of, focus):
    desktop.open(queue_of())
    page = desktop.controller.page
    page.tabs.setCurrentWidget(page.list_tab)
    widget = {"page": page, "canvas": desktop.canvas, "list": page.list_tab.findChild(QTableView)}[focus]
    widget.setAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled)
    widget.setFocus()
    assert (widget.hasFocus(), takes_text(widget)) == (True, False)
    commands = listen(desktop)
    compose("|ㅊ", "ㅊ|ㅊ", "|추", "|춪", "추|져", "져|", "|ㅈ", "|ㅉ", "ㅉ2|", "ㅊ|", "안녕하세요|")
    assert commands == ["correct", "correct", "next", "wrong", "unsure", "wrong", "wrong", "class_1", "correct"]
    verdicts = [row.verdict for row in desktop.session.review.decisions()]
    assert verdicts == ["correct", "correct", "wrong", "unsure", "wrong", "wrong", "corrected", "correct"]


def test_key_events_with_hangul_letters_act_as_their_latin_keys(desktop, queue_of):
    desktop.open(queue_of())
    commands = listen(desktop)
    press("ㅊ")
    press("ㅊ", held=True)
    press("ㅜ", held=True)
    press("ㅕ", code=Qt.Key.Key_unknown)
    press("ㅁ", SHIFT)
    press("ㅃ", SHIFT)
    press("ㅋ", CTRL)
    press("ㄴ")
    assert commands == ["correct", "next", "unsure", "class_10", "class_26", "undo"]
    assert [row.new_class for row in desktop.session.review.decisions()] == [None, None, 110]


def test_the_note_takes_korean_and_a_closed_dock_takes_no_keys(desktop, queue_of):
    desktop.open(queue_of())
    compose("|ㄷ")
    note = desktop.controller.page.decide_tab.note
    assert (note.hasFocus(), takes_text(note)) == (True, True)
    compose("|ㅊ", "|추", "|축", "|춗", "축|사", "사|")
    desktop.press("Return")
    desktop.settle()
    compose("|ㅈ")
    desktop.dock.close()
    desktop.canvas.setFocus()
    compose("|ㅊ")
    press("ㅊ")
    assert [(row.verdict, row.note) for row in desktop.session.review.decisions()] == [("wrong", "축사")]


def test_the_teach_page_takes_korean_class_names_and_then_keys(desktop, module, make_photo, tmp_path, monkeypatch):
    monkeypatch.setattr(module("ui.dock.teach.preview").PreviewClient, "refresh", lambda *_: None)
    photo, samples = make_photo(tmp_path / "photo.tif"), tmp_path / "samples.geojson"
    module("engine.teaching.sample_document").SampleDocument(samples, [photo], "urn:ogc:def:crs:EPSG::2154").save()
    desktop.dock.start_teaching(samples)
    commands, editor = listen(desktop), desktop.dock.teach.editor
    for steps in (["|ㅅ", "|수", "|숲", "숲|"], ["|ㅁ", "|무", "|물", "물|"], []):
        compose(*steps)
        desktop.press("Return")
    assert ([item.name for item in editor.current.classes], commands) == (["숲", "물"], [])
    compose("|ㅋ", "|코", "코1|")
    assert (commands, editor.chosen) == (["frame", "peek", "class_0"], 0)
    press("ㅋ", CTRL)
    assert [item.name for item in editor.current.classes] == ["숲"]
