"""Checking the sheets of a map against their photos, from numbering the objects to the outlines of the changes."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ..errors import MapTriageError
from ..files.atomic import require_room
from ..models.taught.features import CELL
from ..mosaic.mosaic import Mosaic
from ..progress import Progress
from ..rasters.grid import Grid
from ..rasters.pixel_area import pixel_size
from ..teaching.feature_cache import FeatureCache
from ..vectors.writing import Columns
from .comparison import Comparison, compare
from .hyperparameters import DEFAULTS, Hyperparameters
from .likelihood import PART_WEIGHTS, WHOLE_WEIGHTS, whole_or_parts
from .map_objects import MapSheet, NumberedMap, number_objects
from .model_opinion import Mixture, ModelOpinions
from .outlines import SheetOutlines
from .risk_rasters import Doubts, RasterFile, write_risk_rasters
from .scratch import ScratchArray
from .sheet import ComparedSheet
from .shift import LARGE_SHIFT, estimate_shift
from .survey import Survey, survey
from .suspects import Findings, SheetShift, appearance, ranked

_GROUP_PIXELS = 128e6
"""About this many pixels are learned from together. It bounds the temporary files, however many sheets there are."""
_SCRATCH_BYTES = 11
"""The size of the temporary files for each pixel."""
_FALLBACK = 10
"""The number of least confirmed objects in the queue of a map with no suspected change."""
_NO_CHANGES = {"geometry": np.empty(0, object), "suggested": np.empty(0, np.int64), "likelihood": np.empty(0)}


@dataclass(frozen=True)
class Checker:
    """The check of one map.

    Attributes:
        mosaic: All sheets of the map.
        maps: The file of each, which messages name.
        sheets: Those sheets that have a photo, in the order of the photos in ``cache``.
        cache: Computes the features of the photos on those sheets' grids.
        files: The rasters to write for each sheet of the mosaic, by kind.
        gap: The index of the class that the ground between the map's objects counts as, or None.
        fewest: The fewest pixels of a change.
        model: The model's runner, the rule that adds its opinion and the photos of each of ``sheets``, or None.
        settings: The hyperparameters.
    """

    mosaic: Mosaic
    maps: Sequence[Path]
    sheets: Sequence[MapSheet]
    cache: FeatureCache
    files: Sequence[Mapping[str, RasterFile]]
    gap: int | None
    fewest: int
    model: tuple[ModelOpinions, Mixture, Sequence[Sequence[Path]]] | None = None
    settings: Hyperparameters = DEFAULTS
    _findings: Findings = field(default_factory=Findings)

    def run(self, scratch: Path, kept_features: Path | None, progress: Progress) -> Findings:
        """Check all sheets, write their rasters, and return the findings.

        Temporary files go into ``scratch``. The photos' features go into ``kept_features`` instead, if that is given.

        Raises:
            MapTriageError: The photos show no mapped ground, no object that is large enough, or only one class.
        """
        tables, problems, unchecked = [], [], set(range(len(self.mosaic.sheets)))
        for numbers, part in progress.shares(list(self._groups())):
            with TemporaryDirectory(dir=scratch) as folder:
                outcome = self._check_group(numbers, Path(folder), kept_features or Path(folder), part)
            if isinstance(outcome, MapTriageError):
                problems.append(outcome)
            else:
                tables += outcome
                unchecked -= {self.sheets[number].index for number in numbers}
        if not tables:
            raise problems[0]
        for problem in problems:
            self._findings.note(problem.code, **problem.params)
        for index in sorted(unchecked):
            write_risk_rasters(self.mosaic, index, _NO_CHANGES, None, self.files[index], progress.part(1, 1))
        self._findings.changes = ranked(tables, _FALLBACK)
        if not self._findings.suspected:
            self._findings.note("no_suspected_change", path=self.maps[0])
        return self._findings

    def _groups(self) -> Iterator[list[int]]:
        """Yield the positions of the sheets that are learned from together, as runs of about equal size."""
        sizes = np.array([math.prod(photo.grid.shape) for photo in self.cache.photos.items])
        runs = (np.cumsum(sizes) - sizes / 2) * math.ceil(sizes.sum() / _GROUP_PIXELS) // sizes.sum()
        for run in np.unique(runs):
            yield np.flatnonzero(runs == run).tolist()

    def _check_group(
        self, numbers: list[int], folder: Path, features: Path, progress: Progress
    ) -> list[Columns] | MapTriageError:
        """Check some of ``sheets`` together, and return each one's changes, or why they cannot be checked."""
        sheets, photos = [self.sheets[x] for x in numbers], [self.cache.photos.items[x] for x in numbers]
        path = self.maps[sheets[0].index]
        require_room(folder / path.name, _SCRATCH_BYTES * sum(math.prod(photo.grid.shape) for photo in photos))
        reading = progress.part(0, 0.06, f"Reading {path.name}")
        numbered = number_objects(self.mosaic, sheets, self.gap, self.fewest, folder, reading.part(0, 0.7))
        compared = [ComparedSheet(self.cache, x, raster, features) for x, raster in zip(numbers, numbered.rasters)]
        for sheet, own in reading.part(0.7, 1).over(list(zip(sheets, compared))):
            own.shift = estimate_shift(own, numbered.objects)
            self._report_shift(self.maps[sheet.index], own)
        start, mixture = 0.3 if self.model else 0.06, self.model[1] if self.model else None
        if self.model:
            for (number, own), part in progress.part(0.06, start).shares(list(zip(numbers, compared))):
                own.opinion = self.model[0].on_cells(own, self.model[2][number], folder / f"opinion{number}", part)
        found = survey(compared, numbered.objects, progress.part(start, 0.6, "Computing the features"))
        if found is None:
            return MapTriageError("map_elsewhere", path=path, other=photos[0].path)
        present = np.unique(numbered.objects.classes[found.sums.pixels > 0])
        if len(present) == 1 and not mixture:
            return MapTriageError("check_one_class", path=path, name=self.mosaic.sheets[0].legend.names[present[0]])
        shapes = [(x.cell_shape[0] * CELL, x.cell_shape[1] * CELL) for x in compared]
        doubts = [ScratchArray(folder / f"doubts{number}", shape, "u1") for number, shape in zip(numbers, shapes)]
        learning, limits = (self.cache.extractor.sizes, mixture), (self.fewest, self.settings)
        comparison = compare(
            list(zip(compared, doubts)), numbered.objects, found, learning, limits, progress.part(0.6, 0.9)
        )
        if comparison is None:
            return MapTriageError("check_no_objects", path=path, pixels=self.fewest)
        self._report(path, comparison, numbered, found)
        tables, chosen = [], self._chosen(comparison, numbered, found)
        for (position, sheet), part in progress.part(0.9, 1, "Outlining the changes").shares(list(enumerate(sheets))):
            shift = compared[position].shift
            tables.append(self._outlined(chosen, comparison, numbered, (position, sheet), shift, part.part(0, 0.6)))
            own_doubts = Doubts(doubts[position], sheet.factor, shift)
            write_risk_rasters(
                self.mosaic, sheet.index, tables[-1], own_doubts, self.files[sheet.index], part.part(0.6, 1)
            )
        return tables

    def _chosen(self, comparison: Comparison, numbered: NumberedMap, found: Survey) -> Columns:
        """Return the changes without outlines. ``part`` is a position in the comparison's parts, or -1."""
        wholes, parts, sizes = comparison.wholes, comparison.parts, self.cache.extractor.sizes
        likelihoods = np.concatenate(whole_or_parts(wholes, parts, (WHOLE_WEIGHTS, PART_WEIGHTS), self.fewest))
        table = {
            "object": np.append(wholes.objects, parts.objects),
            "part": np.append(np.full(len(wholes.objects), -1), np.arange(len(parts.objects))),
            "likelihood": likelihoods,
            "suggested": np.append(wholes.suggested, parts.suggested),
            "appearance": np.concatenate([appearance(wholes.sums, sizes), appearance(parts.sums, sizes)]),
        }
        # No correction applies where a class raster has no class.
        is_mapped = (table["object"] != numbered.objects.background) | bool(self.sheets[0].layer)
        if (kept := is_mapped & (likelihoods >= self.settings.least_likelihood)).any():
            return {name: values[kept] for name, values in table.items()}
        doubts = np.where(found.sums.pixels >= self.fewest, 0.0, -1)
        doubts[: numbered.objects.class_count] = doubts[np.arange(len(doubts)) == numbered.objects.background] = -1
        doubts[wholes.objects] = wholes.likelihoods(WHOLE_WEIGHTS)
        objects = np.argsort(-doubts, kind="stable")[: min(_FALLBACK, (doubts >= 0).sum())]
        none = np.full(len(objects), -1)
        return dict(zip(table, (objects, none, doubts[objects], none, appearance(found.sums[objects], sizes))))

    def _outlined(
        self,
        chosen: Columns,
        comparison: Comparison,
        numbered: NumberedMap,
        placed: tuple[int, MapSheet],
        shift: tuple[int, int],
        progress: Progress,
    ) -> Columns:
        """Return the rows of ``Findings.changes`` for one sheet, which is ``placed`` at a position in its group."""
        (position, sheet), objects, parts = placed, chosen["object"], chosen["part"]
        raster = numbered.rasters[position]
        wholes = np.flatnonzero((parts < 0) & np.isin(objects, raster.objects))
        inner = np.flatnonzero(np.append(comparison.part_sheets, -1)[parts] == position)
        pieces, rows = [comparison.part_pieces[part] for part in parts[inner]], np.append(wholes, inner)
        outlines = SheetOutlines(self.mosaic, sheet, numbered, raster)
        ids = np.append(sheet.layer.layer.ids if sheet.layer else [], -1).astype(np.int64)
        return {
            "geometry": outlines.of(objects[wholes], objects[inner], pieces, shift, progress),
            "likelihood": chosen["likelihood"][rows].round(4),
            "index": numbered.objects.classes[objects[rows]],
            "whole": parts[rows] < 0,
            "feature_id": ids[numbered.rows[objects[rows]]],
            "sheet": np.full(len(rows), sheet.index),
            **{name: chosen[name][rows] for name in ("suggested", "appearance")},
        }

    def _report(self, path: Path, comparison: Comparison, numbered: NumberedMap, found: Survey) -> None:
        """Note the classes that could not be checked, and the share of the map that the photos do not show."""
        names, findings, unclear = (
            np.array(self.mosaic.sheets[0].legend.names, object),
            self._findings,
            comparison.unclear,
        )
        for pair in unclear.twins:
            findings.note("class_unclear", names=", ".join(names[list(pair)]))
        for index in unclear.unrecognised:
            findings.note("class_unrecognised", name=names[index])
        listed = names[sorted({*unclear.unrecognised, *(index for pair in unclear.twins for index in pair)})]
        findings.unclear_classes = list(dict.fromkeys([*findings.unclear_classes, *listed]))
        if comparison.rare:
            findings.note("class_too_rare", names=", ".join(names[comparison.rare]))
        if (unseen := (numbered.pixels - found.sums.pixels).clip(0).sum() / max(numbered.pixels.sum(), 1)) > 0.05:
            findings.note("partly_checked", path=path, share=f"{unseen:.0%}")

    def _report_shift(self, path: Path, sheet: ComparedSheet) -> None:
        if (pixels := math.hypot(*sheet.shift)) >= LARGE_SHIFT:
            shift = SheetShift(path.name, *_on_ground(sheet.photo.grid, *sheet.shift), round(pixels, 1))
            self._findings.shifts.append(shift)
            lengths = {"east": f"{shift.east:g}", "north": f"{shift.north:g}", "pixels": round(pixels)}
            self._findings.note("map_shifted", path=path, unit=shift.unit, **lengths)


def _on_ground(grid: Grid, rows: int, cols: int) -> tuple[float, float, str]:
    """Return a shift in pixels as distances to the east and to the north, with their unit."""
    height, width = pixel_size(grid) if grid.crs else (1.0, 1.0)
    across, down = (np.array(axis) / math.hypot(*axis) for axis in grid.placement.column_vectors[:2])
    east, north = (across * cols * width + down * rows * height).round(2) + 0.0
    return float(east), float(north), "m" if grid.crs else "px"
