"""The rules of undo, redo, revoke and restore: which journal rows are in effect, and which one undo takes next.

A row is in effect unless it is undone or revoked. It is undone if the last ``undo`` or ``redo`` that targets it is an
``undo``, and only its own reviewer writes those. It is revoked while a ``revoke`` row in effect targets it, which
anyone may write. A ``restore`` row revokes a ``revoke`` row. Both can be undone and redone like any other row.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from .decision import DECISIONS, Decision

UNDOABLE = frozenset((*DECISIONS, "attributes", "settlement", "revoke", "restore"))
"""The kinds of row that undo takes back, together with the rest of their group.

Added audit points are not among them, or a sample could be drawn again until it passes. Nor are rejected suggestions,
which would stand between undo and the last real decision, or a lead's reassigning and reopening, which others act on.
"""


class Reversals:
    """The outcome of the reversals among some rows, which are in order of time.

    Attributes:
        undone: The ids of the rows that are undone.
        revoked: By the id of each revoked row, the rows in effect that revoke it.
    """

    def __init__(self, rows: Iterable[Decision]) -> None:
        reversals = [(row.target, row) for row in rows if row.target]
        last_steps = {target: row.kind for target, row in reversals if row.kind in ("undo", "redo")}
        self.undone = {target for target, kind in last_steps.items() if kind == "undo"}
        self.revoked: dict[str, list[Decision]] = {}
        for kind in ("restore", "revoke"):
            for target, row in reversals:
                if row.kind == kind and self.in_effect(row):
                    self.revoked.setdefault(target, []).append(row)

    def in_effect(self, row: Decision) -> bool:
        """Return whether a row is neither undone nor revoked."""
        return row.decision_id not in self.undone and row.decision_id not in self.revoked


def rows_in_effect(rows: Iterable[Decision]) -> list[Decision]:
    """Return the decisions and events among ``rows`` that are in effect, once each and in the same order."""
    rows = list(rows)
    state = Reversals(rows)
    gone = state.undone.union(state.revoked)
    return list({row.decision_id: row for row in rows if not row.target and row.decision_id not in gone}.values())


def group_of(row: Decision, rows: Iterable[Decision]) -> list[Decision]:
    """Return those of ``rows`` that are in the same group as ``row``, or ``row`` alone if it is in none."""
    return [other for other in rows if other.group_id == row.group_id] if row.group_id else [row]


def next_to_undo(own: Sequence[Decision], others: Sequence[Decision]) -> list[Decision]:
    """Return the rows of a reviewer's last step in effect. ``others`` are the reversals in the other journals."""
    state = Reversals([*others, *own])
    last = next((row for row in reversed(own) if row.kind in UNDOABLE and state.in_effect(row)), None)
    return [row for row in group_of(last, own) if state.in_effect(row)] if last else []


def next_to_redo(own: Sequence[Decision], others: Sequence[Decision]) -> list[Decision]:
    """Return the rows of the step that a reviewer undid last, or none if they have made a new step since."""
    state, waiting = Reversals([*others, *own]), set()
    last = None
    for row in reversed(own):
        if row.kind in UNDOABLE:
            break
        if row.kind == "undo" and row.target in state.undone and row.target not in state.revoked:
            waiting.add(row.target)
            last = last or row.target
    undone = [row for row in own if row.decision_id in waiting]
    return next((group_of(row, undone) for row in undone if row.decision_id == last), [])
