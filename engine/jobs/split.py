"""The ``split`` job: whole sheets go to train, val and test, within each region."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..datasets.centroids import tile_centroids
from ..datasets.index import DatasetIndex, require_pairs
from ..datasets.labels import Labels
from ..datasets.manifest import manifest_rows, write_manifest
from ..datasets.screening import Drop, screen
from ..datasets.summary import HEADER, partition_map, partition_rows
from ..datasets.tiles import PARTITIONS, Tile
from ..errors import MapTriageError
from ..files.atomic import check_targets, folder_for_outputs, signature
from ..files.csv_tables import write_table
from ..files.output_set import OutputSet
from ..files.paths import AnyPath, absolute, relative
from ..legend import find_legend
from ..options import SplitOptions
from ..progress import Feedback, Progress
from ..rasters.reading import gdal_settings, strips
from .signatures import takes_options

_FEW_FILES = 20
"""More files than this are likely to be tiles, and not whole sheets."""


@dataclass(frozen=True)
class SplitResult:
    """``sheets`` and ``tiles`` are counts by partition, and ``dropped`` by reason."""

    manifest: Path
    table: Path
    map: Path | None
    log: Path | None
    sheets: dict[str, int]
    tiles: dict[str, int]
    dropped: dict[str, int]
    skipped: bool


@takes_options(SplitOptions)
def split(
    dataset: AnyPath, out: AnyPath, *, legend: AnyPath | None = None, feedback: Feedback | None = None, **options: Any
) -> SplitResult:
    """Partition the tiles of a folder or a manifest, and write the manifest ``out``. No tile is moved or changed.

    Beside it go the counts, the partition map and the screening log. With a ``legend``, every label is checked
    against it. ``options`` are the flags of ``maptriage split``, with underscores.
    """
    settings, progress = SplitOptions(**options), Progress.of(feedback)
    source, target = absolute(dataset), absolute(out)
    folder = target.parent
    check_targets([target], [source], (".csv",))
    labels = Labels(None if legend is None else find_legend(legend), settings)
    with gdal_settings(), folder_for_outputs(folder):
        tiles = DatasetIndex.read(source, settings, progress.part(0, 0.05, "Listing the tiles"), disjoint=False).tiles
        checking = progress.part(0.05, 0.9, "Checking the tiles")
        drops: list[Drop] = []
        if settings.screen:
            tiles, drops = screen(tiles, labels, settings, checking)
        else:
            _check(tiles, labels, legend is not None, checking)
        labels.require_overlap()
        reasons = dict(Counter(drop.reason for drop in drops))
        if drops and len({tile.sheet for tile in tiles}) < 1 + bool(settings.test_share) + bool(settings.val_share):
            summary = ", ".join(f"{count:,} for {reason}" for reason, count in reasons.items())
            raise MapTriageError("screened_out", path=source, reasons=summary)
        partitions = assign(tiles, settings, source)
        if len(tiles) > _FEW_FILES and all(tile.sheet == tile.name for tile in tiles):
            progress.warn(MapTriageError("own_sheets", path=source))
        places = tile_centroids(tiles, progress.part(0.9, 0.98))
    tiles = [_placed(replace(tile, partition=partitions[tile.sheet]), place) for tile, place in zip(tiles, places)]
    log_rows = [[relative(drop.tile.path, folder), drop.tile.sheet, drop.reason, drop.detail] for drop in drops]
    table, picture, log = (target.with_name(f"{target.stem}_{end}") for end in ("counts.csv", "map.svg", "dropped.csv"))
    drawn = partition_map(tiles, places)
    if drawn is None:
        progress.warn(MapTriageError("no_map", path=source))
    wanted = signature(manifest_rows(tiles, folder), log_rows, settings.screen)
    bundle = OutputSet(folder, f"split-{signature(target.name)[:8]}", wanted, settings.overwrite, [source])
    if not bundle.finished:
        with bundle.staged([target]) as stage:
            write_manifest(stage / target.name, tiles, folder)
            write_table(stage / table.name, HEADER, partition_rows(tiles))
            if drawn:
                (stage / picture.name).write_bytes(drawn)
            if settings.screen:
                write_table(stage / log.name, ("file", "sheet", "reason", "detail"), log_rows)
    progress.finish()
    sheets, counts = Counter(partitions.values()), Counter(tile.partition for tile in tiles)
    return SplitResult(
        manifest=target,
        table=table,
        map=picture if drawn else None,
        log=log if settings.screen else None,
        sheets={name: sheets[name] for name in PARTITIONS},
        tiles={name: counts[name] for name in PARTITIONS},
        dropped=reasons,
        skipped=bundle.finished,
    )


def _check(tiles: Sequence[Tile], labels: Labels, codes: bool, progress: Progress) -> None:
    require_pairs(tiles)
    for tile in progress.over(tiles):
        with labels.open(tile) as opened:
            for window in strips(opened.frame.shape) if codes else ():
                opened.labels(window)


def _placed(tile: Tile, place: np.ndarray) -> Tile:
    """A manifest's own coordinates are kept."""
    if tile.x is not None or np.isnan(place).any():
        return tile
    return replace(tile, x=round(float(place[0]), 1), y=round(float(place[1]), 1))


def assign(tiles: Sequence[Tile], options: SplitOptions, source: Path) -> dict[str, str]:
    """Each sheet's partition. It depends on the sheets' names and the seed, and not on the order of the tiles.

    A sheet counts to the region that has most of its tiles. Regions too small to serve every partition are pooled.
    """
    shares = {"train": 1 - options.test_share - options.val_share, "test": options.test_share, "val": options.val_share}
    used = [name for name, share in shares.items() if share > 0]
    votes = Counter((tile.sheet, tile.region) for tile in tiles)
    homes = dict(sorted(votes, key=lambda pair: (votes[pair], pair)))
    if len(homes) < len(used):
        raise MapTriageError("too_few_sheets", path=source, count=len(homes), needed=len(used))
    sizes = Counter(homes.values())
    groups: dict[str, list[str]] = defaultdict(list)
    for sheet, region in sorted(homes.items()):
        groups[region if sizes[region] >= len(used) else ""].append(sheet)
    partitions: dict[str, str] = {}
    for sheets in groups.values():
        sheets.sort(key=lambda sheet: signature(options.seed, sheet))
        # Each partition gets a sheet, and each further one goes to the partition that is furthest below its share.
        counts = dict.fromkeys(used, 1) if len(sheets) >= len(used) else {used[0]: len(sheets)}
        for _ in range(len(sheets) - sum(counts.values())):
            counts[max((shares[name] * len(sheets) - count, name) for name, count in counts.items())[1]] += 1
        names = [name for name, count in counts.items() for _ in range(count)]
        partitions.update(zip(sheets, names))
    return partitions
