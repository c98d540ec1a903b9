import re
from itertools import combinations

import pytest
from qgis.PyQt.QtCore import QCoreApplication, QPoint, QRect, Qt, QTranslator
from qgis.PyQt.QtWidgets import QAbstractButton, QComboBox, QLabel, QPushButton


class Brackets(QTranslator):
    def translate(self, context, text, *_):
        return f"⟦{text}⟧" if context == "MapTriage" else None

    def isEmpty(self):
        return False


@pytest.fixture
def translated():
    translator = Brackets()
    QCoreApplication.installTranslator(translator)
    yield
    QCoreApplication.removeTranslator(translator)


def test_every_text_is_translated_and_users_text_stays_text(translated, desktop, queue_of):
    desktop.open(queue_of(audit=40))
    page, texts = desktop.controller.page, set()
    for key in "2uc2w2":
        desktop.press(key)
        for tab in range(3):
            page.tabs.setCurrentIndex(tab)
            texts |= {page.tabs.tabText(tab), *(x.text() for x in desktop.dock.findChildren(QLabel))}
    texts |= {getattr(x, "caption", x.text()) for x in desktop.dock.findChildren(QPushButton)}
    texts |= {x.itemText(index) for x in desktop.dock.findChildren(QComboBox) for index in range(x.count())}
    theirs = {*desktop.session.info.legend.names, "s0", "ana"}
    assert {text for text in texts - theirs if re.search("[a-z]", text) and "⟦" not in text} == set()
    assert {x.textFormat() for x in page.findChildren(QLabel) if x.text()} == {Qt.TextFormat.PlainText}
    controls = [x for kind in (QPushButton, QComboBox) for x in desktop.dock.findChildren(kind)]
    form = desktop.dock.start_page.open_review
    named_by_path = (form.resume, form.resume_teaching)
    assert all("⟦" in x.toolTip() and "<b>" not in x.toolTip() for x in controls if x not in named_by_path)


def test_forty_classes_fit_a_small_screen(desktop, queue_of):
    desktop.open(queue_of())
    smallest = desktop.dock.minimumSizeHint().expandedTo(desktop.controller.page.minimumSizeHint())
    assert smallest.width() < 400
    assert smallest.height() < 540
    desktop.dock.findChild(QAbstractButton, "maptriage_button_class_39").click()
    assert desktop.session.review.decisions()[0].new_class == 400


def test_the_audit_is_provisional_until_its_last_point(desktop, queue_of):
    desktop.open(queue_of(audit=40))
    page = desktop.controller.page
    page.audit_ratio.setCurrentText("Audit only")
    page.audit_ratio.activated.emit(0)
    page.tabs.setCurrentWidget(page.progress_tab)

    def answer(count):
        for _ in range(count):
            desktop.press("1" if desktop.session.point.stratum == 10 else "3")
        page.progress_tab.refresh()
        return page.progress_tab.verdict.text()

    assert answer(39) == "Provisional: 39 of 40 points."
    assert answer(1).startswith("Pass")
    page.progress_tab.target.setValue(99)
    assert page.progress_tab.verdict.text().startswith("Undecided")
    assert "100.0%" in page.progress_tab.measured.text()
    assert not page.progress_tab.grab().isNull()


def test_stacked_messages_scroll_and_leave_the_controls_their_room(desktop, queue_of):
    desktop.open(queue_of())
    desktop.resize(1100, 620)
    bar, page = desktop.dock.message_bar, desktop.controller.page
    bar.post("first", "One line.")
    desktop.settle()
    assert (bar.isVisible(), bar.verticalScrollBar().maximum()) == (True, 0)
    for topic in range(5):
        bar.post(str(topic), f"Message {topic}. " + "It is long. " * 12, ("Remedy", print), warning=topic < 4)
    desktop.settle()
    assert (desktop.height(), bar.verticalScrollBar().maximum() > 0) == (620, True)
    assert min(bar.findChildren(QLabel), key=lambda x: x.mapTo(bar, QPoint()).y()).text().startswith("Message 3")
    assert sum(not x.visibleRegion().isEmpty() for x in bar.findChildren(QPushButton)) >= 1
    controls = [*page.decide_tab.buttons.values(), page.decide_tab.note, page.decide_tab.only]
    areas = [QRect(x.mapTo(page, QPoint()), x.size()) for x in controls if x.isVisible()]
    assert not any(one.intersects(other) for one, other in combinations(areas, 2))
    assert page.decide_tab.height() >= page.decide_tab.minimumSizeHint().height()
    bar.withdraw_all()
    assert not bar.isVisible()
