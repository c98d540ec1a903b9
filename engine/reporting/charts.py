"""Line charts of review results against effort, as SVG."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from matplotlib.ticker import PercentFormatter

from ..html.svg import COLOURS, GREY, drawing, svg

Lines = Mapping[str, Sequence[float]]
_COLOURS = (*COLOURS[:2], GREY, COLOURS[2])


def effort_chart(
    effort: Sequence[float],
    panels: Mapping[str, Lines],
    shares: bool = False,
    x_label: str = "Share of the effort of a full review",
) -> bytes:
    """Draw line charts side by side, and return them as one SVG.

    Args:
        effort: The x values, as shares of the effort of a full review.
        panels: For each panel's title, its lines as y values by label. At most four lines are drawn.
        shares: Whether to label the y axis in percent.
        x_label: The title of the x axis.
    """
    with drawing(4.6 * len(panels), 3, fit=False) as figure:
        figure.subplots_adjust(left=0.16 / len(panels), right=1 - 0.05 / len(panels), bottom=0.16, top=0.9, wspace=0.25)
        for axes, (title, lines) in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels.items()):
            for (label, values), colour in zip(lines.items(), _COLOURS):
                axes.plot(effort, values, label=label, color=colour, clip_on=False)
            axes.set(title=title, xlabel=x_label, xlim=(0, None), ylim=(0, None))
            axes.locator_params("x", nbins=5, steps=[1, 2, 5, 10])
            axes.xaxis.set_major_formatter(PercentFormatter(1))
            if shares:
                axes.yaxis.set_major_formatter(PercentFormatter(1))
            if len(lines) > 1:
                axes.legend()
        return svg(figure)
