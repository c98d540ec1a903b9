"""A least-recently-used cache with a limit in bytes."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar, cast

T = TypeVar("T")


class SizedCache:
    """Keeps the most recently used values while their arrays fit in ``limit`` bytes. The newest value always stays.

    Attributes:
        size: The bytes that it holds.
    """

    def __init__(self, limit: int) -> None:
        self.limit, self.size = limit, 0
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._entries

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return the value under ``key``, after computing it if it is not there."""
        if key not in self._entries:
            value = compute()
            self._entries[key] = value, array_bytes(value)
            self.size += self._entries[key][1]
        self._entries.move_to_end(key)
        while self.size > self.limit and len(self._entries) > 1:
            self.size -= self._entries.popitem(last=False)[1][1]
        return cast("T", self._entries[key][0])

    def clear(self) -> None:
        """Drop every value."""
        self._entries.clear()
        self.size = 0


def array_bytes(value: object) -> int:
    """Return the bytes of the arrays and tensors in a value, also inside dataclasses, mappings, lists and tuples."""
    if hasattr(value, "nbytes"):
        return int(value.nbytes)
    if is_dataclass(value):
        return sum(array_bytes(getattr(value, field.name)) for field in fields(value))
    if isinstance(value, Mapping):
        return sum(map(array_bytes, value.values()))
    return sum(map(array_bytes, value)) if isinstance(value, (list, tuple)) else 0
