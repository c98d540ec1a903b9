"""What a team lead's ``reopening`` and ``settlement`` events do to the decisions in effect.

Both name decisions by their ids, so they mean the same whatever is decided later, and in whichever order journals are
gathered. Neither deletes a row, and revoking the event brings back all that it took out of effect.

| Event | Key of ``data`` | Meaning |
|---|---|---|
| ``reopening`` | ``withdrawn`` | Decisions that are no longer in effect. |
| | ``unmarked`` | Corrections that stay on the map, but no longer mark their unit as reviewed. |
| ``settlement`` | ``overruled`` | Decisions that are no longer in effect. |
| | ``unmarked`` | As for a reopening. The lead's own decision marks the unit instead. |
| | ``kept`` | Decisions that the lead chose over those. |
| | ``accepted`` | Decisions that may stay as they are, although they overlap or leave their item open. |
| | ``replaces`` | Earlier settlements that kept one of the overruled decisions. |
| | ``cleared`` | Verdicts under a concern, which the lead has looked at and found sound. |
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from .decision import Decision


def apply_team_events(decisions: list[Decision], events: Iterable[Decision]) -> list[Decision]:
    """Return the decisions that remain in effect after the reopenings and settlements among ``events``.

    A correction that no longer marks its unit has no verdict. If two leads settled one conflict differently without
    seeing each other's choice, both sides remain, so that the conflict is open again and no work is lost.
    """
    reopenings, settlements = [], []
    for event in events:
        if event.kind == "reopening":
            reopenings.append(event)
        elif event.kind == "settlement":
            settlements.append(event)
    if not (reopenings or settlements):
        return decisions
    replaced = named_ids(settlements, "replaces")
    kept = named_ids((event for event in settlements if event.decision_id not in replaced), "kept")
    dropped = named_ids(reopenings, "withdrawn") | (named_ids(settlements, "overruled") - kept)
    unmarked = named_ids(reopenings, "unmarked") | (named_ids(settlements, "unmarked") - kept)
    return [
        replace(row, verdict=None) if row.decision_id in unmarked else row
        for row in decisions
        if row.decision_id not in dropped
    ]


def is_settled(rows: Sequence[Decision], events: Iterable[Decision]) -> bool:
    """Return whether decisions that disagree, or that leave an item open, need no more attention.

    That is so if a settlement has accepted them all, or if one is a reopened correction, which gets checked anyway.
    """
    ids = {row.decision_id for row in rows}
    settlements = (
        event for event in events if event.kind == "settlement" and rows[0].decision_id in (event.extra or "")
    )
    return any(row.verdict is None for row in rows) or any(
        ids <= named_ids([event], "accepted") for event in settlements
    )


def named_ids(events: Iterable[Decision], key: str) -> set[str]:
    """Return the decision ids that any of ``events`` lists under ``key``."""
    lists = (event.data.get(key) for event in events)
    return {value for values in lists if isinstance(values, list) for value in values if isinstance(value, str)}
