"""The entries of a style, colour map or attribute table, and the legend that they make."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from ..errors import MapTriageError
from .classes import MAX_CLASSES, MAX_CODE, NO_CLASS, Legend


@dataclass(frozen=True)
class LegendEntry:
    """One class as another program's file lists it.

    Attributes:
        values: The pixel values or field values of the class, as text. There is at least one.
        name: Its label, or None if it has none or the label only repeats the value.
        color: Its colour as ``#rrggbb``, or None.
    """

    values: tuple[str, ...]
    name: str | None
    color: str | None


def parse_number(text: str) -> float:
    """Return the number in ``text``, or NaN if there is none."""
    try:
        return float(text)
    except ValueError:
        return math.nan


def class_code(text: str) -> int | None:
    """Return the class code that a value such as ``7`` or ``07`` can have, or None if it needs another."""
    return int(text) if re.fullmatch(r"[0-9]{1,9}", text) and int(text) <= MAX_CODE else None


def own_codes(values: Sequence[str]) -> dict[str, int]:
    """Return the code of each value that can be its own code. Of ``1`` and ``01``, only the shorter one can."""
    owners = {class_code(text): text for text in sorted(values, key=len, reverse=True)}
    return {text: code for code, text in owners.items() if code is not None}


def class_name(label: str, value: str) -> str | None:
    """Return a label on one line, or None if it is empty or one that QGIS makes up from the ``value``."""
    name = " ".join(label.split())
    made_up = parse_number(name.replace(",", ".")) == parse_number(value) or re.fullmatch(r"Color entry \d+", name)
    return None if made_up else name or None


def hex_color(parts: Sequence[float]) -> str | None:
    """Return red, green and blue from 0 to 255 as ``#rrggbb``, or None if they are not three such numbers."""
    if len(parts) != 3 or not all(0 <= part <= 255 for part in parts):
        return None
    return "#" + bytes(map(round, parts)).hex()


def pixel_entries(stops: Sequence[tuple[str, str, str | None, bool]], exact: bool) -> list[LegendEntry]:
    """Return the classes among the stops of a raster's palette or colour ramp, or none if it is continuous.

    Args:
        stops: Each stop's value, label and colour, and whether it is transparent. A transparent stop without a label
            is left out, and so is a value that cannot be a class code, such as -9999.
        exact: Whether each stop colours one value. Otherwise the stops are classes only if words label them all.
    """
    entries = []
    for value, label, color, transparent in stops:
        number, name = parse_number(value), class_name(label, value)
        if not 0 <= number <= MAX_CODE or (transparent and not name):
            continue
        if number % 1 or not (exact or re.search(r"[^\W\d]", name or "")):
            return []
        entries.append(LegendEntry((str(int(number)),), name, color))
    return entries


def legend_from_entries(entries: Sequence[LegendEntry], path: Path) -> Legend:
    """Return the legend of the ``entries`` of the file at ``path``, in their order.

    An entry's further codes become aliases. Values that cannot be codes become field values, and their class gets an
    unused code. A palette with more entries than a legend may have is cut down to the labelled ones.
    """
    if len(entries) > MAX_CLASSES:
        entries = [entry for entry in entries if entry.name] or entries
    if not entries:
        raise MapTriageError("legend_no_classes", path=path)
    if len(entries) > MAX_CLASSES:
        raise MapTriageError("legend_size", path=path, count=len(entries), limit=MAX_CLASSES)
    own = own_codes([value for entry in entries for value in entry.values])
    used = {NO_CLASS, *own.values()}
    free = (code for code in count(1) if code not in used)
    names, rows = Counter(entry.name or entry.values[0] for entry in entries), []
    for entry in entries:
        code, *aliases = [own[value] for value in entry.values if value in own] or [next(free)]
        name = entry.name or entry.values[0]
        name += f" ({entry.values[0]})" if names[name] > 1 else ""
        others = [value for value in entry.values if value not in own]
        rows.append({"code": code, "name": name, "color": entry.color, "aliases": aliases, "field_values": others})
    return Legend.from_json(rows, path)
