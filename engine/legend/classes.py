"""The legend and its classes, and the checks on their codes, names and colours."""

from __future__ import annotations

import colorsys
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ..errors import MapTriageError

MAX_CLASSES = 255
MAX_CODE = 65534
NO_CLASS = 255
"""In an array of class indices: a pixel that is unlabelled or not valid."""

_YES = {"yes", "y", "true", "t", "1", "x"}
_NO = {"no", "n", "false", "f", "0", "-", ""}


@dataclass(frozen=True)
class LandClass:
    """One class of a legend.

    Attributes:
        code: The class's value in rasters, from 0 to ``MAX_CODE``.
        name: Its name, which is unique in the legend.
        color: Its colour, as ``#rrggbb``.
        background: Whether it is the background class. A legend has at most one.
        aliases: Other codes that are read as this class.
        field_values: The values that stand for this class in a polygon layer where its code or name does not, such as
            ``1.10`` or ``-9999``.
    """

    code: int
    name: str
    color: str
    background: bool = False
    aliases: tuple[int, ...] = ()
    field_values: tuple[str, ...] = ()

    @property
    def rgb(self) -> tuple[int, ...]:
        """The colour as red, green and blue, each from 0 to 255."""
        return tuple(bytes.fromhex(self.color[1:]))


@dataclass(frozen=True)
class Legend:
    """The classes of a map, in the order of a network's outputs.

    A class's position is its *index*, and rasters hold its *code*.

    Attributes:
        classes: The classes.
        styled_field: The field that is drawn by the categorised style which the legend was read from, if any.
    """

    classes: tuple[LandClass, ...]
    styled_field: str = field(default="", compare=False, repr=False)

    def __len__(self) -> int:
        return len(self.classes)

    @property
    def codes(self) -> list[int]:
        return [item.code for item in self.classes]

    @property
    def names(self) -> list[str]:
        return [item.name for item in self.classes]

    @property
    def background(self) -> int | None:
        """The index of the background class, if there is one."""
        return next((index for index, item in enumerate(self.classes) if item.background), None)

    @property
    def nodata(self) -> int:
        """A raster value that is no class: 255 where all codes are below it, else 65535."""
        return 255 if max(self.codes) < 255 else 65535

    def code_of(self, label: int | str) -> int:
        """Return the code of the class that has ``label`` as its code, alias or name, or raise ``unknown_class``.

        An exact name comes first, then a field value, then a code or alias, then a name in any letter case or
        spacing.
        """
        text = str(label).strip()
        by_code = [item for item in self.classes if text in map(str, (item.code, *item.aliases))]
        by_name = [item for item in self.classes if item.name == text] if isinstance(label, str) else []
        by_value = [item for item in self.classes if text in item.field_values] if isinstance(label, str) else []
        in_any_case = (item for item in self.classes if _folded(item.name) == _folded(text))
        for item in by_name or by_value or by_code or in_any_case:
            return item.code
        raise MapTriageError("unknown_class", value=label, names=", ".join(self.names))

    def name_of(self, code: int) -> str:
        return self.classes[self.codes.index(code)].name

    def to_json(self) -> list[dict[str, Any]]:
        """Return the classes as JSON objects, which ``from_json`` reads."""
        entries = [{**asdict(item), "aliases": list(item.aliases)} for item in self.classes]
        for entry in entries:
            # Signatures are computed from this, so a legend without field values must not gain a key.
            if values := entry.pop("field_values"):
                entry["field_values"] = list(values)
        return entries

    @classmethod
    def from_json(cls, entries: Iterable[Mapping[str, Any]], path: Path) -> Legend:
        """Build a legend from the output of ``to_json``, checked as a CSV would be. Errors name ``path``."""
        rows = [{key: _cell(key, value) for key, value in entry.items()} for entry in entries]
        return legend_from_rows(list(enumerate(rows, 1)), path)


def _folded(name: str) -> list[str]:
    """Return the words of a name, without differences of letter case or of how accents are stored."""
    return unicodedata.normalize("NFC", name).casefold().split()


