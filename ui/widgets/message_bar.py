"""The message bar of the dock and the set-up dialog."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import QEvent, QObject, QSize, Qt
from qgis.PyQt.QtWidgets import QFrame, QScrollArea, QSizePolicy, QToolButton, QWidget

from ...engine.errors import MapTriageError
from ..engine_strings import message_text
from ..i18n import tr
from .basic import button, column, label, padded, row, tip

# See-through, so that they suit light and dark themes.
_WARNING, _INFO = "230, 159, 0", "86, 180, 233"
_TOP_LINES = 8


class MessageBar(QScrollArea):
    """A stack of messages with one for each topic. A message stays until it is withdrawn or the user closes it.

    The newest warning is on top, and plain information is below the warnings. If the widgets around the bar need the
    room, it shrinks to that first message and scrolls. ``texts`` holds the messages that are shown, by topic.
    """

    def __init__(self) -> None:
        super().__init__(widgetResizable=True, focusPolicy=Qt.FocusPolicy.NoFocus)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._stack, content = column(), QWidget()
        content.setLayout(self._stack)
        self.setWidget(content)
        self.hide()
        self.texts: dict[str, str] = {}
        self._frames: dict[str, QFrame] = {}

    def post(
        self,
        topic: str,
        message: str | MapTriageError,
        remedy: tuple[str, Callable[[], object]] | None = None,
        warning: bool = True,
    ) -> None:
        """Show a message in place of the topic's last one. ``remedy`` is the text and the action of a button."""
        text = message if isinstance(message, str) else message_text(message.code, message.params)
        if self.texts.get(topic) == text:
            return
        self.withdraw(topic)
        frame, tint = QFrame(objectName="notice"), _WARNING if warning else _INFO
        frame.setStyleSheet(f"#notice {{ background: rgba({tint}, 50); border-left: 3px solid rgb({tint}) }}")
        # A path may break after any folder.
        words = label(text.replace("/", "/\u200b").replace("\\", "\\\u200b"))
        words.setStyleSheet("background: transparent")
        closer = tip(QToolButton(autoRaise=True, focusPolicy=Qt.FocusPolicy.NoFocus), tr("Close this message"))
        closer.setIcon(QgsApplication.getThemeIcon("/mIconClose.svg"))
        closer.clicked.connect(partial(self.withdraw, topic))
        body = column(words)
        if remedy:
            body.addLayout(row(button(remedy[0], remedy[0], remedy[1]), None))
        layout = padded(row(body, column(closer, None)))
        layout.setStretch(0, 1)
        frame.setLayout(layout)
        frame.setProperty("warning", warning)
        self._stack.insertWidget(0 if warning else sum(x.property("warning") for x in self._frames.values()), frame)
        frame.show()
        self.verticalScrollBar().setValue(0)
        self.texts[topic], self._frames[topic] = text, frame
        self.show()
        self.updateGeometry()

    def withdraw(self, topic: str, *_: object) -> None:
        """Remove the topic's message, if there is one."""
        if frame := self._frames.pop(topic, None):
            del self.texts[topic]
            self._stack.removeWidget(frame)
            frame.hide()
            frame.deleteLater()
            self.setVisible(bool(self._frames))
            self.updateGeometry()

    def withdraw_all(self) -> None:
        for topic in list(self._frames):
            self.withdraw(topic)

    def sizeHint(self) -> QSize:
        """Return the size that shows all messages, or as many as the parent's other widgets leave room for."""
        if not self._frames or (parent := self.parentWidget()) is None:
            return QSize(0, 0)
        layout, margins = parent.layout(), parent.layout().contentsMargins()
        items = [x for x in map(layout.itemAt, range(layout.count())) if x.widget() is not self and not x.isEmpty()]
        others = sum(item.sizeHint().height() + layout.spacing() for item in items) + margins.top() + margins.bottom()
        wanted = min(self._stack.totalHeightForWidth(self._text_width()), parent.height() - others)
        return QSize(0, max(wanted, self.minimumSizeHint().height()))

    def minimumSizeHint(self) -> QSize:
        """Return the size that shows the first message with its button, unless that is very long."""
        if not self._frames:
            return QSize(0, 0)
        height = self._stack.itemAt(0).widget().heightForWidth(self._text_width())
        return QSize(0, min(height, _TOP_LINES * self.fontMetrics().lineSpacing()))

    def _text_width(self) -> int:
        """Return the width beside a scroll bar. One that has appeared would otherwise wrap the text, and so stay."""
        return int(self.width() - self.verticalScrollBar().sizeHint().width())

    def showEvent(self, event: QEvent) -> None:
        self.parentWidget().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.updateGeometry()
        return bool(super().eventFilter(watched, event))
