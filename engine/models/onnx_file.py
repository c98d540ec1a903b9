"""Reading an ONNX file's metadata and embedding its external weights, by parsing its protocol buffer directly.

It needs only the standard library, so that QGIS can load it. The field numbers are those of ``onnx.proto``.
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
"""The largest size of a protocol buffer."""
_Buffer = Union[bytes, memoryview, mmap.mmap]
_VARINT, _SIZED, _FIXED = 0, 2, {1: 8, 5: 4}
_TENSOR_CONTAINERS = {
    "model": {7: "graph", 25: "function"},
    "function": {7: "node", 11: "attribute"},
    "graph": {1: "node", 5: "tensor", 15: "sparse"},
    "node": {5: "attribute"},
    "attribute": {5: "tensor", 6: "graph", 10: "tensor", 11: "graph", 22: "sparse", 23: "sparse"},
    "sparse": {1: "tensor", 2: "tensor"},
    "tensor": {},
}
"""For each type of message, the numbers and types of the fields that may contain a tensor."""
_DOC_FIELDS = {"model": (6, 20), "function": (8, 14), "graph": (10, 16), "node": (6, 9), "tensor": (12, 16)}
"""Documentation fields, which inference does not read. Exporters put stack traces with local paths in them."""
_METADATA, _RAW_DATA, _EXTERNAL_DATA, _DATA_LOCATION = 14, 9, 13, 14


def metadata(content: _Buffer) -> dict[str, Any]:
    """Return the model's metadata by key. As in Deepness, a value is parsed as JSON, or else as a Python literal."""
    entries = (_entry(content[body:end]) for number, _, body, end in _fields(content) if number == _METADATA)
    return {key: _value(text) for key, text in entries}


def stated_resolution(values: dict[str, Any]) -> float | None:
    """Return the pixel size in the metadata in metres, if there is one. Deepness stores it in centimetres."""
    return float(values["resolution"]) / 100 if values.get("resolution") else None


def stated_threshold(values: dict[str, Any]) -> float | None:
    """Return the score that a class must reach by the metadata's ``seg_thresh``, if that is between 0 and 1."""
    with suppress(KeyError, TypeError, ValueError, OverflowError):
        if 0 < (threshold := float(values["seg_thresh"])) < 1:
            return threshold
    return None


def file_metadata(path: Path) -> dict[str, Any]:
    """Return the metadata of an ONNX file without reading its weights."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return metadata(content)


def self_contained(content: bytes, folder: Path) -> bytes:
    """Return the model without its doc strings, and with its external weights from ``folder`` embedded."""
    return _Packer(folder, len(content)).message(memoryview(content), "model")


class _Packer:
    """Rewrites the messages of a model for ``self_contained``, and enforces the size limit."""

    def __init__(self, folder: Path, size: int) -> None:
        self._folder, self._size = folder.resolve(), size

    def message(self, content: memoryview, kind: str) -> bytes:
        """Return the rewritten bytes of one message of the type ``kind``."""
        parts: list[bytes | memoryview] = []
        external_data: dict[str, str] = {}
        for number, start, body, end in _fields(content):
            if number in _TENSOR_CONTAINERS[kind]:
                parts += _sized(number, self.message(content[body:end], _TENSOR_CONTAINERS[kind][number]))
            elif kind == "tensor" and number == _EXTERNAL_DATA:
                external_data.update([_entry(content[body:end])])
            elif number not in _DOC_FIELDS.get(kind, ()) and (kind, number) != ("tensor", _DATA_LOCATION):
                parts.append(content[start:end])
        if external_data:
            parts += _sized(_RAW_DATA, self._external(external_data))
        return b"".join(parts)

    def _external(self, external_data: dict[str, str]) -> bytes:
        """Read a tensor's bytes from the file, offset and length that its external data names."""
        path = (self._folder / external_data["location"]).resolve()
        if self._folder not in path.parents or not path.is_file():
            raise ValueError(f"it keeps weights in {external_data['location']}, which is no file in its folder")
        offset, size = int(external_data.get("offset", 0)), path.stat().st_size
        length = int(external_data.get("length", size - offset))
        if not 0 <= offset <= offset + length <= size:
            raise ValueError(f"{path.name} is cut short")
        self._size += length
        if self._size > LIMIT_MB * 1_000_000:
            raise MapTriageError("file_too_large", path=path, limit=LIMIT_MB)
        with path.open("rb") as file:
            file.seek(offset)
            return file.read(length)


def _fields(content: _Buffer) -> Iterator[tuple[int, int, int, int]]:
    """Yield each field's number, and the offsets of its start, its value and its end."""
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
    """Return the variable-length integer at ``start``, and the offset after it."""
    value = 0
    for index, byte in enumerate(content[start : start + 10]):
        value |= (byte & 127) << 7 * index
        if byte < 128:
            return value, start + index + 1
    raise ValueError("it is cut short, or is no ONNX file")


def _sized(number: int, value: bytes) -> tuple[bytes, bytes]:
    """Encode a length-delimited field as its header and its value."""
    header = bytearray()
    for integer in (number << 3 | _SIZED, len(value)):
        while integer > 127:
            header.append(integer & 127 | 128)
            integer >>= 7
        header.append(integer)
    return bytes(header), value


def _entry(content: _Buffer) -> tuple[str, str]:
    """Decode a message that holds a key and a value."""
    texts = {number: bytes(content[body:end]).decode(errors="replace") for number, _, body, end in _fields(content)}
    return texts.get(1, ""), texts.get(2, "")


def _value(text: str) -> Any:
    for parse in (json.loads, ast.literal_eval) if len(text) < 100_000 else ():
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return parse(text)
    return text
