"""New ids for an id field, in the style of those that it has."""

from __future__ import annotations

import re
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import Any

from ..errors import MapTriageError
from ..vectors.gpkg_edit import Column

_NUMBERED = re.compile(r"(.*?)([0-9]{1,30})([^0-9]*)", re.DOTALL)
_UUID = re.compile(r"(\{?)[0-9a-f]{8}(-?)(?:[0-9a-f]{4}\2){3}[0-9a-f]{12}(\}?)", re.IGNORECASE)


def is_missing(value: Any) -> bool:
    """Return whether a value of an id field is no id."""
    return value is None or value != value or (isinstance(value, str) and not value.strip())


class IdSource:
    """A source of ids that no feature of a delivery has or had.

    Args:
        taken: The ids of all the old features, in every file.
        seed: Text that makes new UUIDs differ between reviews, and stay the same when a delivery is made again.

    Attributes:
        delivered: The ids that the features written so far have.
    """

    def __init__(self, taken: Iterable[Any], seed: str) -> None:
        self._taken, self._seed = {value for value in taken if not is_missing(value)}, seed
        self.delivered: set[Any] = set()

    def reserve(self, values: Iterable[Any]) -> None:
        """Keep ``values`` from being given out, such as ids that reviewers have typed."""
        self._taken.update(value for value in values if not is_missing(value))

    def claim(self, value: Any) -> bool:
        """Give an id that a reviewer typed to a new feature, and return whether it was free."""
        if is_free := not is_missing(value) and value not in self._taken:
            self._taken.add(value)
            self.delivered.add(value)
        return is_free

    def new_ids(self, column: Column, path: Path) -> Iterator[Any]:
        """Yield new ids that fit ``column``, and raise an error that names ``path`` when no more do.

        Numbers go on from the greatest. Text goes on in the commonest pattern, such as ``B-0042`` or a UUID.
        """
        if column.kind == "TEXT":
            candidates = self._texts([value for value in self._taken if isinstance(value, str)])
        else:
            numbers = (value for value in self._taken if isinstance(value, (int, float)) and abs(value) < 2**63)
            candidates = count(int(max(numbers, default=0)) + 1)
        for value in (value for value in candidates if value not in self._taken):
            if isinstance(value, str) and len(value) > (column.width or len(value)):
                break
            if isinstance(value, int) and value > (column.largest or 2**53):
                break
            self._taken.add(value)
            yield value
        raise MapTriageError("ids_exhausted", field=column.name, path=path)

    def _texts(self, old: list[str]) -> Iterator[Any]:
        uuids = [match for text in sorted(old) if (match := _UUID.fullmatch(text))]
        if len(uuids) > len(old) / 2:
            opening, dash, closing = uuids[0].groups()
            texts = (str(uuid.uuid5(uuid.NAMESPACE_OID, f"{self._seed} {n}")).replace("-", dash) for n in count())
            return (f"{opening}{text.upper() if uuids[0][0].isupper() else text}{closing}" for text in texts)
        numbered = [match.groups() for text in sorted(old) if (match := _NUMBERED.fullmatch(text))]
        patterns = Counter((prefix, suffix) for prefix, _, suffix in numbered)
        prefix, suffix = patterns.most_common(1)[0][0] if patterns else ("", "")
        digits = [number for before, number, after in numbered if (before, after) == (prefix, suffix)]
        width = max((len(number) for number in digits if number.startswith("0")), default=0)
        return (f"{prefix}{number:0{width}}{suffix}" for number in count(max(map(int, digits), default=0) + 1))
