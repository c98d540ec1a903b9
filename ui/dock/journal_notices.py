"""The dock's messages about colleagues' journals that are missing or misnamed."""

from __future__ import annotations

from ...engine.review.state import ReviewState
from ...engine.store.absent_journals import without_folder
from ..engine_strings import message_text
from ..widgets.message_bar import MessageBar

_IS_WARNING = {"missing_journal": False, "misnamed_journal": True, "unknown_points": True, "audit_points_clash": True}


class JournalNotices:
    """Keeps those messages up to date. One that the user has closed comes back only if its text changes."""

    def __init__(self, review: ReviewState, message_bar: MessageBar) -> None:
        self._review, self._message_bar = review, message_bar
        self._texts: dict[str, str] = {}

    def update(self) -> None:
        """Post or withdraw the messages. A missing journal is no warning, since a colleague may not have begun."""
        notices = [without_folder(notice) for notice in self._review.journal_notices()]
        for code, warning in _IS_WARNING.items():
            text = "\n".join(message_text(code, notice.params) for notice in notices if notice.code == code)
            if not text:
                self._message_bar.withdraw(code)
            elif text != self._texts.get(code):
                self._message_bar.post(code, text, warning=warning)
            self._texts[code] = text
