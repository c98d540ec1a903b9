"""``make benchmark-team``: how often simulated reviewers come under a concern, on real and on invented maps."""

from __future__ import annotations

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from .audit_scenes import default_queue, labels_of, parse_scenes
from .markdown import table
from .team_maps import NAMES, Habit, KnownMap, SimulatedTeam, invented_map, sheet_of

WITHIN = 30
LOOKS = (10, 30, 60, 100)
"""The numbers of units a person after which the figures are worked out. Each test covers every shorter review too."""
CAREFUL, QUICK, STAMPING, SLOW_STAMPING = Habit(), Habit(0.6), Habit(0.6, 0), Habit(12, 0)
WAYS = ((3, "turn"), (3, "block"), (1, "turn"))
"""The size of each simulated team, and how its units are shared."""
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
    cells = []
    for first in (STAMPING, SLOW_STAMPING, CAREFUL):
        teams = [SimulatedTeam(known, [first, CAREFUL, CAREFUL][:size], way) for size, way in WAYS]
        rates = (f"{careful_rate(x, runs):.1%}" if first is CAREFUL else f"{passing_rate(x, runs):.0%}" for x in teams)
        cells.append(", ".join(rates))
    return cells


def real_maps(folder: Path, scenes: Sequence[str]) -> dict[str, KnownMap]:
    """Return queues of the scenes together, as mapped by the starter. Maps that are in ``folder`` are used."""
    classes = [default_queue(folder, name).with_name(f"{name}_classes.tif") for name in scenes]
    labels = list(map(labels_of, scenes))
    units: dict[str, dict[str, object]] = {"tiles": {}, "polygons": {"unit": "polygon"}}
    return {
        f"Dubai, {name}": KnownMap.build(folder / f"{' '.join(scenes)} {name}.gpkg", classes, labels, **options)
        for name, options in units.items()
    }


def report(folder: Path, scenes: Sequence[str], runs: int, invented: bool) -> Iterator[str]:
    """Yield the tables as lines of Markdown."""
    maps = real_maps(folder, scenes)
    if invented:
        maps.update({name: invented_map(folder / name, sheets) for name, sheets in INVENTED.items()})
        maps["No risk raster"] = invented_map(folder / "no risk", [USUAL] * 3, with_risk=False)
    heading = ["In turn, in blocks, alone", "Passes all at 0.6 s", "Passes all at 12 s", "Careful"]
    yield from table(heading, *([name, *map_row(known, runs)] for name, known in maps.items()))
    quick = SimulatedTeam(maps["Dubai, tiles"], [QUICK] * min(len(scenes), len(NAMES)), "sheet")
    yield f"Careful at 0.6 s, each on a Dubai scene of their own: {careful_rate(quick, runs):.1%}.\n"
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
    parser.add_argument("--runs", type=int, default=60, help="simulated reviews for each figure")
    parser.add_argument("--real-only", action="store_true", help="leave out the invented maps")
    arguments = parse_scenes(parser)
    with tempfile.TemporaryDirectory() as temporary:
        kept = arguments.folder or Path(temporary)
        print("\n".join(report(kept, arguments.scenes, arguments.runs, not arguments.real_only)))
