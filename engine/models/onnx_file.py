"""ONNX files as plain protocol buffers. It needs only the standard library, so QGIS may load it too.

The field numbers are those of ``onnx.proto``.
"""

from __future__ import annotations

import ast
import json
import mmap
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Union

from ..errors import MapTriageError

LIMIT_MB = 2000
"""A protocol buffer holds no more."""
_Buffer = Union[bytes, memoryview, mmap.mmap]
_VARINT, _SIZED, _FIXED = 0, 2, {1: 8, 5: 4}
_HOLDERS = {
    "model": {7: "graph", 25: "function"},
    "function": {7: "node", 11: "attribute"},
    "graph": {1: "node", 5: "tensor", 15: "sparse"},
    "node": {5: "attribute"},
    "attribute": {5: "tensor", 6: "graph", 10: "tensor", 11: "graph", 22: "sparse", 23: "sparse"},
    "sparse": {1: "tensor", 2: "tensor"},
    "tensor": {},
}
"""By kind of message, the fields in which a tensor may lie."""
_REMARKS = {"model": (6, 20), "function": (8, 14), "graph": (10, 16), "node": (6, 9), "tensor": (12, 16)}
"""What inference does not read. Exporters put stack traces there, with the paths of their machine."""
_METADATA, _RAW_DATA, _EXTERNAL_DATA, _DATA_LOCATION = 14, 9, 13, 14


def metadata(content: _Buffer) -> dict[str, Any]:
    """The model's metadata by key. Deepness reads a value as JSON, or else as a Python literal."""
    entries = (_entry(content[body:end]) for number, _, body, end in _fields(content) if number == _METADATA)
    return {key: _value(text) for key, text in entries}


def stated_resolution(values: dict[str, Any]) -> float | None:
    """In metres, from Deepness's centimetres."""
    return float(values["resolution"]) / 100 if values.get("resolution") else None


def file_metadata(path: Path) -> dict[str, Any]:
    """Without reading the weights."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return metadata(content)


def self_contained(content: bytes, folder: Path) -> bytes:
    """The model without its remarks, and with the weights that it keeps in other files of ``folder`` taken in."""
    return _Packer(folder, len(content)).message(memoryview(content), "model")


class _Packer:
    def __init__(self, folder: Path, size: int) -> None:
        self._folder, self._size = folder.resolve(), size

    def message(self, content: memoryview, kind: str) -> bytes:
        parts: list[bytes | memoryview] = []
        place: dict[str, str] = {}
        for number, start, body, end in _fields(content):
            if number in _HOLDERS[kind]:
                parts += _sized(number, self.message(content[body:end], _HOLDERS[kind][number]))
            elif kind == "tensor" and number == _EXTERNAL_DATA:
                place.update([_entry(content[body:end])])
            elif number not in _REMARKS.get(kind, ()) and (kind, number) != ("tensor", _DATA_LOCATION):
                parts.append(content[start:end])
        if place:
            parts += _sized(_RAW_DATA, self._external(place))
        return b"".join(parts)

    def _external(self, place: dict[str, str]) -> bytes:
        path = (self._folder / place["location"]).resolve()
        if self._folder not in path.parents or not path.is_file():
            raise ValueError(f"it keeps weights in {place['location']}, which is no file in its folder")
        offset, size = int(place.get("offset", 0)), path.stat().st_size
        length = int(place.get("length", size - offset))
        if not 0 <= offset <= offset + length <= size:
            raise ValueError(f"{path.name} is cut short")
        self._size += length
        if self._size > LIMIT_MB * 1_000_000:
            raise MapTriageError("file_too_large", path=path, limit=LIMIT_MB)
        with path.open("rb") as file:
            file.seek(offset)
            return file.read(length)


def _fields(content: _Buffer) -> Iterator[tuple[int, int, int, int]]:
    """Each field's number, and where it starts, where its value starts and where it ends."""
    end = 0
    while (start := end) < len(content):
        tag, body = _varint(content, start)
        if tag & 7 == _VARINT:
            end = _varint(content, body)[1]
        elif tag & 7 == _SIZED:
            length, body = _varint(content, body)
            end = body + length
        else:
            end = body + _FIXED.get(tag & 7, len(content))
        if not 8 <= tag < 2**32 or end > len(content):
            raise ValueError("it is cut short, or is no ONNX file")
        yield tag >> 3, start, body, end


def _varint(content: _Buffer, start: int) -> tuple[int, int]:
    value = 0
    for index, byte in enumerate(content[start : start + 10]):
        value |= (byte & 127) << 7 * index
        if byte < 128:
            return value, start + index + 1
    raise ValueError("it is cut short, or is no ONNX file")


def _sized(number: int, value: bytes) -> tuple[bytes, bytes]:
    head = bytearray()
    for whole in (number << 3 | _SIZED, len(value)):
        while whole > 127:
            head.append(whole & 127 | 128)
            whole >>= 7
        head.append(whole)
    return bytes(head), value


def _entry(content: _Buffer) -> tuple[str, str]:
    texts = {number: bytes(content[body:end]).decode(errors="replace") for number, _, body, end in _fields(content)}
    return texts.get(1, ""), texts.get(2, "")


def _value(text: str) -> Any:
    for parse in (json.loads, ast.literal_eval) if len(text) < 100_000 else ():
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return parse(text)
    return text
