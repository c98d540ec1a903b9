"""Rewriting the decisions of an earlier review for a queue that has other units, another map or another legend."""

from __future__ import annotations

import json
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...errors import MapTriageError
from ...geometry.polygons import Shape
from ...progress import Progress
from ...store.history import suggested_for
from ...store.journal import CORRECTIONS, Decision
from ...store.queue_items import geometries_of, read_points
from ..new_queue import NewQueue
from .added_points import carried_additions
from .events import carried_events
from .old_map import OldMap
from .old_review import OldReview


class Conversion:
    """The rules by which each kind of decision passes from an earlier review to a new queue.

    A converted row keeps its id, reviewer, time, note and group.
    """

    def __init__(self, old: OldReview, new: NewQueue, progress: Progress) -> None:
        self._old, self._new, self._progress = old, new, progress
        self._map = OldMap(old, new, progress.part(0, 0.3))
        self._corrections = [row for row in old.decisions if row.kind in CORRECTIONS]
        self._same_seed = not old.info or old.info.settings["seed"] == new.info.settings["seed"]
        self._old_points = read_points(old.queue) if old.intact else []
        self._points = self._match_points()
        self._units = self._match_units()
        self._keeps_answers = self._map.is_same and bool(self._points)
        keeps_audit = self._map.is_same and self._keeps_all_codes()
        self._additions, self._added_ids = carried_additions(old, new) if keeps_audit else ([], range(0))
        self._require_classes()
        self._replaces_limits = not self._map.is_same and self._map.mosaic is not None
        self._changed = (
            self._map.changed_areas(self._corrections, progress.part(0.6, 1)) if self._replaces_limits else {}
        )

    def rows(self) -> list[Decision]:
        """Return the rows for the new queue's journals in order of time, and warn of the corrections left out.

        Raises:
            MapTriageError: The old queue is lost, and none of its corrections lies on the new map.
        """
        old, warn = self._old, self._progress.warn
        placed = {row.decision_id: self._correction(row) for row in self._corrections}
        idle = sum(map(self._changed_nothing, self._corrections))
        outside = list(placed.values()).count(None) - idle
        if not old.info and not self._map.is_same and outside and outside == len(placed):
            raise MapTriageError("carry_other_ground", path=old.queue, other=self._new.mosaic.sheets[0].classes.name)
        if placed and not self._map.is_known:
            warn(MapTriageError("carry_assumed", path=old.queue))
        if outside:
            warn(MapTriageError("carry_off_map", path=old.queue, count=outside))
        if idle:
            warn(MapTriageError("carry_no_effect", path=old.queue, count=idle))
        limited = sum(row.from_class is not None for row in placed.values() if row)
        if limited and not self._map.is_same:
            warn(MapTriageError("carry_limited", path=old.queue, count=limited))
        convert = {"verdict": self._verdict, "answer": self._answer}
        found = [
            convert[row.kind](row) if row.kind in convert else placed.get(row.decision_id) for row in old.decisions
        ]
        is_equal = self._same_settings and self._map.is_same and found == old.decisions and self._keeps_all_codes()
        if is_equal and not any(row.kind in ("points", "attributes") for row in old.rows):
            return old.rows  # The queues are equal, so what was undone can still be redone.
        # A reopened correction gets its verdict back, since the reopening that takes it away is carried too.
        decisions = [row if row.verdict else replace(row, verdict="corrected") for row in found if row]
        rows = [*decisions, *self._additions, *carried_events(old, self._new, self._map, self._progress)]
        return sorted(rows, key=lambda row: (row.time, row.reviewer))

    def _keeps_all_codes(self) -> bool:
        codes = self._old.info.legend.codes if self._old.info else []
        return all(self._map.codes.get(code) == code for code in codes)

    def _require_classes(self) -> None:
        """Refuse a legend that lacks a class that a decision needs, and warn of the classes that have changed."""
        old, legend, codes = self._old, self._new.info.legend, self._map.codes
        answers = [row for row in old.decisions if row.kind == "answer" and self._keeps_answers]
        used = {row.new_class for row in (*self._corrections, *answers)}
        if self._map.is_same or self._map.mosaic is None:
            used |= {row.from_class for row in self._corrections}
        names = dict(zip(old.info.legend.codes, old.info.legend.names)) if old.info else {}
        labels = {code: f"{code} {names.get(code, '')}".strip() for code in sorted(x for x in used if x is not None)}
        if lacking := [label for code, label in labels.items() if code not in codes]:
            raise MapTriageError("carry_classes", path=old.queue, names=", ".join(lacking))
        now = {code: f"{codes[code]} {legend.name_of(codes[code])}" for code in labels if code in names}
        if pairs := [f"{labels[code]} = {label}" for code, label in now.items() if label != labels[code]]:
            self._progress.warn(MapTriageError("carry_recoded", path=old.queue, pairs=", ".join(pairs)))

    def _sheet(self, old_sheet: int | None) -> int | None:
        """Return the new position of a sheet without georeferencing, -1 if it has none, or None with georeferencing."""
        return None if self._new.info.georeferenced else self._map.sheets.get(old_sheet or 0, -1)

    def _match_points(self) -> dict[int, int]:
        """Return the row of each old audit point that the new audit drew again from the same random numbers, by id.

        With another seed, the samples are independent even where they happen to meet.
        """
        if not self._same_seed:
            return {}
        found = {}
        for point in self._old_points:
            x, y = self._map.point_to_new(point.x, point.y)
            if (row := self._new.point_at(x, y, self._sheet(point.sheet))) is not None:
                found[point.point_id] = row
        return found

    def _match_units(self) -> dict[int, int]:
        """Return the row of each reviewed unit that the new queue has too, with the same mapped pixels, by old id."""
        old, new = self._old, self._new
        sheets = {row.unit_id: row.sheet or 0 for row in old.decisions if row.unit_id and row.point_id is None}
        outlines = {row.unit_id: row.geometry for row in old.rows if row.kind == "unit" and row.unit_id in sheets}
        if old.intact:
            outlines = dict(zip(sheets, geometries_of(old.queue, list(sheets))))
        found = {}
        for unit_id in self._progress.part(0.3, 0.6).over([] if self._map.is_reprojected else list(sheets)):
            if wkb := outlines.get(unit_id):
                outline = Shape.from_wkb(wkb)
                for row in new.units_with_outline(outline):
                    sheet = int(new.units["sheet"][row])
                    is_there = self._sheet(sheets[unit_id]) in (None, sheet)
                    if is_there and self._map.has_same_pixels(outline, sheets[unit_id], sheet):
                        found[unit_id] = row
        return found

    def _code(self, code: int | None) -> int | None:
        return None if code is None else self._map.codes.get(code)

    def _verdict(self, row: Decision) -> Decision | None:
        if (unit := self._units.get(row.unit_id or 0)) is None:
            return None
        unit_id, sheet, mapped = (int(self._new.units[name][unit]) for name in ("unit_id", "sheet", "class"))
        return replace(row, unit_id=unit_id, sheet=sheet, old_class=mapped)

    def _answer(self, row: Decision) -> Decision | None:
        """Convert an answer. In an audit of another size or division, it counts only once the new order reaches it."""
        if (row.point_id or 0) in self._added_ids:
            return row if self._has_same_order else replace(row, out_of_turn=True)
        point = self._points.get(row.point_id or 0)
        if point is None or not self._keeps_answers:
            return None
        row = replace(row, point_id=point + 1, new_class=self._code(row.new_class))
        return row if self._has_same_order else replace(row, out_of_turn=True)

    @cached_property
    def _has_same_order(self) -> bool:
        before = [(self._points.get(point.point_id), point.reviewer) for point in self._old_points]
        return before == list(enumerate(self._new.points["reviewer"]))

    def _changed_nothing(self, row: Decision) -> bool:
        return self._replaces_limits and row.from_class is not None and row.decision_id not in self._changed

    def _correction(self, row: Decision) -> Decision | None:
        """Convert a correction, or return None if it would change nothing on the new map."""
        if self._changed_nothing(row):
            return None
        if (row.point_id or 0) in self._added_ids:
            return replace(row, unit_id=None, extra=self._extra(row))
        original = Shape.from_wkb(row.geometry or b"")
        shape, sheet = self._map.to_new(self._changed.get(row.decision_id, original)), self._sheet(row.sheet)
        if shape is None or sheet == -1 or not (self._map.is_same or self._new.touches_map(shape)):
            return None
        if self._map.is_same:
            sheet = row.sheet
        unit, point = self._units.get(row.unit_id or 0), self._prompting_point(row, shape)
        if row.point_id is not None:
            # A fix at an audit point never reviewed its unit, and must not start to once it names no point.
            unit = None
        kept_unit = row.unit_id if self._map.is_same and point is not None and self._same_settings else None
        unit_id = kept_unit if unit is None else int(self._new.units["unit_id"][unit])
        object_id = None if unit is None else int(np.ma.filled(self._new.units["object_id"][unit], 0)) or None
        is_whole = unit is not None and row.decision_id not in self._changed
        is_object = row.kind == "object" and is_whole and self._map.is_same and object_id is not None
        if point is not None or unit is not None:
            sheet = int(self._new.points["sheet"][point] if unit is None else self._new.units["sheet"][unit])
        return replace(
            row,
            extra=self._extra(row),
            kind="object" if is_object else "unit" if row.kind == "unit" and is_whole else "shape",
            unit_id=unit_id,
            object_id=object_id if is_object else None,
            point_id=None if point is None else point + 1,
            sheet=sheet,
            old_class=self._code(row.old_class),
            new_class=self._code(row.new_class),
            from_class=None if self._replaces_limits else self._code(row.from_class),
            geometry=row.geometry if shape is original else shape.to_wkb(),
            changed_pixels=row.changed_pixels if self._map.is_same else None,
        )

    def _extra(self, row: Decision) -> str | None:
        """Return a correction's ``extra``, with the new id of the unit at which it was suggested, if there is one."""
        if (old_id := suggested_for(row)) is None:
            return row.extra
        unit = self._units.get(old_id)
        return None if unit is None else json.dumps({"for_unit": int(self._new.units["unit_id"][unit])})

    @property
    def _same_settings(self) -> bool:
        return self._old.info is not None and self._old.info.settings == self._new.info.settings

    def _prompting_point(self, row: Decision, shape: Shape) -> int | None:
        """Return the new audit point whose sample would measure its own repair by this correction, if there is one.

        A fix that another sample prompted is independent of the new one, and counts like any correction. Where the old
        points are lost, every new point under the fix may be the one that prompted it.
        """
        if row.point_id is None or not self._same_seed:
            return None
        if self._old.intact:
            return self._points.get(row.point_id)
        return next(iter(self._new.points_under(shape, self._sheet(row.sheet))), None)
