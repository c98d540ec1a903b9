"""The widget that holds the dock's current page."""

from __future__ import annotations

from qgis.PyQt.QtCore import QSize, Qt
from qgis.PyQt.QtWidgets import QFrame, QScrollArea, QWidget

from .basic import column


class PageStack(QScrollArea):
    """Shows ``home``, or another page in its place. A page that lacks room scrolls, so its controls never overlap."""

    def __init__(self, home: QWidget) -> None:
        super().__init__(widgetResizable=True, focusPolicy=Qt.FocusPolicy.NoFocus)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._home, self._content = home, _Content()
        self._content.setLayout(column(home))
        self.setWidget(self._content)

    def show_page(self, page: QWidget | None) -> None:
        """Show ``page`` and give it the keyboard, or show the home page. The page's owner hides and deletes it."""
        self._home.setVisible(page is None)
        if page is not None:
            self._content.layout().addWidget(page)
            page.show()
            page.setFocus()
        self.verticalScrollBar().setValue(0)
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        """Return the least size at which the page does not scroll."""
        return QSize(self._content.minimumSizeHint().width(), self._content.heightForWidth(self.width()))

    def minimumSizeHint(self) -> QSize:
        return QSize(self.sizeHint().width(), super().minimumSizeHint().height())


class _Content(QWidget):
    def heightForWidth(self, width: int) -> int:
        """Return the least height and a line for wrapped text. With the preferred height, it would scroll too soon."""
        return int(self.layout().minimumSize().height() + self.fontMetrics().lineSpacing())
