"""Translation of the report's texts, from the catalogue that the plugin uses too."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from pathlib import Path

from ..legend.xml_tree import parse_xml

_CATALOGUES = Path(__file__).parents[2] / "i18n"
Translate = Callable[..., str]
"""A function that takes an English text and the values of its placeholders, and returns plain text."""


@cache
def translator(language: str) -> Translate:
    """Return the function that translates into ``language``, such as ``ko``.

    Call it ``tr`` and give it string literals, so that ``make translations`` finds them.
    """
    texts: dict[str, str] = {}
    if language != "en":
        path = _CATALOGUES / f"maptriage_{language}.ts"
        messages = parse_xml(path.read_text(encoding="utf-8"), path).find_all("message")
        texts = {message.get("source"): message.get("translation") for message in messages}
    return lambda text, /, **values: (texts.get(text) or text).format(**values)
