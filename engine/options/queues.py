"""The options of the jobs that write a queue."""

from __future__ import annotations

from dataclasses import dataclass

from ..errors import MapTriageError
from ..option_specs import option
from .common import JobOptions, TextOptions
from .inference import MEASURES
from .team import ASSIGNMENTS, check_team

POLICIES = ("expected-error", "paper", "boundary", "random")
STATISTICS = ("mean", "median", "p90", "p95", "top10")
AUDIT_DESIGNS = ("risk", "class")
MAX_AUDIT_POINTS = 100_000


@dataclass(frozen=True)
class QueueOptions(JobOptions):
    """The options of the units, the ranking and the audit, which ``queue`` and ``run`` share."""

    unit: str = option("tile", "What one item of the queue is.", choices=("tile", "polygon"))
    tile_size: int = option(256, "Side of a tile, in pixels.", limits=(16, 4096))
    min_size: int = option(64, "Polygons with fewer pixels join a neighbour.", limits=(1, 1_000_000))
    max_size: int = option(256, "Polygons longer than this many pixels are cut on a grid.", limits=(16, 2048))
    units: str | None = option(None, "Your own polygons as the units: a file, or 'file|layername=name'.", str)
    class_field: str = option(
        "", "A polygon map's field with the class's code or name. Default: class, code or label.", added=True
    )
    policy: str = option("expected-error", "How units are ranked.", choices=POLICIES)
    measure: str = option("bald", "The measure that the paper policy ranks by.", choices=MEASURES)
    statistic: str = option("mean", "How the paper policy sums up a unit's foreground.", choices=STATISTICS)
    unit_cost: int = option(4096, "Fixed effort of looking at a unit, counted in pixels.", limits=(0, 100_000_000))
    class_weights: tuple[str, ...] = option((), "How much errors of a class matter, as in Building=5,Road=2.", str)
    audit: int = option(200, "Points in the audit sample. 0 draws none.", limits=(0, MAX_AUDIT_POINTS))
    audit_scope: str = option("map", "What the audit samples.", choices=("map", "background"))
    reviewers: tuple[str, ...] = option((), "Names of the reviewers to share the queue among.", str)
    seed: int = option(0, "Seed of the audit and the random policy.", limits=(0, 2**31 - 1))
    carry: str | None = option(
        None, "An earlier queue of the same ground, whose decisions are carried over.", str, added=True
    )
    audit_per_sheet: int | None = option(
        None,
        "Audit points in each sheet, for a verdict on each. It takes the place of the number for the whole map.",
        int,
        (1, MAX_AUDIT_POINTS),
        added=True,
    )
    audit_design: str = option(
        "risk",
        "The audit's strata: class and risk, which needs fewer points, or class alone.",
        choices=AUDIT_DESIGNS,
        added=True,
    )
    assign: str = option(
        "turn",
        "How units are shared: in turn by rank, by whole sheets, or as one block of neighbours each.",
        choices=ASSIGNMENTS,
        added=True,
    )
    auditors: tuple[str, ...] = option(
        (), "Names of people who answer the audit points, and edit nothing.", str, added=True
    )

    def check(self) -> None:
        super().check()
        check_team(self.reviewers, self.auditors, self.assign)
        if self.audit_per_sheet and self.audit not in (0, QueueOptions.audit):
            raise MapTriageError("audit_size_twice")

    @property
    def needed_measure(self) -> str | None:
        """The uncertainty band that the policy ranks by, or None if it needs none."""
        return {"expected-error": "risk", "paper": self.measure}.get(self.policy)


@dataclass(frozen=True)
class MapQueueOptions(QueueOptions, TextOptions):
    """The options of ``queue``: those of the ranking, and those that say how to read a third-party map."""

    nodata: tuple[str, ...] = option(
        (), "Values of the map that mean no data, such as 0, -9999 or black.", str, added=True
    )
    class_band: int | None = option(
        None, "The band that holds the classes, in a map with several.", int, (1, 65535), added=True
    )
