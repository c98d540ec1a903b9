"""The sentences that describe a selection: its area and classes, its warnings, and the tool in use."""

from __future__ import annotations

import math

import numpy as np

from ...engine.outlining.prompts import MAP, SAM
from ...engine.review.session import ReviewSession
from ..canvas.map_tool import ReviewTool, Tool
from ..canvas.shape_effect import ShapeEffect
from ..i18n import tr
from ..widgets.basic import area_text, number, percent
from .selection_builder import SelectionBuilder

_CLASSES_LISTED = 3


def tool_hint(kind: Tool) -> str:
    """Say how a tool is used."""
    return {
        Tool.OUTLINE: tr("Click a thing in the photo, or right-click the map's object. Then press the class."),
        Tool.LASSO: tr("Drag around an area, then press the class. A click still outlines."),
        Tool.LINE: tr("Click along the middle, set the width with the wheel, then press the class."),
        Tool.RECTANGLE: tr("Click both ends of one side and then the opposite side. Then press the class."),
        Tool.POLYGON: tr("Click the corners, then press the class."),
    }[kind]


def effect_text(session: ReviewSession, effect: ShapeEffect | None, replacing: bool) -> str:
    """Describe the area of a selection, the classes that it would replace, and the rest of a replaced object."""
    if effect is None:
        return tr("The map cannot be read here.")
    names, total = session.info.legend.names, effect.counts.sum()
    if not total:
        return tr("The selection holds no pixel that can be changed.")
    order = [index for index in np.argsort(-effect.counts)[:_CLASSES_LISTED].tolist() if effect.counts[index]]
    shares = [f"{names[x]} {percent(effect.counts[x] / total)}" for x in order if effect.counts[x] >= 0.005 * total]
    text = tr("{area}, now {classes}.").format(area=_area(session, total), classes=", ".join(shares))
    if effect.replaced is not None:
        rest = tr("The other {area} of the old {name} go to its surroundings.")
        return f"{text} {rest.format(area=_area(session, effect.rest), name=names[effect.replaced])}"
    return f"{text} " + tr("There is no old outline to replace.") if replacing else text


def warning_text(session: ReviewSession, effect: ShapeEffect | None) -> str:
    """Say how far a selection reaches into earlier work or out of the view, or return "" if it does not."""
    if effect is None:
        return ""
    warnings = (
        (effect.in_finished, tr("{area} in finished items")),
        (effect.in_fixes, tr("{area} in earlier fixes")),
        (effect.off_screen.sum(), tr("{area} outside the view")),
    )
    found = [text.format(area=_area(session, pixels)) for pixels, text in warnings if pixels]
    return tr("Includes {places}.").format(places=", ".join(found)) if found else ""


def outline_text(session: ReviewSession, builder: SelectionBuilder, tool: ReviewTool) -> str:
    """Say which of the outlines on offer is shown, or how wide the line is."""
    if tool.has_line:
        if session.info.area_unit == "pixels":
            return tr("Width: {number} pixels").format(number=number(tool.line_width))
        return tr("Width: {number} m").format(number=number(tool.line_width * math.sqrt(_pixel_area(session)), 1))
    if builder.last is None or (outline := builder.last.choice.current) is None:
        return ""
    texts = {
        SAM: tr("SAM's outline, {place} of {count}"),
        MAP: tr("The map's object, {place} of {count}"),
        "drawn": tr("The box, {place} of {count}"),
    }
    choice = builder.last.choice
    text = texts.get(outline.source, tr("Outline {place} of {count}"))
    return text.format(place=number(choice.index + 1), count=number(len(choice.outlines) + builder.has_larger))


def _pixel_area(session: ReviewSession) -> float:
    """Return the ground area of a pixel at the current unit, or else its mean over the map."""
    if (unit := session.unit) and unit.pixels:
        return unit.area / unit.pixels
    return float(session.units.areas.sum() / max(1, session.units.pixels.sum()))


def _area(session: ReviewSession, pixels: float) -> str:
    return area_text(pixels * _pixel_area(session), session.info.area_unit)
