"""``Review``, the public API that reads a queue's units and audit points and records a reviewer's decisions."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..errors import MapTriageError
from ..store import queue_items
from ..store.decision import ORIGINS, VERDICTS
from ..store.queue_items import Unit
from .feature_attributes import MapFeature
from .reader import MAX_NAME
from .writer import MAX_NOTE, ReviewWriter, polygon_wkb

__all__ = ["MAX_NAME", "MAX_NOTE", "Review"]


class Review(ReviewWriter):
    """One reviewer's access to a queue: its units and audit points, and every decision that can be made on them.

    Decisions are appended to the reviewer's journal, a file beside the queue. Outside ``batch`` and ``group``, a
    decision is on the disk when its method returns. The queue and its rasters are never changed; ``apply`` writes the
    corrected map. If the queue's file is replaced by another queue, every further decision is refused.

    A class is given by its legend code or its name. Every decision accepts these optional keywords as ``details``:
    ``seconds``, the time spent on it; ``note``, up to 10,000 characters; and ``changed_pixels``, the number of pixels
    that a correction changes. That is only a record: the dock and the report measure what has changed on the map.

    A correction's ``origin`` is ``drawn`` (made by hand), ``outlined`` (by a tool, from a click), ``suggested`` (by a
    model) or ``similar`` (found by its likeness to another correction). Only the unit that a correction names is
    marked as reviewed, whatever its origin.

    Args:
        queue: The path of the queue's GeoPackage.
        reviewer: The reviewer's name, of 1 to 60 printable characters. Letter case is ignored.

    Attributes:
        queue: The absolute path of the queue.
        reviewer: The name, spelled as in the reviewer's journal if there already is one.

    Raises:
        MapTriageError: The name is invalid, or the queue or one of its journals cannot be read.
    """

    def decide(self, unit_id: int, verdict: str, **details: Any) -> None:
        """Record a verdict on a unit. The map does not change.

        Args:
            unit_id: The unit's id.
            verdict: ``correct``, ``corrected``, ``wrong`` (but not fixed) or ``unsure``.
            **details: ``seconds`` and ``note``, as described for the class.

        Raises:
            MapTriageError: The unit or the verdict is unknown, a detail is invalid, or the journal cannot be written.
        """
        if verdict not in VERDICTS:
            raise MapTriageError("unknown_verdict", value=verdict, choices=", ".join(VERDICTS))
        unit = self._unit(unit_id)
        self._record("verdict", verdict, details, unit_id=unit.unit_id, sheet=unit.sheet, old_class=unit.mapped)

    def answer(
        self,
        point_id: int,
        seen: int | str | None,
        *,
        map_seen: bool = False,
        out_of_turn: bool = False,
        **details: Any,
    ) -> None:
        """Record the class seen in the photo at an audit point. The map does not change.

        Args:
            point_id: The point's id.
            seen: The class that the auditor sees, or None if they are unsure.
            map_seen: Whether the auditor has seen the map at the point, so that the answer is not blind. It is also
                recorded as true if this reviewer's journal has a decision on the point's unit.
            out_of_turn: Whether the point is answered ahead of the audit's order. The answer then counts only once that
                order reaches it.
            **details: ``seconds`` and ``note``, as described for the class.

        Raises:
            MapTriageError: The point or the class is unknown, a detail is invalid, or the journal cannot be written.
        """
        point, code = self._point(point_id), self._code(seen)
        verdict = "unsure" if code is None else "correct" if code == point.stratum else "wrong"
        item_fields = {"point_id": point.point_id, "sheet": point.sheet}
        if point.unit_id is not None:
            map_seen = map_seen or point.unit_id in self._journal.unit_ids
        flags = {"map_seen": bool(map_seen), "out_of_turn": bool(out_of_turn)}
        self._record("answer", verdict, details, **item_fields, **flags, old_class=point.stratum, new_class=code)

    def relabel(
        self, unit_id: int, to: int | str, *, only: int | str | None = None, origin: str = "drawn", **details: Any
    ) -> None:
        """Give a whole unit another class, and mark it as corrected.

        Args:
            unit_id: The unit's id.
            to: The new class.
            only: Change only the pixels that have this class after the corrections so far. None changes all of them.
            origin: How the correction came about, as described for the class.
            **details: ``seconds``, ``note`` and ``changed_pixels``, as described for the class.

        Raises:
            MapTriageError: The unit or a class is unknown, a detail is invalid, or the journal cannot be written.
        """
        unit = self._unit(unit_id)
        self._correct("unit", queue_items.unit_geometry(self.queue, unit), to, only, origin, unit, details)

    def relabel_object(
        self, unit_id: int, to: int | str, *, only: int | str | None = None, origin: str = "drawn", **details: Any
    ) -> None:
        """Give another class to the whole object that a polygon unit is a piece of.

        Only the unit ``unit_id`` is marked as corrected. The object's other pieces keep their verdicts.

        Args:
            unit_id: The id of any piece of the object.
            to: The new class.
            only: Change only the pixels that have this class after the corrections so far. None changes all of them.
            origin: How the correction came about, as described for the class.
            **details: ``seconds``, ``note`` and ``changed_pixels``, as described for the class.

        Raises:
            MapTriageError: The queue's units are not the map's objects, the unit or a class is unknown, a detail is
                invalid, or the journal cannot be written.
        """
        unit = self._unit(unit_id)
        if unit.object_id is None:
            raise MapTriageError("no_object", path=self.queue)
        geometry = queue_items.object_geometry(self.queue, unit.object_id)
        self._correct("object", geometry, to, only, origin, unit, details, object_id=unit.object_id)

    def draw(
        self,
        geometry: Any,
        to: int | str,
        *,
        only: int | str | None = None,
        unit_id: int | None = None,
        point_id: int | None = None,
        origin: str = "drawn",
        **details: Any,
    ) -> None:
        """Relabel the pixels whose centres lie in a polygon.

        Args:
            geometry: A polygon or multipolygon in the queue's CRS, as WKB or as an object with a ``wkb`` attribute,
                such as a shapely geometry.
            to: The new class.
            only: Change only the pixels that have this class after the corrections so far. None changes all of them.
            unit_id: The unit to mark as corrected. The polygon may extend beyond it.
            point_id: The audit point that prompted the correction. The correction is then in the corrected map, but is
                left out of the accuracy after correction, and marks no unit.
            origin: How the correction came about, as described for the class.
            **details: ``seconds``, ``note`` and ``changed_pixels``, as described for the class.

        Raises:
            MapTriageError: The geometry is not a polygon; the unit, the point or a class is unknown; a detail is
                invalid; the journal cannot be written; or the queue has several sheets without georeferencing, and
                neither a unit nor a point says which one is meant.
        """
        wkb = polygon_wkb(geometry)
        unit = None if unit_id is None else self._unit(unit_id)
        item_fields = {}
        if point_id is not None:
            point = self._point(point_id)
            item_fields = {"point_id": point.point_id, "sheet": point.sheet}
        elif unit is None and len(self._info.sources) > 1 and not self._info.georeferenced:
            raise MapTriageError("which_sheet", path=self.queue)
        self._correct("shape", wkb, to, only, origin, unit, details, **item_fields)

    def edit_attributes(self, unit_id: int, values: Mapping[str, Any], **details: Any) -> None:
        """Give new attribute values to the polygon map's feature that a unit belongs to. The unit stays open.

        The map's file is never changed, and ``apply`` delivers the new values. ``undo`` and ``revoke`` take them back.
        At a suspected change to a part of a feature, the values are those of the new part, as for ``attributes``.

        Args:
            unit_id: The id of any unit of the feature.
            values: The new values by field name. Text is read as the field's type, and None or empty text is no value.
                The class field cannot be edited: relabel the unit instead.
            **details: ``seconds`` and ``note``, as described for the class.

        Raises:
            MapTriageError: The unit is unknown or is no part of a polygon map's feature; a field is unknown; a value
                does not fit its field's type, width or domain; or the map or the journal cannot be reached.
        """
        self._edit_feature(unit_id, self._required_feature(self._unit(unit_id), ()), values, details)

    def reject_suggestion(self, unit_id: int, geometry: Any, to: int | str, **details: Any) -> None:
        """Record that a suggested correction is wrong, so that it is not suggested again. The unit stays open.

        Args:
            unit_id: The unit for which it was suggested.
            geometry: The suggested polygon, as for ``draw``.
            to: The suggested class.
            **details: ``seconds`` and ``note``, as described for the class.

        Raises:
            MapTriageError: The geometry is not a polygon, the unit or the class is unknown, a detail is invalid, or the
                journal cannot be written.
        """
        data = {"class": self._info.legend.code_of(to)}
        self.record_event("rejection", data, geometry=polygon_wkb(geometry), unit_id=unit_id, **details)

    def _edit_feature(
        self, unit_id: int, feature: MapFeature, values: Mapping[str, Any], details: dict[str, Any]
    ) -> None:
        if checked := feature.checked(values):
            data = {"part_of" if feature.is_new_part else "feature_id": feature.feature_id, "values": checked}
            outline = self.geometry(unit_id) if feature.is_new_part else None
            self.record_event("attributes", data, geometry=outline, unit_id=unit_id, **details)

    def _code(self, label: int | str | None) -> int | None:
        return None if label is None else self._info.legend.code_of(label)

    def _class_now(self, unit: Unit) -> int:
        """Return the unit's class code after the relabelling of whole units and objects so far."""
        code = unit.mapped
        for row in self._history.relabellings(unit.unit_id, unit.object_id):
            if row.from_class in (None, code):
                code = code if row.new_class is None else row.new_class
        return code

    def _correct(
        self,
        kind: str,
        wkb: bytes,
        to: Any,
        only: Any,
        origin: str,
        unit: Unit | None,
        details: dict[str, Any],
        **more: int | str,
    ) -> None:
        """Record a correction of the kind ``unit``, ``object`` or ``shape``. ``more`` has further journal fields."""
        if origin not in ORIGINS:
            raise MapTriageError("unknown_origin", value=origin, choices=", ".join(ORIGINS))
        old = from_class = self._code(only)
        if old is None and unit and kind != "shape":
            old = self._class_now(unit)
        item_fields = {"unit_id": unit.unit_id, "sheet": unit.sheet} if unit else {}
        classes = {"old_class": old, "from_class": from_class, "new_class": self._info.legend.code_of(to)}
        self._record(kind, "corrected", details, geometry=wkb, origin=origin, **classes, **{**item_fields, **more})
