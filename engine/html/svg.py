"""The Matplotlib style and SVG export of all charts.

Text stays text, drawn with the viewer's own fonts, and users' text is never parsed as mathematics.
"""

from __future__ import annotations

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.figure import Figure

COLOURS = ("#0b5cad", "#c25e00", "#009e73", "#cc79a7", "#56b4e9", "#b8a000", "#7a3e9d")
GREY = "#6b7280"
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "maptriage",
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "grid.color": "#e5e7eb",
    "legend.frameon": False,
    "lines.linewidth": 1.8,
}


@contextmanager
def drawing(width: float, height: float, fit: bool = True) -> Iterator[Figure]:
    """Yield a figure of ``width`` by ``height`` inches in the shared style. Call ``svg`` inside the block.

    With ``fit``, the margins are fitted to the labels, which draws everything twice.
    """
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield Figure(figsize=(width, height), layout="constrained" if fit else None)


def svg(figure: Figure) -> bytes:
    """Return the figure as SVG. It has no date, so the same figure always gives the same bytes."""
    content = io.BytesIO()
    figure.savefig(content, format="svg", dpi=130, metadata={"Date": None, "Creator": None})
    return content.getvalue()


def short(text: str, length: int) -> str:
    """Return ``text`` cut to at most ``length`` characters, ending in an ellipsis if it was cut."""
    return text if len(text) <= length else text[: length - 1] + "…"
