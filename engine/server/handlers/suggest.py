"""Handlers of suggestions. ``review`` is as for Fix similar, whose features and evidence they share."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from ...progress import Progress
from ...suggesting.suggester import Suggester
from ..context import Context
from .similar import finder_of


def suggest(context: Context, progress: Progress, review: dict[str, Any], unit_id: int) -> dict[str, Any]:
    """Return under ``suggestion`` the fields of the next ``Suggestion`` for a unit, or None."""
    suggestion = _suggester(context, review).suggest(unit_id, progress)
    return {"suggestion": asdict(suggestion) if suggestion else None}


def prepare(context: Context, progress: Progress, review: dict[str, Any], unit_ids: list[int]) -> dict[str, Any]:
    """Compute what the suggestions for the coming units will need. See ``Suggester.prepare``."""
    _suggester(context, review).prepare(unit_ids, progress)
    return {}


def _suggester(context: Context, review: dict[str, Any]) -> Suggester:
    finder = finder_of(context, review)
    return context.cache.get(("suggest", finder), lambda: Suggester(finder))


HANDLERS = {"next": suggest, "prepare": prepare}
