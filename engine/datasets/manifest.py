"""Reads and writes a dataset manifest: a CSV table with a row for each tile and paths relative to the table."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..errors import MapTriageError
from ..files.csv_tables import Rows, read_counts, read_table, write_table
from ..files.paths import absolute, relative
from .tiles import MAX_TILES, PARTITIONS, Tile, canonical_name

COLUMNS = ("image", "label", "sheet", "region", "partition", "x", "y")
_SYNONYMS = {
    **{"images": "image", "photo": "image", "labels": "label", "mask": "label", "split": "partition"},
    **dict.fromkeys(("masks", "gt", "annotation"), "label"),
    **dict.fromkeys(("lon", "longitude", "easting"), "x"),
    **dict.fromkeys(("lat", "latitude", "northing"), "y"),
}


def read_manifest(path: Path, encoding: str = "") -> list[Tile]:
    """List the tiles of a manifest. A faulty row raises a ``MapTriageError`` that gives its line number."""
    rows = read_table(path, ("image",), _SYNONYMS, limit_mb=200, encoding=encoding, limit_rows=MAX_TILES)
    if not rows:
        raise MapTriageError("no_tiles", path=path)
    # A column is filled in for all tiles or for none. A gap would put a tile in a sheet or a partition by accident.
    for column in ("sheet", "region", "partition"):
        blank = [line for line, row in rows if not row.get(column)]
        if 0 < len(blank) < len(rows):
            raise MapTriageError("table_blank", path=path, line=blank[0], column=column)
    coordinates = _coordinates(rows, path)
    spellings: dict[tuple[str, str], str] = {}
    seen: dict[Path, int] = {}
    tiles = []
    for line, row in rows:
        label, _, layer = row.get("label", "").partition("|layername=")
        files = [absolute(path.parent / text.replace("\\", "/")) if text else None for text in (row["image"], label)]
        if not any(files):
            raise MapTriageError("table_blank", path=path, line=line, column="image")
        partition = canonical_name(row.get("partition", ""))
        if partition not in ("", *PARTITIONS):
            raise MapTriageError("unknown_partition", path=path, line=line, value=row["partition"])
        texts = [(column, row.get(column, "")) for column in ("sheet", "region")]
        sheet, region = (spellings.setdefault((column, text.casefold()), text) for column, text in texts)
        x, y = coordinates.get(line, (None, None))
        tile = Tile(files[0], files[1], partition, sheet, region, x, y, layer or None)
        if tile.path in seen:
            raise MapTriageError("tile_twice", path=path, line=line, other=seen[tile.path], tile=tile.path)
        seen[tile.path] = line
        tiles.append(tile)
    return tiles


def _coordinates(rows: Rows, path: Path) -> dict[int, tuple[float, float]]:
    """Return the x and y of the rows that have them, keyed by line number."""
    lines = [line for line, row in rows if row.get("x") or row.get("y")]
    cells = [(line, row.get(axis, "")) for line, row in rows if row.get("x") or row.get("y") for axis in "xy"]
    numbers: list[float] = []
    with suppress(ValueError):
        numbers = [float(text) for _, text in cells]
    if not numbers or not all(map(math.isfinite, numbers)):
        numbers = _localised_numbers(cells, path)
    return dict(zip(lines, zip(numbers[::2], numbers[1::2])))


def _localised_numbers(cells: list[tuple[int, str]], path: Path) -> list[float]:
    """Parse numbers that have a decimal comma or thousands separators. One convention applies to all the cells."""
    unsigned = [(index, {"": text.removeprefix("-")}) for index, (_, text) in enumerate(cells)]
    if all(re.fullmatch(r"\d+(,\d+)?", row[""]) for _, row in unsigned) and any(
        re.search(r"\d{4}|,\d\d?$", row[""]) for _, row in unsigned
    ):
        return [float(text.replace(",", ".")) for _, text in cells]
    try:
        sizes = read_counts(unsigned, "", path, fractional=True)
    except MapTriageError as error:
        line, text = cells[int(error.params["line"])]
        raise MapTriageError("table_coordinate", path=path, line=line, value=text) from error
    return [-size if text.startswith("-") else size for size, (_, text) in zip(sizes, cells)]


def manifest_rows(tiles: Sequence[Tile], folder: Path) -> list[list[object]]:
    """Return a row of ``COLUMNS`` for each tile, with paths relative to ``folder``."""

    def file(path: Path | None, layer: str | None = None) -> str:
        return (relative(path, folder) if path else "") + (f"|layername={layer}" if layer else "")

    return [
        [file(tile.image), file(tile.label, tile.layer), tile.sheet, tile.region, tile.partition, tile.x, tile.y]
        for tile in tiles
    ]


def write_manifest(path: Path, tiles: Sequence[Tile], folder: Path) -> None:
    """Write a manifest to ``path``. Its paths are relative to ``folder``, where the manifest will finally be stored."""
    write_table(path, COLUMNS, manifest_rows(tiles, folder))
