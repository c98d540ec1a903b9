"""Legends: the classes of a map, with their codes, names and colours."""

from __future__ import annotations

import colorsys
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from .errors import MapTriageError
from .files.csv_tables import read_table
from .files.paths import AnyPath, absolute, read_text

MAX_CLASSES = 255
MAX_CODE = 65534
NO_CLASS = 255
"""In an array of class indices: a pixel that is unlabelled or not valid."""

_SHIPPED = Path(__file__).parents[1] / "resources" / "legends"
_SYNONYMS = {"colour": "color", "alias": "aliases"}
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
    """

    code: int
    name: str
    color: str
    background: bool = False
    aliases: tuple[int, ...] = ()

    @property
    def rgb(self) -> tuple[int, ...]:
        """The colour as red, green and blue, each from 0 to 255."""
        return tuple(bytes.fromhex(self.color[1:]))


@dataclass(frozen=True)
class Legend:
    """The classes of a map, in the order of a network's outputs.

    A class's position is its *index*, and rasters hold its *code*.
    """

    classes: tuple[LandClass, ...]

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

        An exact name comes first, then a code or alias, then a name in any letter case.
        """
        text = str(label).strip()
        by_code = [item for item in self.classes if text in map(str, (item.code, *item.aliases))]
        by_name = [item for item in self.classes if item.name == text] if isinstance(label, str) else []
        for item in by_name or by_code or [item for item in self.classes if item.name.casefold() == text.casefold()]:
            return item.code
        raise MapTriageError("unknown_class", value=label, names=", ".join(self.names))

    def name_of(self, code: int) -> str:
        return self.classes[self.codes.index(code)].name

    def to_json(self) -> list[dict[str, Any]]:
        """Return the classes as JSON objects, which ``from_json`` reads."""
        return [{**asdict(item), "aliases": list(item.aliases)} for item in self.classes]

    @classmethod
    def from_json(cls, entries: Iterable[Mapping[str, Any]], path: Path) -> Legend:
        """Build a legend from the output of ``to_json``, checked as a CSV would be. Errors name ``path``."""
        rows = [{key: "" if value is None else str(value) for key, value in entry.items()} for entry in entries]
        return _from_rows(list(enumerate(rows, 1)), path)


def find_legend(source: AnyPath, encoding: str = "") -> Legend:
    """Read the legend in the file ``source`` or, if there is no such file, a shipped one such as ``aihub``."""
    shipped = {path.stem: path for path in _SHIPPED.glob("*.csv")}.get(str(source).lower())
    return read_legend(shipped if shipped and not absolute(source).is_file() else absolute(source), encoding)


def read_legend(path: Path, encoding: str = "") -> Legend:
    """Read a CSV with ``code,name`` and optionally ``color,background,aliases``, or a ``class_mappings.json``."""
    if path.suffix.lower() == ".json":
        return _read_mappings(path)
    return _from_rows(read_table(path, ("code", "name"), _SYNONYMS, limit_mb=1, encoding=encoding), path)


def read_json(path: Path) -> dict[str, Any]:
    """Return the object in a small JSON file that describes a model or its classes. Conflicting keys are refused."""

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found and found[key] != value:
                raise ValueError(f"'{key}' has two values")
            found[key] = value
        return found

    try:
        content = json.loads(read_text(path, limit_mb=10), object_pairs_hook=unique)
    except (ValueError, RecursionError) as error:
        raise MapTriageError("bad_json", path=path, cause=error) from error
    if not isinstance(content, dict):
        raise MapTriageError("bad_json", path=path, cause="it holds no object")
    return content


def _read_mappings(path: Path) -> Legend:
    """Read the ``class_mappings.json`` of the paper's code, which has codes and colours but no names.

    If its codes are those of AI Hub, the names, aliases and background come from that legend.
    """
    content = read_json(path)
    codes, colors = content.get("dn_map"), content.get("color_map") or {}
    if not (isinstance(codes, dict) and isinstance(colors, dict)):
        raise MapTriageError("legend_mappings", path=path)
    indices = list(map(str, range(len(codes))))
    if set(codes) != set(indices) or not set(colors) <= set(indices):
        raise MapTriageError("legend_mappings", path=path)
    try:
        entries = [{"code": _code(str(codes[index]).strip(), path, 0), "color": colors.get(index)} for index in indices]
        known = {code: item for item in find_legend("aihub").classes for code in (item.code, *item.aliases)}
        matches = [known[entry["code"]] for entry in entries if entry["code"] in known]
        is_aihub = len(matches) == len(entries) and Counter(matches) == Counter(set(known.values()))
        for index, entry in enumerate(entries):
            entry["name"] = f"Class {entry['code']}"
            if is_aihub:
                item = matches[index]
                aliases = [code for code in (item.code, *item.aliases) if code != entry["code"]]
                entry.update(name=item.name, background=item.background, aliases=aliases)
                entry["color"] = entry["color"] or item.color
        return Legend.from_json(entries, path)
    except MapTriageError as error:
        if "line" not in error.params:
            raise
        raise MapTriageError("legend_mapping_value", path=path, value=error.params["value"]) from error


def _from_rows(rows: list[tuple[int, dict[str, str]]], path: Path) -> Legend:
    if not 2 <= len(rows) <= MAX_CLASSES:
        raise MapTriageError("legend_size", path=path, count=len(rows), limit=MAX_CLASSES)
    classes = tuple(_land_class(row, path, line) for line, row in rows)
    keys: list[int | str] = [key for item in classes for key in (item.code, *item.aliases)]
    for value, count in Counter(keys + [item.name for item in classes]).items():
        if count > 1:
            raise MapTriageError("legend_twice", path=path, value=value)
    if sum(item.background for item in classes) > 1:
        raise MapTriageError("legend_backgrounds", path=path)
    return Legend(classes)


def _land_class(row: dict[str, str], path: Path, line: int) -> LandClass:
    code = _code(row.get("code", ""), path, line)
    if not re.fullmatch(r"[^\x00-\x1f\x7f]+", row.get("name", "")):
        raise MapTriageError("legend_name", path=path, line=line)
    flag = row.get("background", "")
    if flag.lower() not in _YES | _NO:
        raise MapTriageError("legend_flag", path=path, line=line, value=flag)
    color = _color(row["color"], path, line) if row.get("color") else _default_color(code)
    aliases = tuple(_code(word, path, line) for word in re.findall(r"[^\s,;|/\[\]]+", row.get("aliases", "")))
    return LandClass(code, row["name"], color, flag.lower() in _YES, aliases)


def _code(text: str, path: Path, line: int) -> int:
    # Up to two zero decimals are a spreadsheet's formatting. Three could be a thousands separator.
    match = re.fullmatch(r"\+?(\d{1,9})(?:[.,]00?)?", text)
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
