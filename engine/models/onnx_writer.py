"""Writing an ONNX graph as a protocol buffer. The field numbers are those of ``onnx.proto``.

The ``onnx`` package would do this too, but importing it takes longer than mapping a small photo.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

_IR_VERSION = 8
_OPERATOR_SETS = {"": 17, "com.microsoft": 1}
_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int32": 6, "int64": 7}


def integers(*values: int) -> np.ndarray:
    """Return the constant that an operator takes for a shape or for axes."""
    return np.array(values, np.int64)


class GraphWriter:
    """Collects the nodes of a graph, in the order in which they run."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def node(self, operator: str, *inputs: str | np.ndarray | np.generic, **attributes: int | str | list[int]) -> str:
        """Add a node, and return the name of its output.

        An input is the name of a value, or a constant. An operator outside the standard set is ``domain.Name``.
        """
        names = [value if isinstance(value, str) else self._constant(np.asarray(value)) for value in inputs]
        output, (domain, _, kind) = f"value{len(self._parts)}", operator.rpartition(".")
        node = _field(1, *names) + _field(2, output) + _field(4, kind) + _field(7, domain)
        self._parts.append(_field(1, node + _field(5, *(_attribute(*item) for item in attributes.items()))))
        return output

    def serialised(self, inputs: Mapping[str, tuple[str, Sequence[int | str]]], outputs: Sequence[str]) -> bytes:
        """Return the model, whose outputs are float32. Each input has a type and a shape with names for free sides."""
        tensor = _field(1, _TYPES["float32"])
        parts = [*self._parts, _field(2, "graph")]
        for name, (dtype, shape) in inputs.items():
            sides = _field(1, *(_field(2 if isinstance(side, str) else 1, side) for side in shape))
            parts.append(
                _field(11, _field(1, name) + _field(2, _field(1, _field(1, _TYPES[dtype]) + _field(2, sides))))
            )
        parts += [_field(12, _field(1, name) + _field(2, _field(1, tensor))) for name in outputs]
        sets = (_field(1, domain) + _field(2, version) for domain, version in _OPERATOR_SETS.items())
        start = _field(1, _IR_VERSION) + _field(8, *sets) + _varint(7 << 3 | 2) + _varint(sum(map(len, parts)))
        return b"".join([start, *parts])

    def _constant(self, values: np.ndarray) -> str:
        name = f"value{len(self._parts)}"
        description = _field(1, *values.shape) + _field(2, _TYPES[values.dtype.name]) + _field(8, name)
        self._parts.append(_field(5, description + _field(9, values.tobytes())))
        return name


def _attribute(name: str, value: int | str | list[int]) -> bytes:
    if isinstance(value, list):
        return _field(1, name) + _field(8, *value) + _field(20, 7)
    return _field(1, name) + (
        _field(4, value) + _field(20, 3) if isinstance(value, str) else _field(3, value) + _field(20, 2)
    )


def _field(number: int, *values: int | str | bytes) -> bytes:
    """Encode a field once for each value. Integers must not be negative."""
    parts = []
    for value in values:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value)]
        else:
            content = value.encode() if isinstance(value, str) else value
            parts += [_varint(number << 3 | 2), _varint(len(content)), content]
    return b"".join(parts)


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)
