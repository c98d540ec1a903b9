"""Cutting the tiles into lots, each of which is one task.

The cut depends on the tiles alone, and results are added up in its order. So the figures are the same to the last
bit, however many workers there are.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from ..datasets.tiles import Tile
from .eval_set import Cell, EvalSet

LOT_PIXELS = 2**22
_LOT_TILES = 256


@dataclass(frozen=True)
class TileBatch:
    """``tiles`` are by their position in the partition. The other fields are the cohort's, for these tiles."""

    tiles: dict[int, Tile]
    groups: dict[Cell, int] = field(default_factory=dict)
    pictured: Sequence[Cell] = ()
    region: str = ""
    far: bool = False

    def __str__(self) -> str:
        first, *others = (str(tile.path) for tile in self.tiles.values())
        return " … ".join([first, *others[-1:]])


def split_into_batches(tiles: Sequence[Tile], order: Iterable[int], pixels: Sequence[int]) -> Iterator[dict[int, Tile]]:
    """Runs of the tiles at ``order``. A tile is never divided."""
    lot: dict[int, Tile] = {}
    size = 0
    for index in order:
        if lot and (size + pixels[index] > LOT_PIXELS or len(lot) == _LOT_TILES):
            yield lot
            lot, size = {}, 0
        lot[index], size = tiles[index], size + pixels[index]
    yield lot


def eval_set_batches(cohort: EvalSet) -> list[TileBatch]:
    """Region by region, and in each the tiles near training first. No lot mixes these."""
    cells: dict[int, list[Cell]] = defaultdict(list)
    pixels = [0] * len(cohort.tiles)
    for cell in cohort.groups:
        index, (top, left, bottom, right) = cell
        cells[index].append(cell)
        pixels[index] += (bottom - top) * (right - left)
    kinds = [(tile.region, far) for tile, far in zip(cohort.tiles, cohort.far)]
    lots = []
    for kind, members in groupby(sorted(range(len(kinds)), key=kinds.__getitem__), kinds.__getitem__):
        for tiles in split_into_batches(cohort.tiles, members, pixels):
            groups = {cell: cohort.groups[cell] for index in tiles for cell in cells[index]}
            lots.append(TileBatch(tiles, groups, [cell for cell in cohort.pictured.values() if cell in groups], *kind))
    return lots
