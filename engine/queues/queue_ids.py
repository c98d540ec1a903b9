"""Queue ids, by which a journal can prove which queue and which map it was made on.

An id is a version 8 UUID. It begins with 40 bits of a digest of the map and 40 bits of a digest of the whole queue, and
the rest is random. So two queues never share an id by being built alike, yet a lost queue's id can be checked against
its replacement. The first release wrote version 4 UUIDs, which are random throughout.
"""

from __future__ import annotations

import secrets

_DIGITS = 10
_VERSION_PLACE = 14


def new_queue_id(map_digest: str, queue_digest: str) -> str:
    """Return a new id for a queue with these hexadecimal digests."""
    x = map_digest[:_DIGITS] + queue_digest[:_DIGITS] + secrets.token_hex(_DIGITS // 2)
    return f"{x[:8]}-{x[8:12]}-8{x[12:15]}-8{x[15:18]}-{x[18:]}"


def has_digests(queue_id: str | None) -> bool:
    """Return whether an id says anything about its queue."""
    return queue_id is not None and len(queue_id) == 36 and queue_id[_VERSION_PLACE] == "8"


def _digits(queue_id: str | None) -> str:
    plain = (queue_id or "").replace("-", "")
    return plain[:12] + plain[13:16] + plain[17:] if has_digests(queue_id) else ""


def names_same_map(first: str | None, second: str) -> bool:
    """Return whether two ids prove that their queues have the same class pixels, grids and legend."""
    return has_digests(first) and _digits(first)[:_DIGITS] == _digits(second)[:_DIGITS]


def names_same_queue(first: str | None, second: str) -> bool:
    """Return whether two ids prove that their queues have the same map, settings, units and audit points."""
    return has_digests(first) and _digits(first)[: 2 * _DIGITS] == _digits(second)[: 2 * _DIGITS]
