"""The edits that reviewers have made to the attributes of a polygon map's features.

An edit is an event of the kind ``attributes``. Its ``data`` has the ``feature_id``, which is the feature's id in the
layer of the row's sheet, and the new ``values`` by field name. Dates and times are ISO 8601 text.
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
