"""Markdown tables for the benchmarks' reports."""

from __future__ import annotations

from collections.abc import Iterator, Sequence


def table(header: Sequence[str], *rows: Sequence[str]) -> Iterator[str]:
    """Yield the lines of a Markdown table, and then an empty line."""
    for cells in (header, ["---"] * len(header), *rows):
        yield f"| {' | '.join(cells)} |"
    yield ""
