"""Reading small JSON files."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from ..errors import MapTriageError
from .paths import read_text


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
