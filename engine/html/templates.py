"""Jinja templates for self-contained HTML pages. All values are escaped."""

from __future__ import annotations

import base64
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jinja2

_TEMPLATES = Path(__file__).parents[2] / "resources" / "templates"


def _embedded(drawing: bytes) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(drawing).decode()


def templates(**filters: Callable[[Any], str]) -> jinja2.Environment:
    """Return the Jinja environment of ``resources/templates``, with extra ``filters``.

    The filters ``percent``, ``number`` and ``embedded`` (SVG bytes as a data URL) are always there.
    """
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    environment.filters.update(percent="{:.1%}".format, number="{:,}".format, embedded=_embedded, **filters)
    return environment
