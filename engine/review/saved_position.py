"""Where a reviewer is in a queue, and how they have set it up. It is a convenience, and holds no decision."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ..options import ReportOptions
from .item_order import ONE_IN_FIVE


@dataclass
class SavedPosition:
    """``key`` is 0 for no item. ``seen`` has the audit points whose mapped class has been on the screen.

    ``every`` and ``since`` lay out the ``ItemOrder``. ``moved`` gives the present place of files, by the path that
    the queue has for them. ``order`` is ``learning`` or ``fixed`` once the reviewer has chosen. ``passed`` has the keys
    that they have left open, and ``held`` the points that were asked early, for a unit that may since have moved back.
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

    @classmethod
    def read(cls, path: Path) -> SavedPosition:
        """A fresh one if the file is missing or damaged."""
        with suppress(OSError, ValueError, TypeError):
            stored = json.loads(path.read_bytes())
            return cls(**{name: type(usual)(stored[name]) for name, usual in asdict(cls()).items() if name in stored})
        return cls()

    def write(self, path: Path) -> None:
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            temporary = path.with_suffix(".draft")
            temporary.write_text(json.dumps(vars(self)), encoding="utf-8")
            temporary.replace(path)
