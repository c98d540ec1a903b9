"""A file that keeps the measured net changes of a review, so that opening a long one measures only what is new.

It is a cache beside the bookmarks. It holds no decision, and one that is missing, damaged or foreign is ignored.
"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..files.atomic import signature
from ..store.decision import Decision
from .change_counts import UnitChange
from .net_change import NetChanges

_FORMAT_VERSION = 1


def load_net_changes(net: NetChanges, path: Path, rows: Iterable[Decision]) -> None:
    """Give a new ``NetChanges`` the counts in a file, if all their corrections are among the journal's ``rows``."""
    with suppress(OSError, ValueError, TypeError, KeyError, RecursionError):
        check, text = path.read_text(encoding="utf-8").split("\n")
        if check == signature(_FORMAT_VERSION, text):
            ids, units = json.loads(text)
            by_id = {row.decision_id: row for row in rows}
            net.counted = {key: by_id[key] for key in ids}
            for unit_id, classes, covered, unnamed, named in units:
                net.units[unit_id] = UnitChange(Counter(dict(classes)), covered, unnamed, Counter(dict(named)))
            net.touched += net.units


def save_net_changes(net: NetChanges, path: Path) -> None:
    """Replace the file with the counts of ``net``, which must be complete. A failure is ignored."""
    units = [[key, [*x.classes.items()], x.covered, x.unnamed, [*x.named.items()]] for key, x in net.units.items()]
    text = json.dumps([list(net.counted), units])
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".draft")
        draft.write_text(f"{signature(_FORMAT_VERSION, text)}\n{text}", encoding="utf-8")
        draft.replace(path)
