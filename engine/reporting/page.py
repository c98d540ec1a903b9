"""Rendering of the accuracy report as one self-contained HTML page, in English or Korean."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Any

import jinja2

from ..export.changes import Change
from ..export.corrected_map import CorrectedMap
from ..html.templates import templates
from ..messages import MESSAGES
from ..options import ReportOptions
from ..store.absent_journals import without_folder
from .charts import effort_chart
from .effort import Effort
from .overview_map import CHANGE_COLOUR, VERDICT_MARKS, SheetLayout, class_and_change_maps, verdict_map
from .result import ReportResult
from .sheet_layer import VERDICT_COLOURS
from .summary import summarise, verdict_names
from .translation import Translate, translator

_HECTARE = 10_000
_MOST_LISTED = 500


def render(
    result: ReportResult,
    corrected: CorrectedMap,
    changes: Sequence[Change],
    settings: ReportOptions,
    about: Mapping[str, Any],
) -> str:
    """Return the report's HTML.

    Args:
        result: The report's figures.
        corrected: The map, which is drawn.
        changes: What the corrections changed.
        settings: The report's options.
        about: The values of ``report.json`` that are no figures, such as ``date``, ``provenance`` and ``delivery``.
    """
    tr, layout = translator(settings.language), SheetLayout(corrected)
    total_area = sum(stratum.area for stratum in corrected.info.strata)
    unit, divisor, decimals = _area_unit(result.area_unit, total_area, tr)
    names, verdicts = zip(*((sheet.name, sheet.verdict) for sheet in result.sheets))
    return _template(settings.language, divisor, decimals).render(
        {**vars(result), **about},
        title=tr("Accuracy report") if settings.title == ReportOptions.title else settings.title,
        language=settings.language,
        info=corrected.info,
        notices=[without_folder(notice) for notice in corrected.notices],
        summary=summarise(result, tr),
        unit=unit,
        total_area=total_area,
        maps=class_and_change_maps(corrected, layout, sorted({(x.sheet, x.correction) for x in changes})),
        verdict_map=verdict_map(layout, names, verdicts) if len(names) > 1 and any(verdicts) else None,
        verdict_colours=VERDICT_COLOURS,
        change_colour=CHANGE_COLOUR,
        most_listed=_MOST_LISTED,
        side_by_side=layout.side_by_side,
        chart=_chart(result.effort, unit, divisor, tr),
    )


@cache
def _template(language: str, divisor: int, decimals: int) -> jinja2.Template:
    """Return the page's template, which shows areas divided by ``divisor``. It is slow to compile, so it is kept."""
    tr = translator(language)
    environment = templates(
        area=lambda value: f"{value / divisor:,.{decimals}f}",
        duration=partial(_duration, tr),
        message=lambda item: tr(MESSAGES[item.code], **item.params),
        utc=lambda time: f"{time[:16].replace('T', ' ')} UTC",
    )
    environment.globals.update(tr=tr, verdict_names=verdict_names(tr), verdict_marks=VERDICT_MARKS)
    return environment.get_template("report.html")


def _area_unit(area_unit: str, total_area: float, tr: Translate) -> tuple[str, int, int]:
    """Return the name of the page's unit of area, its size and its decimals. Hectares are used from 10 ha on."""
    if area_unit != "m2":
        return tr("pixels"), 1, 0
    if total_area < 10 * _HECTARE:
        return "m²", 1, 0
    return "ha", _HECTARE, 0 if total_area > 10_000 * _HECTARE else 2


def _duration(tr: Translate, seconds: float) -> str:
    minutes = round(seconds / 60)
    if not seconds:
        return tr("not recorded")
    if seconds < 90:
        return tr("{seconds} s", seconds=f"{seconds:.0f}")
    if minutes < 90:
        return tr("{minutes} min", minutes=minutes)
    return tr("{hours} h {minutes} min", hours=minutes // 60, minutes=minutes % 60)


def _chart(effort: Effort, unit: str, divisor: int, tr: Translate) -> bytes | None:
    if len(effort.curve["effort"]) < 2:
        return None
    panels = {
        tr("Units found wrong"): {"": effort.curve["wrong_units"]},
        tr("Area corrected ({unit})", unit=unit): {"": [value / divisor for value in effort.curve["corrected_area"]]},
    }
    return effort_chart(effort.curve["effort"], panels, x_label=tr("Share of the effort of a full review"))
