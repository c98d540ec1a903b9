"""Rendering of the accuracy report as one self-contained HTML page."""

from __future__ import annotations

from typing import Any

from ..html.templates import templates
from .charts import effort_chart
from .effort import Effort

_HECTARE = 10_000


def _duration(seconds: float) -> str:
    if not seconds:
        return "not recorded"
    minutes = round(seconds / 60)
    return (
        f"{seconds:.0f} s"
        if seconds < 90
        else f"{minutes} min"
        if minutes < 90
        else f"{minutes // 60} h {minutes % 60} min"
    )


def _roughly(count: int) -> str:
    """Format a count, rounded up to two significant digits."""
    step = 10 ** max(0, len(str(count)) - 2)
    return f"{-(-count // step) * step:,}"


def render(effort: Effort, area_unit: str, total_area: float, **values: Any) -> str:
    """Return the report's HTML. ``values`` are the other variables of the template ``report.html``.

    ``area_unit`` is ``m2`` or ``pixels``. Square metres are shown as hectares from a ``total_area`` of 10 ha.
    """
    unit, divisor, decimals = "pixels", 1, 0
    if area_unit == "m2":
        unit, divisor, decimals = ("m²", 1, 0) if total_area < 10 * _HECTARE else ("ha", _HECTARE, 2)
        decimals = 0 if total_area > 10_000 * _HECTARE else decimals
    environment = templates(area=lambda value: f"{value / divisor:,.{decimals}f}", duration=_duration, roughly=_roughly)
    chart = None
    if effort.total.reviewed:
        panels = {
            "Units found wrong": {"": effort.curve["wrong_units"]},
            f"Area corrected ({unit})": {"": [value / divisor for value in effort.curve["corrected_area"]]},
        }
        chart = effort_chart(effort.curve["effort"], panels)
    template = environment.get_template("report.html")
    return template.render(effort=effort, chart=chart, unit=unit, total_area=total_area, **values)
