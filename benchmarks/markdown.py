"""Tables as the docs show them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence


def table(header: Sequence[str], *rows: Sequence[str]) -> Iterator[str]:
    for cells in (header, ["---"] * len(header), *rows):
        yield f"| {' | '.join(cells)} |"
    yield ""
