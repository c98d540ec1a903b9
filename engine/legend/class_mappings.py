"""Reading the ``class_mappings.json`` of the paper's code as a legend."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

from ..errors import MapTriageError
from ..files.json_files import read_json
from .classes import Legend, parse_code


def read_class_mappings(path: Path, aihub: Legend) -> Legend:
    """Read the ``class_mappings.json`` of the paper's code, which has codes and colours but no names.

    If its codes are those of AI Hub, the names, aliases and background come from the legend ``aihub``.
    """
    content = read_json(path)
    codes, colors = content.get("dn_map"), content.get("color_map") or {}
    if not (isinstance(codes, dict) and isinstance(colors, dict)):
        raise MapTriageError("legend_mappings", path=path)
    indices = list(map(str, range(len(codes))))
    if set(codes) != set(indices) or not set(colors) <= set(indices):
        raise MapTriageError("legend_mappings", path=path)
    try:
        entries = [{"code": parse_code(str(codes[key]).strip(), path, 0), "color": colors.get(key)} for key in indices]
        known = {code: item for item in aihub.classes for code in (item.code, *item.aliases)}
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
