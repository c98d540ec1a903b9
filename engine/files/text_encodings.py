"""The names of text encodings, and checks that text is not about to be garbled."""

from __future__ import annotations

import codecs
import re
from functools import lru_cache

_WINDOWS_NUMBERS = {"65001": "utf-8", "51949": "cp949", "20866": "koi8-r", "54936": "gb18030", "28605": "iso8859-15"}


@lru_cache(maxsize=64)
def codec_name(spelling: str) -> str | None:
    """Return Python's name for an encoding as ``.cpg`` files and Qt spell it, or None if it is unknown.

    Examples are ``UTF-8``, ``949``, ``ANSI 1252``, ``OEM 866``, ``88591`` and ``windows-949``.
    """
    name = spelling.strip().lower()
    if match := re.fullmatch(r"(?:iso)?[ _-]?(?:8859|2859)[ _-]?(\d+)", name):
        name = f"iso8859-{match[1]}"
    elif match := re.fullmatch(r"(?:ansi|oem|cp|ms|ibm|(?:x-)?windows|win)?[ _-]?(\d+)", name):
        name = _WINDOWS_NUMBERS.get(match[1], f"cp{match[1]}")
    try:
        "".encode(name)
    except (LookupError, ValueError):
        return None
    found = codecs.lookup(name).name
    # Korean files that say EUC-KR hold Windows' extension of it.
    return "cp949" if found == "euc_kr" else found


def is_utf8_beyond_ascii(data: bytes) -> bool:
    """Return whether ``data`` is valid UTF-8 with more than ASCII in it, which text in a code page hardly ever is."""
    return not data.isascii() and data.decode("utf-8", "ignore").encode() == data


def could_be_western(data: bytes) -> bool:
    """Return whether ``data`` could be Western European text, whose accented letters stand between plain ones."""
    return not (is_utf8_beyond_ascii(data) or re.search(rb"[\x80-\xff]{4}", data))
