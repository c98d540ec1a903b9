"""Handlers of Fix similar. ``review`` holds the queue's path and id, the reviewer's name and the moved files."""

from __future__ import annotations

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ...progress import Progress
from ...review.proposal import SimilarRequest
from ...similar.finder import SimilarFinder
from ..context import Context


def propose(context: Context, progress: Progress, review: dict[str, Any], request: dict[str, Any]) -> dict[str, Any]:
    """Return the fields of the ``Proposal`` for the fields of a ``SimilarRequest``."""
    return asdict(finder_of(context, review).propose(SimilarRequest(**request), progress))


def prepare(
    context: Context, progress: Progress, review: dict[str, Any], views: list[Any], dropped: list[Any]
) -> dict[str, Any]:
    """Compute what later proposals will need. See ``SimilarFinder.prepare``."""
    finder_of(context, review).prepare(views, dropped, progress)
    return {}


def finder_of(context: Context, review: dict[str, Any]) -> SimilarFinder:
    """Return the review's finder. It closes its photos when the cache lets go of it."""
    key = "similar", json.dumps(review, sort_keys=True)
    return context.cache.get(key, lambda: SimilarFinder(Path(review["queue"]), review["reviewer"], review["moved"]))


HANDLERS = {"propose": propose, "prepare": prepare}
