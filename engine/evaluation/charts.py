"""Draws the charts of an evaluation as SVG, from the content of ``metrics.json``.

A figure with a number in its name corresponds to that figure of the paper.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from ..html.svg import COLOURS, GREY, drawing, short, svg
from ..metrics.error_detection import REMOVED_SHARES
from ..options import MEASURES
from .error_capture import BUDGET, BUDGETS, POLICIES
from .tables import Entry

_COLOUR_OF = {**dict(zip(MEASURES, COLOURS)), **dict(zip((*POLICIES, "reference-conditioned"), COLOURS))}
_BASELINES = {"oracle": {"color": "black", "linestyle": ":"}, "random": {"color": GREY, "linestyle": "--"}}
_MOST_NUMBERED_CLASSES = 16


def _panels(models: Sequence[Entry], draw: Callable[[Axes, Entry], None], side: float = 3.4) -> bytes:
    """Return an SVG with a panel for each model, two in a row, and one legend for all."""
    across = min(2, len(models))
    down = -(-len(models) // across)
    with drawing(4.8 * across + (across == 1), side * down + 0.5) as figure:
        lines: dict[str, Any] = {}
        for number, model in enumerate(models, 1):
            axes = figure.add_subplot(down, across, number, title=short(model["name"], 40))
            draw(axes, model)
            handles, labels = axes.get_legend_handles_labels()
            lines.update(zip(labels, handles))
        if lines:
            figure.legend(lines.values(), lines, loc="outside lower center", ncols=min(len(lines), 1 + 2 * across))
        return svg(figure)


def _curves(axes: Axes, x: np.ndarray, curves: Mapping[str, Any], x_label: str, y_label: str) -> None:
    for name, values in curves.items():
        style: dict[str, Any] = _BASELINES.get(name) or {"color": _COLOUR_OF[name]}
        axes.plot(x, np.array(values, float), label=name, **style)
    _percent_axes(axes, x_label, y_label)


def _percent_axes(axes: Axes, x_label: str, y_label: str) -> None:
    axes.set(xlabel=x_label, ylabel=y_label, xlim=(0, 1), ylim=(0, None))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))


def _risk_coverage(axes: Axes, model: Entry, threshold: float) -> None:
    axes.plot(model["risk_coverage"]["coverage"], model["risk_coverage"]["risk"], color=COLOURS[0])
    point = next(row for row in model["thresholds"] if row["threshold"] == threshold)
    if point["coverage"]:
        spot = point["coverage"], 1 - point["selective_accuracy"]
        axes.plot(*spot, "o", color=COLOURS[1], clip_on=False, label=f"Condition 2, threshold {threshold:g}")
    _percent_axes(axes, "Coverage", "Error rate of the accepted pixels")


def _confusion(axes: Axes, model: Entry) -> None:
    matrix = np.array(model["confusion"], float)
    shares = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, interpolation="none")
    axes.grid(False)
    axes.set(xlabel="Predicted", ylabel="Reference")
    if len(matrix) <= _MOST_NUMBERED_CLASSES:
        names = [short(name, 14) for name in model["classes"]]
        axes.set_xticks(range(len(names)), names, rotation=45, ha="right", fontsize=8)
        axes.set_yticks(range(len(names)), names, fontsize=8)
        size = min(9, 70 / len(names))
        for row, col in zip(*np.nonzero(shares >= 0.005)):
            colour = "white" if shares[row, col] > 0.55 else "black"
            axes.text(col, row, f"{shares[row, col]:.2f}", ha="center", va="center", color=colour, fontsize=size)


def _sparsification(axes: Axes, model: Entry) -> None:
    curves = {**model["sparsification"], "random": np.full(len(REMOVED_SHARES), model["error_rate"])}
    _curves(axes, REMOVED_SHARES, curves, "Most uncertain pixels removed", "Error rate of the rest")


def _reliability(axes: Axes, model: Entry, domain: str, key: str) -> None:
    axes.plot((0, 1), (0, 1), color=GREY, linestyle="--", label="Perfect")
    notes = []
    for end, when, colour in (("", "before", COLOURS[1]), ("_calibrated", "after", COLOURS[0])):
        if (bins := model["reliability"][domain + end]) and model[key + end] is not None:
            points = (np.array(bins[name], float) for name in ("confidence", "accuracy"))
            axes.plot(*points, "o-", color=colour, markersize=4, label=f"{when.title()} the temperature")
            notes.append(f"ECE {when}: {model[key + end]:.4f}")
    axes.text(0.03, 0.97, "\n".join(notes), va="top", transform=axes.transAxes)
    _percent_axes(axes, "Confidence", "Accuracy")


def _capture(axes: Axes, curves: Entry, cost: str) -> None:
    axes.axvline(BUDGET, color=GREY, linewidth=0.8)
    _curves(axes, BUDGETS, curves, cost, "Errors found")


def charts(metrics: Entry) -> dict[str, bytes]:
    """Return the SVG of each chart, keyed by its file name without the suffix."""
    models, threshold = metrics["models"], metrics["settings"]["background_threshold"]
    drawers: dict[str, Callable[[Axes, Entry], None]] = {
        "figure04_risk_coverage": lambda axes, model: _risk_coverage(axes, model, threshold),
        "figure07_sparsification": _sparsification,
        "figure08_reliability_foreground": lambda axes, model: _reliability(
            axes, model, "foreground", "ece_foreground"
        ),
        "reliability": lambda axes, model: _reliability(axes, model, "all", "ece"),
        "figure09_reference_review": lambda axes, model: _capture(
            axes, model["reference_review"]["curves"], "Reference foreground reviewed"
        ),
        "policies": lambda axes, model: _capture(axes, model["policies"][0]["curves"], "Area reviewed"),
    }
    drawn = {name: _panels(models, draw) for name, draw in drawers.items()}
    return {**drawn, "figure06_confusion": _panels(models, _confusion, side=4.2)}
