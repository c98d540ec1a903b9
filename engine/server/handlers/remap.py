"""The handler of Remap with my corrections. It takes long, so the dock runs it in a server process of its own."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ...progress import Progress
from ...remapping.remap import remap
from ..context import Context


def draft(
    context: Context,
    progress: Progress,
    queue: str,
    out: str,
    model: str | None,
    moved: dict[str, str],
    hidden: list[int] | None,
) -> dict[str, Any]:
    """Return the fields of the ``Remap`` that ``remap`` makes from these arguments."""
    return vars(remap(Path(queue), Path(out), progress.unrepeated(), Path(model) if model else None, moved, hidden))


HANDLERS = {"draft": draft}
