"""Filtering the settings that an untrusted model card may pass to a library's network."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

_LARGEST_SETTING = 2**15
_MOST_LAYERS = 100


def allowed_settings(config: Mapping[str, Any], names: Collection[str]) -> dict[str, Any]:
    """Return the entries of ``config`` that are in ``names``, or raise ``ValueError`` if one is implausibly large.

    Other settings are dropped, because they can name a repository from which to load a backbone or a kernel.
    """
    kept = {name: config[name] for name in names if name in config}
    for name, value in kept.items():
        values = value if isinstance(value, (list, tuple)) else [value]
        limit = _MOST_LAYERS if name.endswith(("depths", "layers", "blocks")) else _LARGEST_SETTING
        if len(values) > 8 or any(isinstance(item, (int, float)) and item > limit for item in values):
            raise ValueError(f"{name} is too large")
    return kept
