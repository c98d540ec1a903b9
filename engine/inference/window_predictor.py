"""The interface through which ``sliding_window`` runs a model, whether in torch or in ONNX Runtime."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from .devices import Device

SIDE_MULTIPLE = 32
"""Windows are padded to a multiple of this many pixels, which most networks require."""
FLIPS = ((), (-1,), (-2,))
"""The axes to reverse for test-time flips: none, left to right, and top to bottom."""
Corner = tuple[int, int]
"""A row and a column of a window."""
Pending = Callable[[], Iterable[np.ndarray]]
"""A function that waits for a batch, and returns the result of each of its windows."""


class WindowPredictor:
    """Base class that turns windows of a photo into class probabilities and MC-dropout statistics.

    Attributes:
        device: Where and in which precision it computes.
        threads: The CPU threads that work on one window.
        lookahead: How many more windows should be started before a result is waited for.
        margin: The pixels of context that a window needs on each side, for which the results mean nothing.
        side_multiple: The number of which a window's sides must be multiples.
    """

    device: Device
    threads = 1
    lookahead = 0
    margin = 0
    side_multiple = SIDE_MULTIPLE

    def batch_size(self, pixels: int) -> int:
        """Return how many windows of ``pixels`` pixels each the next batch should hold."""
        return 1

    def start(self, windows: np.ndarray, corners: Sequence[Corner] = ()) -> Pending:
        """Start to predict windows as ``__call__`` takes them. A GPU or other threads may work in the meantime.

        ``corners`` may give the first pixel that is wanted of each window. Results above or left of it mean nothing.
        """
        raise NotImplementedError

    def __call__(self, windows: np.ndarray) -> np.ndarray:
        """Predict windows of shape (window, band, row, column), with values in 0–1.

        The bands may be followed by two channels of places for each taught network, as ``PlacedPhoto`` gives them.
        The result has the shape (window, channel, row, column), with the channels of ``moments.summarise``.
        """
        return np.asarray(self.start(windows)())
