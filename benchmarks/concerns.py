"""``make benchmark-team``: how often simulated reviewers come under a concern, on real and on invented maps."""

from __future__ import annotations

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from maptriage.engine import segment

from .markdown import table
from .scenes import DATA, require_data
from .team_maps import NAMES, Habit, KnownMap, SimulatedTeam, invented_map, sheet_of

WITHIN = 30
LOOKS = (10, 30, 60, 100)
"""The numbers of units a person after which the figures are worked out. Each test covers every shorter review too."""
CAREFUL, QUICK, STAMPING, SLOW_STAMPING = Habit(), Habit(0.6), Habit(0.6, 0), Habit(12, 0)
USUAL = sheet_of(0.15)
INVENTED = {
    "Calibrated": [USUAL] * 3,
    "Three times too worried": [sheet_of(0.15, 1 / 3)] * 3,
    "Three times too sure": [sheet_of(0.05, 3)] * 3,
    "Errors elsewhere than expected": [sheet_of(0.15, informative=False)] * 3,
}
EASY_SHEETS = {
    "Risk 2%, as wrong as expected": sheet_of(0.02),
    "Risk 2%, no errors": sheet_of(0.02, 0),
    "Risk 4%, as wrong as expected": sheet_of(0.04),
    "Risk 4%, no errors": sheet_of(0.04, 0),
    "Risk 15%, no errors": sheet_of(0.15, 0),
}


def passing_rate(team: SimulatedTeam, runs: int, within: int = WITHIN) -> float:
    """Return the share of runs in which the first reviewer is under a concern after ``within`` units."""
    rng = np.random.default_rng(1)
    return float(np.mean([NAMES[0] in team.concerns_after(rng, [within], run % 2 == 1)[0] for run in range(runs)]))


def careful_rate(team: SimulatedTeam, runs: int, people: int | None = None) -> float:
    """Return how often one of the first ``people``, or of all, comes under a concern at any look, for each person."""
    rng, names = np.random.default_rng(2), set(NAMES[: people or len(team.habits)])
    flagged = (names & set().union(*team.concerns_after(rng, LOOKS, run % 2 == 1)) for run in range(runs))
    return sum(map(len, flagged)) / (runs * len(names))


def map_row(known: KnownMap, runs: int) -> list[str]:
    """Return the rates of a map: of reviewers who pass everything, and then of careful ones."""
    passing = [
        SimulatedTeam(known, habits, assign)
        for first in (STAMPING, SLOW_STAMPING)
        for habits, assign in (
            ([first, CAREFUL, CAREFUL], "turn"),
            ([first, CAREFUL, CAREFUL], "block"),
            ([first], "turn"),
        )
    ]
    careful = [SimulatedTeam(known, [CAREFUL] * size, way) for size, way in ((3, "turn"), (3, "block"), (1, "turn"))]
    return [f"{passing_rate(team, runs):.0%}" for team in passing] + [f"{careful_rate(x, runs):.1%}" for x in careful]


def real_maps(folder: Path, partition: str) -> dict[str, KnownMap]:
    """Return the queues of a partition's scenes, as mapped by the starter. Maps that are in ``folder`` are used."""
    photos = sorted((DATA / "dubai" / partition / "image").glob("*.tif"))
    classes = [folder / f"{photo.stem}_classes.tif" for photo in photos]
    if not all(path.exists() for path in classes):
        segment(photos, folder)
    labels = [DATA / "dubai" / partition / "label" / photo.name for photo in photos]
    units: dict[str, dict[str, object]] = {
        "tiles of 256": {},
        "tiles of 128": {"tile_size": 128},
        "polygons": {"unit": "polygon"},
    }
    return {
        f"Dubai {partition}, {name}": KnownMap.build(folder / f"{partition} {name}.gpkg", classes, labels, **options)
        for name, options in units.items()
    }


def report(folder: Path, partition: str, runs: int, invented: bool) -> Iterator[str]:
    """Yield the tables as lines of Markdown."""
    maps = real_maps(folder, partition)
    if invented:
        maps.update({name: invented_map(folder / name, sheets) for name, sheets in INVENTED.items()})
        maps["No risk raster"] = invented_map(folder / "no risk", [USUAL] * 3, with_risk=False)
    ways = [f"{who}, {way}" for who in ("0.6 s", "12 s", "Careful") for way in ("turn", "block", "alone")]
    yield from table(["Map", *ways], *([name, *map_row(known, runs)] for name, known in maps.items()))
    if invented:
        rows = []
        for name, sheet in EASY_SHEETS.items():
            known = invented_map(folder / name.replace("%", ""), [sheet, USUAL, USUAL])
            teams = [SimulatedTeam(known, x, "sheet") for x in ([QUICK, CAREFUL, CAREFUL], [QUICK], [CAREFUL] * 3)]
            rows.append([name, *(f"{careful_rate(team, runs, people=1):.0%}" for team in teams)])
        yield from table(["Easy sheet", "Quick, in a team", "Quick, alone", "12 s, in a team"], *rows)
        tired = SimulatedTeam(maps["Calibrated"], [Habit(12, 40), CAREFUL, CAREFUL])
        rate = passing_rate(tired, runs, 40 + WITHIN)
        yield f"Careful for 40 units, and then passing everything: {rate:.0%} within {WITHIN} more."


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--partition", choices=("val", "test"), default="val", help="tune on val only")
    parser.add_argument("--runs", type=int, default=200, help="simulated reviews for each figure")
    parser.add_argument("--folder", type=Path, help="where maps and queues are kept between calls")
    parser.add_argument("--real-only", action="store_true", help="leave out the invented maps")
    arguments = parser.parse_args()
    require_data(parser)
    with tempfile.TemporaryDirectory() as temporary:
        kept = arguments.folder or Path(temporary)
        print("\n".join(report(kept, arguments.partition, arguments.runs, not arguments.real_only)))
