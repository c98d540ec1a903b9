"""dBASE files: the text encoding that they declare, and reading a small one without GDAL."""

from __future__ import annotations

import struct
from pathlib import Path

from ..errors import MapTriageError
from .paths import decode, read_bytes
from .text_encodings import codec_name

HEADER_BYTES = 32
_LANGUAGE_BYTE = 29
_SYSTEM_ANSI = 0x57
_LANGUAGE_IDS = {
    "cp437": (1, 9, 11, 13, 15, 17, 21, 24, 25, 27),
    "cp737": (106,),
    "cp850": (2, 10, 14, 16, 18, 20, 22, 26, 29, 37, 55),
    "cp852": (31, 34, 35, 64, 100, 135),
    "cp857": (107, 136),
    "cp860": (36,),
    "cp861": (103,),
    "cp863": (28, 108),
    "cp865": (8, 23, 102),
    "cp866": (38, 101),
    "cp874": (80, 124),
    "cp932": (19, 123),
    "cp936": (77, 122),
    "cp949": (78, 121),
    "cp950": (79, 120),
    "cp1250": (200,),
    "cp1251": (201,),
    "cp1252": (3, _SYSTEM_ANSI, 88, 89),
    "cp1253": (203,),
    "cp1254": (202,),
    "cp1255": (125,),
    "cp1256": (126,),
    "cp1257": (204,),
    "mac-roman": (4,),
    "mac-cyrillic": (150,),
    "mac-latin2": (151,),
}
"""The code page that each value of the header's language byte stands for."""


def declared_encoding(cpg: bytes, header: bytes) -> str:
    """Return the encoding that the content of a ``.cpg`` file names, or else the language byte of a dBASE header.

    The result is empty if neither names one that is known.
    """
    language = header[_LANGUAGE_BYTE] if len(header) > _LANGUAGE_BYTE else 0
    by_language = next((name for name, ids in _LANGUAGE_IDS.items() if language in ids), "")
    return codec_name(cpg.decode("utf-8-sig", "replace")) or by_language


def is_system_ansi(cpg: bytes, header: bytes) -> bool:
    """Return whether the file declares only "ANSI", which is Western European text on some computers only."""
    return not declared_encoding(cpg, b"") and header[_LANGUAGE_BYTE : _LANGUAGE_BYTE + 1] == bytes([_SYSTEM_ANSI])


def read_dbase(path: Path, limit_mb: int, encoding: str) -> list[tuple[str, type, list[str]]]:
    """Return each field of a dBASE file as its name, its type (``int``, ``float`` or ``str``) and its cells as text.

    Without ``encoding``, the text is in the encoding that the file declares, or else in UTF-8. "ANSI" alone declares
    none, since it is another code page on each system.
    """
    data = read_bytes(path, limit_mb)
    count, start, size = struct.unpack_from("<IHH", data.ljust(HEADER_BYTES), 4)
    if not size or start <= HEADER_BYTES or start + count * size > len(data):
        raise MapTriageError("bad_dbase", path=path)
    cpg = next((read_bytes(x, 1) for x in map(path.with_suffix, (".cpg", ".CPG")) if x.is_file()), b"")
    encoding = encoding or ("" if is_system_ansi(cpg, data) else declared_encoding(cpg, data))
    records = [at for at in range(start, start + count * size, size) if data[at : at + 1] != b"*"]
    fields, offset = [], 1
    for at in range(HEADER_BYTES, start - HEADER_BYTES, HEADER_BYTES):
        name, letter, width, decimals = struct.unpack_from("<11sc4xBB", data, at)
        if name.startswith(b"\r"):
            break
        if not width or offset + width > size:
            raise MapTriageError("bad_dbase", path=path)
        kind: type = str if letter not in b"NF" else float if decimals else int
        cells = [decode(data[row + offset : row + offset + width].strip(b" \0"), path, encoding) for row in records]
        fields.append((decode(name.partition(b"\0")[0], path, encoding), kind, cells))
        offset += width
    return fields