def _cell(key: str, value: Any) -> str:
    """Return a JSON value as the text of a table's cell. Field values are written one to a line."""
    if key == "field_values" and isinstance(value, (list, tuple)):
        return "\n".join(map(str, value))
    return "" if value is None else str(value)


def legend_from_rows(rows: list[tuple[int, dict[str, str]]], path: Path) -> Legend:
    """Check the rows of a legend's table, each with its line number, and return the legend."""
    if not 2 <= len(rows) <= MAX_CLASSES:
        raise MapTriageError("legend_size", path=path, count=len(rows), limit=MAX_CLASSES)
    classes = tuple(_land_class(row, path, line) for line, row in rows)
    keys: list[int | str] = [key for item in classes for key in (item.code, *item.aliases)]
    field_values = Counter(value for item in classes for value in item.field_values)
    for value, count in [*Counter(keys + [item.name for item in classes]).items(), *field_values.items()]:
        if count > 1:
            raise MapTriageError("legend_twice", path=path, value=value)
    if sum(item.background for item in classes) > 1:
        raise MapTriageError("legend_backgrounds", path=path)
    return Legend(classes)


def _land_class(row: dict[str, str], path: Path, line: int) -> LandClass:
    code = parse_code(row.get("code", ""), path, line)
    if not re.fullmatch(r"[^\x00-\x1f\x7f]+", row.get("name", "")):
        raise MapTriageError("legend_name", path=path, line=line)
    flag = row.get("background", "")
    if flag.lower() not in _YES | _NO:
        raise MapTriageError("legend_flag", path=path, line=line, value=flag)
    color = _color(row["color"], path, line) if row.get("color") else _default_color(code)
    aliases = tuple(parse_code(word, path, line) for word in re.findall(r"[^\s,;|/\[\]]+", row.get("aliases", "")))
    field_values = tuple(filter(None, map(str.strip, row.get("field_values", "").split("\n"))))
    return LandClass(code, row["name"], color, flag.lower() in _YES, aliases, field_values)


def parse_code(text: str, path: Path, line: int) -> int:
    """Return the class code in a cell, or raise ``legend_code``."""
    # Zero decimals are a program's formatting, but exactly three could be a thousands separator.
    match = re.fullmatch(r"\+?(\d{1,9})(?:[.,](?:00?|0{4,}))?", text)
    if not match or int(match[1]) > MAX_CODE:
        raise MapTriageError("legend_code", path=path, line=line, value=text)
    return int(match[1])


def _color(text: str, path: Path, line: int) -> str:
    """Parse ``#rrggbb``, ``rrggbb``, ``#rgb`` or three numbers from 0 to 255, and return ``#rrggbb``."""
    lower = text.lower()
    if re.fullmatch(r"#?[0-9a-f]{6}", lower):
        return "#" + lower[-6:]
    if re.fullmatch(r"#[0-9a-f]{3}", lower):
        return "#" + "".join(2 * digit for digit in lower[1:])
    part = r"'?(\d{1,3})(?:\.0)?'?"
    match = re.fullmatch(rf"(?:rgb)?[(\[]?\s*{part}[,;\s]+{part}[,;\s]+{part}\s*[)\]]?", lower)
    # 1.0, 0.0, 0.0 is red on a scale of 0 to 1, so it is refused instead of being read as almost black.
    least_maximum = 2 if "." in lower else 0
    if match and least_maximum <= max(map(int, match.groups())) <= 255:
        return "#" + bytes(map(int, match.groups())).hex()
    raise MapTriageError("legend_color", path=path, line=line, value=text)


def _default_color(code: int) -> str:
    """Return a colour for a class that has none. Hues step by the golden ratio, so neighbouring codes differ."""
    rgb = colorsys.hsv_to_rgb(code * 0.618034 % 1, 0.65, 0.9 - 0.15 * (code % 3))
    return "#" + bytes(round(255 * part) for part in rgb).hex()
