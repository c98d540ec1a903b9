"""Queues whose true errors are known, and simulated teams that review them in memory, to measure the concerns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import rasterio
import shapely
from rasterio import features

from maptriage.engine import queue
from maptriage.engine.store.decision import Decision
from maptriage.engine.store.queue_info import read_info
from maptriage.engine.store.queue_items import read_points, read_units, unit_geometries
from maptriage.engine.team.figures import measure_team

from . import scoring

NAMES = ("ana", "bo", "cho")
TILE = 16
MISSED = 0.1
"""The share of the errors worth a fix that a careful reviewer overlooks."""
Sheet = Callable[[np.random.Generator, int], tuple[np.ndarray, np.ndarray]]
"""Invents the risk and the wrong share of a number of tiles."""


class KnownMap:
    """A queue in blocks for ``NAMES``, with each unit's wrong share and each audit point's true class."""

    def __init__(self, path: Path, labels: Sequence[Path]) -> None:
        self.queue, self.info, self.units, self.points = path, read_info(path), read_units(path), read_points(path)
        self.wrong = np.zeros(max(unit.unit_id for unit in self.units) + 1)
        self.true_classes: dict[int, int | None] = {}
        outlines = unit_geometries(path)
        for sheet, (source, label) in enumerate(zip(self.info.sources, labels)):
            with rasterio.open(path.parent / source.classes) as dataset:
                mapped, transform, truth = dataset.read(1), dataset.transform, scoring.band(label)
            shapes = [(shapely.from_wkb(outlines[x.unit_id]), x.unit_id) for x in self.units if x.sheet == sheet]
            ids = features.rasterize(shapes, mapped.shape, transform=transform, dtype="int32")
            self.wrong += np.bincount(ids[(mapped != truth) & (truth != scoring.UNLABELLED)], minlength=len(self.wrong))
            for point in (point for point in self.points if point.sheet == sheet):
                code = int(truth[point.row, point.col])
                self.true_classes[point.point_id] = None if code == scoring.UNLABELLED else code
        self.wrong[[unit.unit_id for unit in self.units]] /= [unit.pixels for unit in self.units]

    @classmethod
    def build(cls, path: Path, classes: Sequence[Path], labels: Sequence[Path], **options: object) -> KnownMap:
        """Build the queue of some class rasters at ``path``, unless it is there."""
        if not path.exists():
            queue(classes, path, reviewers=NAMES, assign="block", audit=100, **options)  # type: ignore[arg-type]
        return cls(path, labels)


def invented_map(folder: Path, sheets: Sequence[Sheet], across: int = 12, with_risk: bool = True) -> KnownMap:
    """Write sheets of ``across`` by ``across`` tiles, in which the first pixels of each tile are wrong."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "legend.csv").write_text("code,name\n0,Land\n1,Building\n")
    rng, side, position = np.random.default_rng(0), across * TILE, np.arange(TILE**2).reshape(TILE, TILE) / TILE**2
    for number, sheet in enumerate(sheets):
        risk, wrong = (np.kron(x.reshape(across, across), np.ones((TILE, TILE))) for x in sheet(rng, across**2))
        rasters = {"classes": np.zeros((side, side), np.uint8), "label": np.tile(position, (across, across)) < wrong}
        transform = rasterio.Affine(1, 0, 500_000 + number * side, 0, -1, 4_000_000)
        for name, values in {**rasters, **({"uncertainty": risk} if with_risk else {})}.items():
            kind = "float32" if name == "uncertainty" else "uint8"
            path = folder / f"sheet{number}_{name}.tif"
            with rasterio.open(path, "w", "GTiff", side, side, 1, "EPSG:32652", transform, kind) as raster:
                raster.write(values.astype(kind), 1)
                raster.set_band_description(1, "risk" if name == "uncertainty" else "")
    classes, labels = ([folder / f"sheet{x}_{name}.tif" for x in range(len(sheets))] for name in ("classes", "label"))
    options = {
        "legend": folder / "legend.csv",
        "tile_size": TILE,
        "policy": "expected-error" if with_risk else "random",
    }
    return KnownMap.build(folder / "queue.gpkg", classes, labels, **options)


def sheet_of(mean_risk: float, true_share: float = 1.0, informative: bool = True) -> Sheet:
    """Return a kind of sheet whose errors are ``true_share`` of those that the model expects.

    Without ``informative``, they lie in other tiles than it expects.
    """

    def invent(rng: np.random.Generator, count: int) -> tuple[np.ndarray, np.ndarray]:
        risk = rng.gamma(3, mean_risk / 3, count).clip(max=0.6)
        wrong = (true_share * risk * rng.gamma(2, 1 / 2, count)).clip(max=1)
        return risk, wrong if informative else rng.permutation(wrong)

    return invent


class Habit(NamedTuple):
    """How a simulated reviewer works: their typical time for a unit, and after how many units they pass everything."""

    seconds: float | None = 12.0
    careful_for: int = 10**9


@dataclass(frozen=True)
class SimulatedTeam:
    """Reviewers who work through their shares of a ``KnownMap`` by rank, at the same rate.

    Attributes:
        known: The map.
        habits: Those of each of ``NAMES`` in turn. With one habit, that reviewer is alone.
        assign: ``turn``, ``sheet`` or ``block``. With ``sheet``, each person has the sheet of their own number.
    """

    known: KnownMap
    habits: Sequence[Habit]
    assign: str = "turn"

    def concerns_after(self, rng: np.random.Generator, counts: Sequence[int], audited: bool) -> list[set[str]]:
        """Review once, and return who is under a concern after each of these numbers of units a person."""
        known = self.known
        info = replace(known.info, settings={**known.info.settings, "assign": self.assign})
        steps = self._decisions(rng, max(counts))
        answers = [
            Decision(f"p{key}", "auditor", "0", "answer", "correct", point_id=key, sheet=0, new_class=code)
            for key, code in known.true_classes.items()
            if audited
        ]
        teams = (measure_team(known.queue, info, answers + [x for step, x in steps if step < n]) for n in counts)
        return [{person.name for person in team.reviewers if person.concerns} for team in teams]

    def _decisions(self, rng: np.random.Generator, count: int) -> list[tuple[int, Decision]]:
        """Return each decision with its place in its reviewer's work. A tenth of the units are skipped, for variety."""
        units = [unit for unit in self.known.units if rng.random() > 0.1]
        # The team agrees roughly on the wrong share of a unit that is worth a fix.
        worth = rng.uniform(0.2, 0.5) if units[0].object_id else rng.uniform(0.02, 0.1)
        steps = []
        for number, (name, habit) in enumerate(zip(NAMES, self.habits)):
            share = {
                "turn": units[number :: len(self.habits)],
                "sheet": [unit for unit in units if unit.sheet == number],
                "block": [unit for unit in units if unit.reviewer == name],
            }[self.assign]
            least = worth * rng.uniform(0.75, 1.25)
            for step, unit in enumerate(share[:count]):
                found = step < habit.careful_for and self.known.wrong[unit.unit_id] > least and rng.random() > MISSED
                seconds = habit.seconds and habit.seconds * rng.lognormal(0, 0.3)
                row = Decision(f"u{unit.unit_id}", name, f"1{step:05}", "verdict", "wrong" if found else "correct")
                steps.append((step, replace(row, unit_id=unit.unit_id, sheet=unit.sheet, seconds=seconds)))
        return sorted(steps, key=lambda item: item[0])
