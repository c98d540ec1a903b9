"""Measuring a review's net changes in QGIS: the original map through GDAL, and a timer for what no key may wait for."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import numpy as np
from qgis.PyQt.QtCore import QObject, QTimer

from ...engine.errors import MapTriageError
from ...engine.geometry.boxes import Box
from ...engine.review.session import ReviewSession
from ...engine.review.state import ReviewState
from ..canvas.sheet_reader import MissingRasterError, SheetReader, SheetReaders

_SLICE_SECONDS = 0.008
_BUSY_MS, _IDLE_MS = 10, 500


class GdalMap:
    """The ``OriginalMap`` of a review, read with QGIS's own GDAL. A raster that fails is not tried until ``use``."""

    def __init__(self, review: ReviewState, moved: dict[str, str]) -> None:
        self.use(SheetReaders(review, moved))

    def use(self, sheets: SheetReaders) -> None:
        """Read through these readers from now on, and forget which rasters have failed."""
        self._sheets = sheets
        self._failed: set[int] = set()

    def sheet(self, index: int) -> SheetReader:
        """Return the reader of a sheet."""
        with self._reading(index):
            return self._sheets[index]

    def read(self, index: int, box: Box) -> np.ndarray:
        """Return the class indices in a box of a sheet, without corrections."""
        with self._reading(index):
            return self._sheets[index].original(box)

    @contextmanager
    def _reading(self, index: int) -> Iterator[None]:
        review = self._sheets.review
        if index not in self._failed:
            with suppress(MissingRasterError):
                yield
                return
        self._failed.add(index)
        raise MapTriageError("raster_moved", path=review.info.sources[index].classes, queue=review.queue)


class NetChangeMeter(QObject):
    """Measures a session's pending net changes in short slices between events, and calls ``show`` once they are done.

    ``sheets`` are the canvas's readers, which are shared so that each raster is checked only once.
    """

    def __init__(self, session: ReviewSession, sheets: SheetReaders, show: Callable[[], None], parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._sheets, self._show = session, sheets, show
        self._moved: dict[str, str] | None = None
        self._follow_files()
        self._timer = QTimer(self, interval=_BUSY_MS, timeout=self._measure)
        self._timer.start()

    def close(self) -> None:
        """Stop measuring."""
        self._timer.stop()

    def _follow_files(self) -> None:
        """Try the unreadable rasters again if the reviewer has located a file."""
        net, moved = self._session.review.net_changes, self._session.bookmark.moved
        if moved != self._moved and isinstance(net.original, GdalMap):
            self._moved = dict(moved)
            net.original.use(self._sheets)
            net.retry()

    def _measure(self) -> None:
        self._follow_files()
        with suppress(MapTriageError):  # A queue that cannot be read is reported by the next key.
            if self._session.measure_changes(_SLICE_SECONDS):
                self._show()
        self._timer.setInterval(_BUSY_MS if self._session.review.net_changes.is_pending else _IDLE_MS)
