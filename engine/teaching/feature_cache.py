"""The features of the photos' cells, computed on demand and kept in a cache of limited size."""

from __future__ import annotations

import copy
from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import product

import numpy as np
import torch
from rasterio.windows import Window, union
from torch import Tensor

from ..errors import MapTriageError
from ..inference.devices import Device
from ..inference.layer_fusion import fuse_for_inference
from ..models.taught.edge_aware import SMOOTHING_PASSES, EdgeWeights
from ..models.taught.features import CELL, FeatureExtractor
from ..models.taught.places import places_of
from ..progress import Progress
from .examples import Examples, Pool
from .labelled_pixels import LabelledPixels
from .photos import TeachingPhotos
from .projection import fit_gains, fit_projections
from .view import View

BLOCK = 128
"""The side in pixels of the squares in which features are cached."""
_TILE = 768
"""The side of the largest window of blocks that is computed at once."""
_CONTEXT = 96
"""The margin of pixels around a block that its features depend on."""
_PATCH, _PATCHES = 256, 20
_POOL_CELLS = 4000

Block = tuple[int, int, int]
"""A block's photo, and its row and column among that photo's blocks."""


class FeatureCache:
    """Computes the features of photos, and keeps the most recently used ones in memory. It is not thread-safe.

    Args:
        photos: The open photos.
        extractor: The feature extractor. A copy of it is optimised for the device.
        device: Where the frozen networks run. All results are on the CPU.
        progress: Receives the progress of a first survey, which reads 20 patches of 256 pixels across the photos.
        fitted: Whether the extractor's projections are fitted already. If not, the survey fits them in place.
        limit_mb: The size of the cache. A megapixel takes about 10 MB.

    Attributes:
        pool: The pool from the survey. ``wider_pool`` draws one from more places.
    """

    def __init__(
        self,
        photos: TeachingPhotos,
        extractor: FeatureExtractor,
        device: Device,
        progress: Progress,
        fitted: bool = False,
        limit_mb: int = 256,
    ) -> None:
        self.photos, self.extractor, self._device = photos, extractor, device
        self._blocks: OrderedDict[Block, Tensor] = OrderedDict()
        block_bytes = 4 * (BLOCK // CELL) ** 2 * sum(extractor.sizes.values())
        self._capacity = max(limit_mb * 2**20 // block_bytes, (_TILE // BLOCK + 2) ** 2)
        self._fused = copy.deepcopy(extractor)
        for network in self._fused.networks():
            fuse_for_inference(network, device)
        self._fused.to(device.name, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.pool = self._survey(fitted, progress)

    def view(self, photo: int, window: Window, progress: Progress | None = None, margin: int | None = None) -> View:
        """Return all that is needed to map a window of a photo. The window must lie inside the photo.

        ``margin`` is the number of pixels around it to include. The default is what smoothing and upsampling reach.
        """
        item = self.photos.items[photo]
        outer = item.grown(window, CELL * (SMOOTHING_PASSES + 1) if margin is None else margin, CELL)
        blocks, whole = self._load(_blocks_under(photo, outer), progress), item.grown(outer, 0, BLOCK)
        rows = [
            torch.cat([blocks[photo, row, col] for col in _span(*whole.toranges()[1])], dim=1)
            for row in _span(*whole.toranges()[0])
        ]
        pixels, valid = item.read(outer)
        edges = EdgeWeights.of(self.extractor.guide(torch.from_numpy(pixels)[None])[0])
        features = torch.cat(rows)[_cells(outer, whole)].contiguous()
        return View(window, outer, features, self._places(photo, outer), edges, valid)

    def compute(self, photo: int, window: Window) -> Tensor:
        """Return the features of a window of whole cells without caching them. Far beyond the photo they are 0."""
        outer = self.photos.items[photo].grown(window, _CONTEXT)
        pixels = torch.from_numpy(self.photos.items[photo].read(outer)[0])
        with self._computing():
            features = self._fused(pixels[None].to(self._device.name))[0].cpu()
        return torch.nn.functional.pad(features, (0, 0, 0, BLOCK // CELL, 0, BLOCK // CELL))[_cells(window, outer)]

    def examples(self, labelled: LabelledPixels, progress: Progress | None = None) -> tuple[Examples, np.ndarray]:
        """Return the examples of those labelled pixels that are valid, in their order, and the mask of these pixels."""
        features = torch.empty(len(labelled), sum(self.extractor.sizes.values()))
        places, valid = torch.empty(len(labelled), 2), np.zeros(len(labelled), bool)
        tiles: dict[Block, dict[Block, list[int]]] = defaultdict(lambda: defaultdict(list))
        for index, (photo, row, col) in enumerate(labelled.pixels.tolist()):
            tiles[photo, row // _TILE, col // _TILE][photo, row // BLOCK, col // BLOCK].append(index)
        for tile in (progress or Progress.of(None)).over(sorted(tiles)):
            photo, members = tile[0], list(tiles[tile].values())
            item, boxes = self.photos.items[photo], [_box_around(labelled.pixels[each, 1:]) for each in members]
            self._load({block for box in boxes for block in _blocks_under(photo, item.grown(box, CELL, CELL))})
            for each, box in zip(members, boxes):
                rows, cols = labelled.pixels[each, 1:].T
                features[each], valid[each] = self.view(photo, box, margin=CELL).at(rows, cols)
                places[each] = torch.from_numpy(places_of(item.to_places, rows + 0.5, cols + 0.5).T)
        labels, groups = torch.from_numpy(labelled.labels), torch.from_numpy(labelled.groups)
        return Examples(features, places, labels, groups)[valid], valid

    def wider_pool(self, count: int, progress: Progress | None = None) -> Pool:
        """Return a pool from ``count`` blocks that are spread over the photos. Each costs about 0.1 megapixels."""
        tiles: dict[Block, list[Block]] = defaultdict(list)
        for photo, window in self._spread(BLOCK, count):
            block = photo, window.row_off // BLOCK, window.col_off // BLOCK
            tiles[photo, window.row_off // _TILE, window.col_off // _TILE].append(block)
        parts = []
        for tile in (progress or Progress.of(None)).over(sorted(tiles)):
            for (photo, row, col), features in self._load(tiles[tile]).items():
                window = Window(col * BLOCK, row * BLOCK, BLOCK, BLOCK)
                parts.append(self._pool_of(photo, window, features, self.photos.items[photo].read(window)[1]))
        return _thinned(Pool.join(parts))

    def _survey(self, fitted: bool, progress: Progress) -> Pool:
        """Compute the features of some patches, after fitting the extractor to them if needed, and return a pool."""
        chosen = self._spread(_PATCH, _PATCHES)
        if not chosen:
            raise MapTriageError("no_valid_pixels", path=self.photos.items[0].path)
        patches = [self.photos.items[photo].read(window) for photo, window in chosen]
        if not fitted:
            fit_gains(self.extractor, torch.from_numpy(np.hstack([pixels[:, valid] for pixels, valid in patches])))
            self._fused.gains.copy_(self.extractor.gains)
        raw = []
        for pixels, _ in progress.over(patches):
            with self._computing():
                blocks = self._fused.raw_blocks(torch.from_numpy(pixels)[None].to(self._device.name))
            raw.append({name: [part.cpu() for part in parts] for name, parts in blocks.items()})
        if not fitted:
            fit_projections(self.extractor, raw, [_valid_cells(valid) for _, valid in patches])
            self._fused.projections.load_state_dict(self.extractor.projections.state_dict())
            self._fused.context_scales.copy_(self.extractor.context_scales)
        parts = [
            self._pool_of(photo, window, self.extractor.project(blocks)[0], valid)
            for (photo, window), blocks, (_, valid) in zip(chosen, raw, patches)
        ]
        return _thinned(Pool.join(parts))

    def _spread(self, side: int, count: int) -> list[tuple[int, Window]]:
        """Return up to ``count`` squares of a grid on the photos that have a valid pixel, spread evenly over them."""
        shapes = [(-(-item.grid.shape[0] // side), -(-item.grid.shape[1] // side)) for item in self.photos.items]
        starts = np.cumsum([0, *(rows * cols for rows, cols in shapes)])
        generator, chosen = np.random.default_rng(0), []
        # One square is drawn from each of ``count`` runs, and others make up for those that are empty.
        edges = np.unique(np.linspace(0, starts[-1], count + 1).astype(int))
        drawn = generator.integers(edges[:-1], edges[1:])
        for number in [*drawn, *generator.permutation(np.setdiff1d(np.arange(starts[-1]), drawn))]:
            photo = int(np.searchsorted(starts, number, side="right")) - 1
            row, col = divmod(int(number - starts[photo]), shapes[photo][1])
            window = Window(col * side, row * side, side, side)
            if self.photos.items[photo].read(window)[1].any():
                chosen.append((photo, window))
            if len(chosen) == count:
                break
        return chosen

    def _pool_of(self, photo: int, window: Window, features: Tensor, valid: np.ndarray) -> Pool:
        rows, cols = _cell_centres(window)
        pixels = torch.from_numpy(np.stack(np.broadcast_arrays(photo, rows, cols), axis=2))
        pixels[..., 1:].clamp_(max=torch.tensor(self.photos.items[photo].grid.shape) - 1)
        mask = _valid_cells(valid)
        return Pool(features[mask], self._places(photo, window)[mask], pixels[mask])

    def _places(self, photo: int, window: Window) -> Tensor:
        places = places_of(self.photos.items[photo].to_places, *_cell_centres(window))
        return torch.from_numpy(places).permute(1, 2, 0).contiguous()

    def _load(self, blocks: Iterable[Block], progress: Progress | None = None) -> dict[Block, Tensor]:
        """Return the features of blocks of one photo. Missing ones are computed together where that is cheaper."""
        found: dict[Block, Tensor] = {}
        wanted, missing = sorted(blocks), defaultdict(list)
        top, left = (min(block[axis] for block in wanted) for axis in (1, 2))
        for block in wanted:
            photo, row, col = block
            if block in self._blocks:
                found[block] = self._blocks.pop(block)
            else:
                tile = (row - top) * BLOCK // _TILE, (col - left) * BLOCK // _TILE
                missing[tile].append(Window(col * BLOCK, row * BLOCK, BLOCK, BLOCK))
        try:
            for window in (progress or Progress.of(None)).over([x for each in missing.values() for x in _merged(each)]):
                found = self._compute(photo, window) | found
        finally:
            self._blocks.update(found)
            while len(self._blocks) > self._capacity:
                self._blocks.popitem(last=False)
        return {block: found[block] for block in wanted}

    def _compute(self, photo: int, window: Window) -> dict[Block, Tensor]:
        """Return the features of the blocks in ``window``."""
        features, blocks = self.compute(photo, window), {}
        for block in _blocks_under(photo, window):
            cells = _cells(Window(block[2] * BLOCK, block[1] * BLOCK, BLOCK, BLOCK), window)
            blocks[block] = features[cells].clone()
        return blocks

    @contextmanager
    def _computing(self) -> Iterator[None]:
        with torch.no_grad(), self._device.autocast(), torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            yield


def _merged(windows: list[Window]) -> list[Window]:
    """Join windows into their bounding boxes wherever one run of the network costs less than two."""

    def cost(window: Window) -> int:
        return int((window.height + 2 * _CONTEXT) * (window.width + 2 * _CONTEXT))

    merged: list[Window] = []
    for window in windows:
        partner = next((x for x in merged if cost(union(x, window)) <= cost(x) + cost(window)), None)
        merged = [x for x in merged if x is not partner] + [union(partner, window) if partner else window]
    return [union(*windows)] if cost(union(*windows)) <= sum(map(cost, merged)) else merged


def _span(start: int, end: int) -> range:
    return range(start // BLOCK, -(-end // BLOCK))


def _blocks_under(photo: int, window: Window) -> list[Block]:
    return [(photo, row, col) for row, col in product(*(_span(*ends) for ends in window.toranges()))]


def _cells(window: Window, outer: Window) -> tuple[slice, ...]:
    """Return the slices of a window's cells among those of ``outer``."""
    pairs = zip(window.toranges(), (outer.row_off, outer.col_off))
    return tuple(slice((start - offset) // CELL, (end - offset) // CELL) for (start, end), offset in pairs)


def _cell_centres(window: Window) -> tuple[np.ndarray, np.ndarray]:
    rows, cols = (np.arange(start + CELL // 2, end, CELL) for start, end in window.toranges())
    return rows[:, None], cols


def _valid_cells(valid: np.ndarray) -> Tensor:
    return torch.from_numpy(valid.reshape(-1, CELL, valid.shape[1] // CELL, CELL).any(axis=(1, 3)))


def _box_around(pixels: np.ndarray) -> Window:
    (top, left), (bottom, right) = pixels.min(axis=0).tolist(), pixels.max(axis=0).tolist()
    return Window(left, top, right - left + 1, bottom - top + 1)


def _thinned(pool: Pool) -> Pool:
    return pool[np.random.default_rng(0).permutation(len(pool))[:_POOL_CELLS]]
