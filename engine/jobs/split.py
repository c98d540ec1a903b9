"""The ``split`` job: assigns whole map sheets to the train, val and test partitions, region by region."""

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
    """The files that ``split`` wrote, and the size of each partition.

    Attributes:
        manifest: The CSV file with a row for each tile. ``train``, ``calibrate`` and ``evaluate`` take it as a
            dataset.
        table: The CSV file that counts the sheets and tiles by region and partition.
        map: The SVG map of the sheets, or None if the position of no tile is known.
        log: The CSV file of the tiles that screening dropped, or None without ``screen``.
        sheets: The number of sheets in each partition.
        tiles: The number of tiles in each partition.
        dropped: The number of tiles that screening dropped, by reason.
        skipped: Whether the same split was already there, so that nothing was written.
    """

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
    """Split a labelled dataset into train, val and test partitions, and write a manifest of them.

    All tiles of a map sheet go to one partition, and each region is split in the same proportions as far as its
    sheets allow. No tile is moved or changed.

    Args:
        dataset: A dataset folder or a manifest. Any partitions that it already has are ignored.
        out: The manifest to write, ending in ``.csv``. The counts, the map and the screening log are written beside
            it.
        legend: A legend file, or the name of a built-in legend. If it is given, every label is checked against it.
        feedback: Receives progress and warnings, and can cancel the job.

    Returns:
        The paths of the outputs and the size of each partition.

    Raises:
        MapTriageError: An input or an option is invalid, there are too few sheets, or a different output exists and
            ``overwrite`` is not set.
        Cancelled: ``feedback`` cancelled the job.
    """
    settings, progress = SplitOptions(**options), Progress.of(feedback)
    source, target = absolute(dataset), absolute(out)
    folder = target.parent
    check_targets([target], [source], (".csv",))
    labels = Labels(None if legend is None else find_legend(legend, settings.encoding), settings, progress)
    with gdal_settings(), folder_for_outputs(folder):
        tiles = DatasetIndex.read(source, settings, progress.part(0, 0.05, "Listing the tiles"), disjoint=False).tiles
        checking = progress.part(0.05, 0.9, "Checking the tiles")
        drops: list[Drop] = []
        if settings.screen:
            tiles, drops = screen(tiles, labels, settings, checking)
        else:
            _check_tiles(tiles, labels, legend is not None, checking)
        labels.require_overlap()
        reasons = dict(Counter(drop.reason for drop in drops))
        if drops and len({tile.sheet for tile in tiles}) < 1 + bool(settings.test_share) + bool(settings.val_share):
            summary = ", ".join(f"{count:,} for {reason}" for reason, count in reasons.items())
            raise MapTriageError("screened_out", path=source, reasons=summary)
        partitions = assign(tiles, settings, source)
        if len(tiles) > _FEW_FILES and all(tile.sheet == tile.name for tile in tiles):
            progress.warn(MapTriageError("own_sheets", path=source))
        centroids = tile_centroids(tiles, progress.part(0.9, 0.98))
    tiles = [
        _with_centroid(replace(tile, partition=partitions[tile.sheet]), centroid)
        for tile, centroid in zip(tiles, centroids)
    ]
    log_rows = [[relative(drop.tile.path, folder), drop.tile.sheet, drop.reason, drop.detail] for drop in drops]
    table, map_path, log = (
        target.with_name(f"{target.stem}_{end}") for end in ("counts.csv", "map.svg", "dropped.csv")
    )
    drawn = partition_map(tiles, centroids)
    if drawn is None:
        progress.warn(MapTriageError("no_map", path=source))
    wanted = signature(manifest_rows(tiles, folder), log_rows, settings.screen)
    outputs = OutputSet(folder, f"split-{signature(target.name)[:8]}", wanted, settings.overwrite, [source])
    if not outputs.finished:
        with outputs.staged([target]) as stage:
            write_manifest(stage / target.name, tiles, folder)
            write_table(stage / table.name, HEADER, partition_rows(tiles))
            if drawn:
                (stage / map_path.name).write_bytes(drawn)
            if settings.screen:
                write_table(stage / log.name, ("file", "sheet", "reason", "detail"), log_rows)
    progress.finish()
    sheets, counts = Counter(partitions.values()), Counter(tile.partition for tile in tiles)
    return SplitResult(
        manifest=target,
        table=table,
        map=map_path if drawn else None,
        log=log if settings.screen else None,
        sheets={name: sheets[name] for name in PARTITIONS},
        tiles={name: counts[name] for name in PARTITIONS},
        dropped=reasons,
        skipped=outputs.finished,
    )


def _check_tiles(tiles: Sequence[Tile], labels: Labels, check_codes: bool, progress: Progress) -> None:
    """Open every tile to find faults. With ``check_codes``, also read all labels to find unknown class codes."""
    require_pairs(tiles)
    for tile in progress.over(tiles):
        with labels.open(tile) as opened:
            for window in strips(opened.base_raster.shape) if check_codes else ():
                opened.labels(window)


def _with_centroid(tile: Tile, centroid: np.ndarray) -> Tile:
    """Return the tile with ``centroid`` as its coordinates, unless a manifest gave some or the centroid is unknown."""
    if tile.x is not None or np.isnan(centroid).any():
        return tile
    return replace(tile, x=round(float(centroid[0]), 1), y=round(float(centroid[1]), 1))


def assign(tiles: Sequence[Tile], options: SplitOptions, source: Path) -> dict[str, str]:
    """Return the partition of each sheet. ``source`` is the dataset, for error messages.

    The result depends on the sheets' names and the seed, and not on the order of the tiles. A sheet belongs to the
    region that has most of its tiles. Regions with too few sheets to serve every partition are pooled.
    """
    shares = {"train": 1 - options.test_share - options.val_share, "test": options.test_share, "val": options.val_share}
    used = [name for name, share in shares.items() if share > 0]
    votes = Counter((tile.sheet, tile.region) for tile in tiles)
    sheet_regions = dict(sorted(votes, key=lambda pair: (votes[pair], pair)))
    if len(sheet_regions) < len(used):
        raise MapTriageError("too_few_sheets", path=source, count=len(sheet_regions), needed=len(used))
    sizes = Counter(sheet_regions.values())
    groups: dict[str, list[str]] = defaultdict(list)
    for sheet, region in sorted(sheet_regions.items()):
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
