"""Line charts against effort. Users' text never goes into them, as matplotlib would read it as markup."""

from __future__ import annotations

import io
from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

Lines = Mapping[str, Sequence[float]]
_COLOURS = ("#0b5cad", "#c25e00", "#6b7280")


def effort_chart(effort: Sequence[float], panels: Mapping[str, Lines], shares: bool = False) -> bytes:
    """An SVG with a panel for each title. With ``shares``, the values are shown as percentages."""
    figure = Figure(figsize=(4.6 * len(panels), 3), layout="constrained")
    for axes, (title, lines) in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels.items()):
        for (label, values), colour in zip(lines.items(), _COLOURS):
            axes.plot(effort, values, label=label, color=colour, linewidth=2, clip_on=False)
        axes.set_title(title, loc="left", fontsize=11)
        axes.set(xlabel="Share of the effort of a full review", xlim=(0, None), ylim=(0, None))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        if shares:
            axes.yaxis.set_major_formatter(PercentFormatter(1))
        if len(lines) > 1:
            axes.legend(frameon=False)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="#e5e7eb")
    drawing = io.BytesIO()
    figure.savefig(drawing, format="svg", metadata={"Date": None, "Creator": None})
    return drawing.getvalue()
