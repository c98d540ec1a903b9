"""The wire format between QGIS and the engine server: JSON with binary arrays, and no pickle.

A frame is the length of a JSON header as four bytes, the header, and the raw bytes of each array that the header lists.
"""

from __future__ import annotations

import json
import math
import os
import struct
from collections.abc import Mapping
from typing import IO, Any

import numpy as np

GREETING = b"maptriage server 1\n"
"""The line with which the server's output starts. A wrapper script may print lines of its own before it."""
_LENGTH = struct.Struct("<I")
_ARRAY, _BYTES = "__array__", "__bytes__"
_NUMERIC_KINDS = "biuf"


def encode_frame(message: Mapping[str, Any]) -> bytes:
    """Return the frame of a message. Beside what JSON holds, it may contain numeric arrays, bytes and paths.

    Paths arrive as text, tuples as lists, and numpy's scalars as Python's. Any other type raises ``TypeError``.
    """
    arrays: list[np.ndarray] = []

    def substitute(value: object) -> object:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, (bytes, bytearray)):
            arrays.append(np.frombuffer(value, np.uint8))
            return {_BYTES: len(arrays) - 1}
        if isinstance(value, np.ndarray) and value.dtype.kind in _NUMERIC_KINDS:
            arrays.append(value)
            return {_ARRAY: len(arrays) - 1}
        raise TypeError(f"{type(value).__name__} cannot be sent to or from the engine server")

    body = json.dumps(message, default=substitute)
    header = json.dumps([(array.dtype.str, array.shape) for array in arrays]).encode() + b"\n" + body.encode()
    return b"".join([_LENGTH.pack(len(header)), header, *(array.tobytes() for array in arrays)])


def read_frame(stream: IO[bytes]) -> dict[str, Any]:
    """Read the next message. Raise ``EOFError`` if the stream ends, even in the middle of a frame."""
    (length,) = _LENGTH.unpack(_read_exactly(stream, _LENGTH.size))
    layouts, _, body = _read_exactly(stream, length).partition(b"\n")
    arrays = [
        np.frombuffer(_read_exactly(stream, math.prod(shape) * np.dtype(dtype).itemsize), dtype).reshape(shape)
        for dtype, shape in json.loads(layouts)
    ]

    def restore(value: dict[str, Any]) -> object:
        if value.keys() == {_ARRAY}:
            return arrays[value[_ARRAY]]
        return arrays[value[_BYTES]].tobytes() if value.keys() == {_BYTES} else value

    return dict(json.loads(body, object_hook=restore))


def _read_exactly(stream: IO[bytes], count: int) -> bytearray:
    data = bytearray()
    while len(data) < count:
        if not (chunk := stream.read(count - len(data))):
            raise EOFError
        data += chunk
    return data
