"""The message bar of the dock and the set-up dialog."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QFrame, QToolButton, QWidget

from ...engine.errors import MapTriageError
from ..engine_strings import message_text
from ..i18n import tr
from .basic import button, column, label, padded, row, tip

# See-through, so that they suit light and dark themes.
_WARNING, _INFO = "230, 159, 0", "86, 180, 233"


class MessageBar(QWidget):
    """A stack of messages with one for each topic. A message stays until it is withdrawn or the user closes it.

    ``texts`` holds the messages that are shown, by topic.
    """

    def __init__(self) -> None:
        super().__init__()
        self.setLayout(column())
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
        self.layout().addWidget(frame)
        frame.show()
        self.texts[topic], self._frames[topic] = text, frame

    def withdraw(self, topic: str, *_: object) -> None:
        """Remove the topic's message, if there is one."""
        if frame := self._frames.pop(topic, None):
            del self.texts[topic]
            frame.hide()
            frame.deleteLater()

    def withdraw_all(self) -> None:
        for topic in list(self._frames):
            self.withdraw(topic)
