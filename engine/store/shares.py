"""Whose share each unit and audit point is in: as the queue stores it, unless a team lead has reassigned it.

An ``assignment`` event gives the ``units`` and ``points`` that its data lists by id to the person named ``to``. The
latest event that lists an item holds. ``auditor`` is true if that person only audits, and ``relieves`` names someone
who has handed over all their work.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from .decision import Decision
from .queue_items import UnitTable, read_unit_table


class Shares:
    """The division of a queue's work among people. Names are compared without letter case.

    Someone who has a share sees only that. Anyone else sees the whole queue, except that a queue with auditors and no
    named reviewers keeps its audit points for the auditors.

    Args:
        settings: The queue's stored options.
        events: The events in effect, oldest first. Only the assignments among them are read.

    Attributes:
        names: Everyone who has or had a share: the reviewers, the auditors, and those who were given work later.
        auditors: Those of them who answer audit points and get no units.
        active: Those of them who have not handed over all their work.
        moved_units: The present owner of each reassigned unit, by id.
        moved_points: The present owner of each reassigned audit point, by id.
    """

    def __init__(self, settings: Mapping[str, Any], events: Iterable[Decision] = ()) -> None:
        self.auditors: list[str] = list(settings.get("auditors", ()))
        self._stored = [*settings["reviewers"], *self.auditors]
        self._points_for_auditors = bool(self.auditors) and not settings["reviewers"]
        self._spelling = {name.casefold(): name for name in reversed(self._stored)}
        self.names = list(dict.fromkeys(self._spelling[name.casefold()] for name in self._stored))
        self.moved_units: dict[int, str] = {}
        self.moved_points: dict[int, str] = {}
        relieved: set[str] = set()
        for data in (event.data for event in events if event.kind == "assignment"):
            if not isinstance(name := data.get("to"), str):
                continue
            if name.casefold() not in self._spelling:
                self._spelling[name.casefold()] = name
                self.names.append(name)
                self.auditors += [name] if data.get("auditor") else []
            name = self._spelling[name.casefold()]
            self.moved_units.update(dict.fromkeys(_ids(data.get("units")), name))
            self.moved_points.update(dict.fromkeys(_ids(data.get("points")), name))
            relieved = (relieved | {str(data.get("relieves", "")).casefold()}) - {name.casefold()}
        self.active = [name for name in self.names if name.casefold() not in relieved]

    @property
    def point_takers(self) -> list[str]:
        """The people among whom new audit points are dealt, or none if the queue is not shared."""
        return [name for name in self.auditors if name in self.active] or self.auditors or self.active

    def find(self, name: str | None) -> str | None:
        """Return a name as ``names`` spells it, or None if that person has no share."""
        return self._spelling.get((name or "").strip().casefold())

    def unit_owner(self, unit_id: int, stored: str | None) -> str | None:
        """Return whose a unit is now. ``stored`` is its reviewer in the queue."""
        return self.moved_units.get(unit_id, stored)

    def point_owner(self, point_id: int, stored: str | None) -> str | None:
        """Return whose an audit point is now. ``stored`` is the person that it was dealt to."""
        return self.moved_points.get(point_id, stored)

    def has_unit(self, reviewer: str, owner: str | None) -> bool:
        """Return whether a unit that is now ``owner``'s is among those that ``reviewer`` sees."""
        return self.find(reviewer) in (None, self.find(owner))

    def has_point(self, reviewer: str, owner: str | None) -> bool:
        """Return whether an audit point that is now ``owner``'s is among those that ``reviewer`` is asked."""
        name = self.find(reviewer)
        return name == self.find(owner) if name else not self._points_for_auditors

    def unit_table(self, queue: Path, reviewer: str) -> UnitTable:
        """Read all units as arrays, and mark those that ``reviewer`` sees."""
        name = self.find(reviewer)
        table = read_unit_table(queue, self.names, reviewer)
        if name is None or not self.moved_units:
            return table
        positions, mine = table.find(list(self.moved_units)), table.mine.copy()
        is_own = np.array([owner == name for owner in self.moved_units.values()])
        mine[positions[positions >= 0]] = is_own[positions >= 0]
        return replace(table, mine=mine)


def _ids(values: object) -> list[int]:
    """Return the ids in an event's list, leaving out whatever cannot be one."""
    return [x for x in values if isinstance(x, int) and 0 < x < 2**63] if isinstance(values, list) else []
