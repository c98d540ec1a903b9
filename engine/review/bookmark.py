"""The bookmark: a reviewer's position and settings for one queue, as a JSON file. It holds no decisions."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ..files.atomic import signature
from ..options import ReportOptions
from .item_order import ONE_IN_FIVE


def bookmark_file(folder: Path, queue_id: str, reviewer: str) -> Path:
    """Return the path of a reviewer's bookmark for a queue."""
    return folder / f"{signature(queue_id, reviewer.casefold())[:32]}.json"


@dataclass
class Bookmark:
    """A reviewer's current item and dock settings. The field names are the keys of the JSON file.

    Attributes:
        format_version: The version of the file's format.
        key: The current item's key, or 0 for none.
        every: The audit ratio, as ``ItemOrder`` takes it.
        since: The units and points that were done when the ratio was chosen, as ``ItemOrder`` takes them.
        target: The overall accuracy that the map must reach.
        seen: The ids of the audit points whose mapped class the reviewer has been shown, or whose unit was their item.
        moved: The current path of each moved file, by the path that the queue stores for it.
        order: ``learning`` or ``fixed`` once the reviewer has chosen, and empty before that.
        passed: The keys of the items that the reviewer has skipped.
        held: The ids of the answered points whose mapped class is withheld until their unit is decided.
        counted_from: The time of the reviewer's last decision before they chose the ratio or skipped an audit point.
            The units until the next point are counted from there.
        class_targets: The targets of single classes, as last entered for a delivery, such as ``Building=0.9``.
    """

    format_version: int = 1
    key: int = 0
    every: int = ONE_IN_FIVE
    since: list[int] = field(default_factory=lambda: [0, 0])
    target: float = ReportOptions.target
    seen: list[int] = field(default_factory=list)
    moved: dict[str, str] = field(default_factory=dict)
    order: str = ""
    passed: list[int] = field(default_factory=list)
    held: list[int] = field(default_factory=list)
    counted_from: str = ""
    class_targets: list[str] = field(default_factory=list)

    @property
    def targets(self) -> dict[str, Any]:
        """The options with which the dock judges the map and its sheets."""
        return {"target": self.target, "class_targets": self.class_targets}

    @classmethod
    def read(cls, path: Path) -> Bookmark:
        """Read a bookmark, or return the defaults if the file is missing or damaged."""
        with suppress(OSError, ValueError, TypeError):
            stored = json.loads(path.read_bytes())
            return cls(**{name: type(usual)(stored[name]) for name, usual in asdict(cls()).items() if name in stored})
        return cls()

    def write(self, path: Path) -> None:
        """Replace the file atomically. A failure is ignored, since the bookmark holds no decision."""
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            temporary = path.with_suffix(".draft")
            temporary.write_text(json.dumps(vars(self)), encoding="utf-8")
            temporary.replace(path)
