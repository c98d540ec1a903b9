"""``make benchmark-effort``: the errors that a simulated reviewer removes with so many keys and clicks, by toolset."""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from maptriage.engine.html.svg import COLOURS, GREY, drawing, svg
from maptriage.engine.progress import Progress
from maptriage.engine.simulation.action_curves import RELEASED_TOOLS, PaidTrial, plot_actions

from .fix_similar import ZoomedOutReviewer
from .markdown import table
from .scenes import require_data
from .trials import PARTITIONS, paid_trial, starter_map

ACTIONS = 200
ALL_TOOLS, RELEASED, ZOOMED_OUT = "All tools", "Tools of 0.2.0", "Tools of 0.2.0, zoomed out"
Curves = Mapping[str, list[float]]
"""The share of errors that is gone after each number of actions, by the toolset's name."""


def measure(trial: PaidTrial, actions: int) -> Curves:
    """Review a scene with each toolset, as ``simulate`` does. SAM takes part if it is installed."""
    progress, curves = Progress.of(None), {}
    tools = trial.available_tools(True, progress)
    print("Tools:", ", ".join(tools), file=sys.stderr)
    for name, chosen in {ALL_TOOLS: tools, RELEASED: RELEASED_TOOLS, ZOOMED_OUT: RELEASED_TOOLS}.items():
        with trial.reviewer(chosen, actions, progress) as reviewer:
            (ZoomedOutReviewer(reviewer.review) if name == ZOOMED_OUT else reviewer).work(pace=trial.pace)
        curves[name], review = trial.shares(reviewer.review, actions), reviewer.review
        removed = {tool: f"{pixels / trial.comparison.wrong:.1%}" for tool, pixels in review.removed.items()}
        gains = reviewer.suggestions.gains if reviewer.suggestions else []
        suggested = f"{sum(gain > 0 for gain in gains)} of {len(gains)} suggestions improve the map"
        print(name, f"{curves[name][-1]:.1%}", dict(review.spent), removed, suggested, file=sys.stderr, flush=True)
    return curves


def report(scenes: Mapping[str, Curves], actions: int) -> Iterator[str]:
    """Markdown, as the docs show it."""
    marks, rows = (actions // 4, actions // 2, actions), []
    for scene, curves in scenes.items():
        for name, shares in curves.items():
            matched = next((str(x) for x, share in enumerate(shares) if share >= curves[RELEASED][-1]), "more")
            rows.append([scene, name, *(f"{shares[mark]:.0%}" for mark in marks), matched])
    yield from table(["Scene", "Tools", *(f"{mark} actions" for mark in marks), f"To match 0.2.0's {actions}"], *rows)


def chart(scenes: Mapping[str, Curves]) -> bytes:
    """Return the curves of each scene side by side, as SVG on white."""
    colours = {ALL_TOOLS: COLOURS[0], RELEASED: COLOURS[1], ZOOMED_OUT: GREY}
    with drawing(4.4 * len(scenes), 3.2) as figure:
        for axes, (scene, curves) in zip(figure.subplots(1, len(scenes), squeeze=False)[0], scenes.items()):
            plot_actions(axes, f"{scene}: errors removed (simulated)", curves, [colours[name] for name in curves])
        return svg(figure)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("partition", choices=("val", "test"), help="tune on val only")
    parser.add_argument("--actions", type=int, default=ACTIONS)
    parser.add_argument("--maps", type=Path, help="a folder that keeps the starter's maps between runs")
    parser.add_argument("--chart", type=Path, help="the SVG file to write")
    arguments = parser.parse_args()
    require_data(parser)
    measured = {}
    with tempfile.TemporaryDirectory() as folder:
        for key in (key for key, partition in PARTITIONS.items() if partition == arguments.partition):
            paid = paid_trial(starter_map(key, arguments.maps or Path(folder)), Path(folder, f"{key}_queue"))
            measured[key.replace("scene", "Scene ")] = measure(paid, arguments.actions)
    print("\n".join(report(measured, arguments.actions)))
    if arguments.chart:
        arguments.chart.write_bytes(chart(measured))
