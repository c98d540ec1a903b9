"""Matching the classes of an old queue's legend with those of a new one."""

from __future__ import annotations

import re

from ...legend import LandClass, Legend


def match_classes(old: Legend, new: Legend, same_pixels: bool) -> dict[int, int]:
    """Return the new code of each old class that has a counterpart, by its old code.

    A class matches the new class of the same name, or else the one that has its code as an alias. The same code under
    another name matches only if one of the names is a bare number, or with ``same_pixels``, which says that both
    legends describe the same rasters. Otherwise the code may have been given to something else.
    """
    names = {item.name.casefold(): item.code for item in new.classes} | {item.name: item.code for item in new.classes}
    aliases = {alias: item.code for item in new.classes for alias in item.aliases}
    by_code = {item.code: item for item in new.classes}
    matches = {}
    for item in old.classes:
        code = names.get(item.name, names.get(item.name.casefold(), aliases.get(item.code)))
        other = by_code.get(item.code)
        if code is None and other and (same_pixels or _is_unnamed(item) or _is_unnamed(other)):
            code = item.code
        if code is not None:
            matches[item.code] = code
    return matches


def _is_unnamed(item: LandClass) -> bool:
    return re.fullmatch(rf"(class )?{item.code}", item.name, re.IGNORECASE) is not None
