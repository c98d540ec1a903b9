"""Splits the tiles of an evaluation into batches, each of which is one task for a worker.

The split depends only on the tiles, and the results are added up in the order of the batches. The metrics are
therefore the same to the last bit, however many workers there are.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from ..datasets.tiles import Tile
from .eval_set import Cell, EvalSet

BATCH_PIXELS = 2**22
"""The most pixels in a batch, unless a single tile has more."""
_BATCH_TILES = 256


@dataclass(frozen=True)
class TileBatch:
    """The tiles that one task predicts.

    Attributes:
        tiles: The tiles, keyed by their index in the partition.
        groups: The bootstrap group of each cell of these tiles.
        example_cells: The cells of these tiles that the example figures show.
        region: The region of all these tiles.
        far: Whether these tiles are far from every training sheet.
    """

    tiles: dict[int, Tile]
    groups: dict[Cell, int] = field(default_factory=dict)
    example_cells: Sequence[Cell] = ()
    region: str = ""
    far: bool = False

    def __str__(self) -> str:
        first, *others = (str(tile.path) for tile in self.tiles.values())
        return " … ".join([first, *others[-1:]])


def split_into_batches(tiles: Sequence[Tile], order: Iterable[int], pixels: Sequence[int]) -> Iterator[dict[int, Tile]]:
    """Yield consecutive runs of the tiles whose indices are in ``order``, each keyed by tile index.

    ``pixels`` has the size of every tile. A tile is never divided.
    """
    batch: dict[int, Tile] = {}
    size = 0
    for index in order:
        if batch and (size + pixels[index] > BATCH_PIXELS or len(batch) == _BATCH_TILES):
            yield batch
            batch, size = {}, 0
        batch[index], size = tiles[index], size + pixels[index]
    yield batch


def eval_set_batches(eval_set: EvalSet) -> list[TileBatch]:
    """Return the batches region by region, and in each region those near the training sheets first.

    No batch mixes two regions, or near and far tiles.
    """
    cells: dict[int, list[Cell]] = defaultdict(list)
    pixels = [0] * len(eval_set.tiles)
    for cell in eval_set.groups:
        index, (top, left, bottom, right) = cell
        cells[index].append(cell)
        pixels[index] += (bottom - top) * (right - left)
    subsets = [(tile.region, far) for tile, far in zip(eval_set.tiles, eval_set.far)]
    batches = []
    for subset, members in groupby(sorted(range(len(subsets)), key=subsets.__getitem__), subsets.__getitem__):
        for tiles in split_into_batches(eval_set.tiles, members, pixels):
            groups = {cell: eval_set.groups[cell] for index in tiles for cell in cells[index]}
            batches.append(
                TileBatch(tiles, groups, [cell for cell in eval_set.example_cells.values() if cell in groups], *subset)
            )
    return batches
