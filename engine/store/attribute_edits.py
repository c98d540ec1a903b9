"""The edits that reviewers have made to the attributes of a polygon map's features.

An edit is an event of the kind ``attributes``. Its ``data`` has the ``feature_id``, which is the feature's id in the
layer of the row's sheet, and the new ``values`` by field name. Dates and times are ISO 8601 text.

An edit of a part that a correction cuts off a feature has that feature's id in ``part_of`` instead, and the part's
outline as its geometry.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from .decision import Decision
from .history import events_in


@dataclass(frozen=True)
class AttributeEdit:
    """All edits of one feature.

    Attributes:
        values: The latest value of each edited field, by its name.
        reviewer: The reviewer who made the last edit.
        time: When that was saved, in UTC and ISO 8601.
    """

    values: dict[str, Any]
    reviewer: str
    time: str


@dataclass(frozen=True)
class PartEdit:
    """One edit of the new feature that a correction makes of a part of an old one.

    Attributes:
        sheet: The position of the sheet.
        wkb: The part as it was suspected, in the queue's CRS. The correction may have given it another outline.
        edit: The values and their author.
    """

    sheet: int
    wkb: bytes
    edit: AttributeEdit


def part_edits(rows: Iterable[Decision]) -> list[PartEdit]:
    """Return the edits of new parts that are in effect among the rows of a review, oldest first."""
    return [
        PartEdit(row.sheet or 0, row.geometry, AttributeEdit(values, row.reviewer, row.time))
        for row in events_in(rows, "attributes")
        if row.geometry and "part_of" in row.data and isinstance(values := row.data.get("values"), dict)
    ]


def attribute_edits(rows: Iterable[Decision]) -> dict[tuple[int, int], AttributeEdit]:
    """Return the edits in effect among the rows of a review, by the sheet's position and the feature's id."""
    edits: dict[tuple[int, int], AttributeEdit] = {}
    for row in events_in(rows, "attributes"):
        data = row.data
        if isinstance(data.get("feature_id"), int) and isinstance(data.get("values"), dict):
            key = row.sheet or 0, data["feature_id"]
            earlier = edits[key].values if key in edits else {}
            edits[key] = AttributeEdit({**earlier, **data["values"]}, row.reviewer, row.time)
    return edits
