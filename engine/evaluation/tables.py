"""Builds the tables of an evaluation from the content of ``metrics.json``.

A table with a number in its name corresponds to that table of the paper.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ..datasets.summary import HEADER
from ..options import MEASURES
from .error_capture import AT_BUDGET
from .variants import GAINS

Entry = dict[str, Any]
"""An object in ``metrics.json``, at any depth."""
_BOUNDS = ("estimate", "low", "high")
_BOUND_TITLES = ("Estimate", "2.5%", "97.5%")
_COMPARED = ("miou_all", "overall_accuracy", "ece", "auroc.risk", "capture.expected-error")


@dataclass(frozen=True)
class Table:
    """A table of the report.

    ``name`` is the stem of its CSV file. The first ``labels`` columns identify a row, and the others hold its
    values.
    """

    name: str
    header: Sequence[str]
    rows: list[list[Any]]
    labels: int = 1


def _minus(first: float | None, second: float | None) -> float | None:
    return None if first is None or second is None else first - second


def _pick(values: Entry | None, *keys: str) -> list[Any]:
    return [(values or {}).get(key) for key in keys]


class _Tables:
    """Builds the tables, with a generator method for each group of them."""

    def __init__(self, metrics: Entry) -> None:
        self.metrics, self.models = metrics, metrics["models"]
        self.measures = [name for name in MEASURES if any(name in model["auroc"] for model in self.models)]

    def row_per_model(self, name: str, header: Sequence[str], row: Callable[[Entry], list[Any]]) -> Table:
        """Return a table with one row for each model, which starts with the model's name."""
        return Table(name, ("Model", *header), [[model["name"], *row(model)] for model in self.models])

    def rows_per_model(
        self, name: str, header: Sequence[str], rows: Callable[[Entry], Iterable[Any]], labels: int = 2
    ) -> Table:
        """Return a table with several rows for each model, which all start with the model's name."""
        found = [[model["name"], *row] for model in self.models for row in rows(model)]
        return Table(name, ("Model", *header), found, labels)

    def chosen_threshold(self, model: Entry) -> Entry:
        """Return the row of a model's threshold sweep for the option ``background_threshold``."""
        threshold = self.metrics["settings"]["background_threshold"]
        return dict(next(row for row in model["thresholds"] if row["threshold"] == threshold))

    def classification(self) -> Iterator[Table]:
        yield Table("table03_partitions", HEADER, self.metrics["dataset"]["partitions"])
        keys = ("miou_all", "miou_gt_fg", "overall_accuracy", "kappa", "macro_f1", "error_rate", "ece")
        header = (
            "mIoU, all",
            "mIoU, reference foreground",
            "Overall accuracy",
            "Kappa",
            "Macro-F1",
            "Error rate",
            "ECE",
        )
        yield self.row_per_model("table05_classification", header, lambda model: _pick(model, *keys))
        yield self.rows_per_model(
            "per_class",
            ("Class", "Reference pixels", "Precision", "Recall", "F1", "IoU"),
            lambda model: ([name, *row.values()] for name, row in model["classes"].items()),
        )
        names = [item["name"] for item in self.metrics["legend"]]
        yield self.rows_per_model(
            "confusion", ("Reference", *names), lambda model: ([x, *row] for x, row in zip(names, model["confusion"]))
        )
        yield self.row_per_model(
            "table06_errors",
            ("Omission", "Commission", "Error base rate", "Entropy AUROC", "Entropy AUPRC"),
            lambda model: [
                *_pick(self.chosen_threshold(model), "omission", "commission"),
                model["error_rate"],
                *(model[score][model["main_entropy"]] for score in ("auroc", "auprc")),
            ],
        )

    def thresholds(self) -> Iterator[Table]:
        keys = ("coverage", "selective_accuracy", "miou", "ece")
        header = ("2: coverage", "2: selective accuracy", "3: mIoU", "3: ECE")
        yield self.row_per_model(
            "table07_conditions",
            ("1: mIoU", "1: ECE", *header),
            lambda model: [model["miou_all"], model["ece"], *_pick(self.chosen_threshold(model), *keys)],
        )
        yield self.rows_per_model(
            "table08_threshold_sweep",
            ("Threshold", *header),
            lambda model: (_pick(row, "threshold", *keys) for row in model["thresholds"]),
        )

    def uncertainty(self) -> Iterator[Table]:
        yield self.rows_per_model(
            "table09_error_detection",
            ("Score", *self.measures),
            lambda model: (
                [score.upper(), *_pick(model[score], *self.measures)] for score in ("auroc", "auprc", "ause")
            ),
        )
        yield self.row_per_model(
            "table10_deterministic_and_mc",
            ("Deterministic", "MC", "MC minus deterministic", *_BOUND_TITLES[1:]),
            lambda model: [*_pick(model["auroc"], "msp", "mc_msp"), *_pick(model["mc_minus_deterministic"], *_BOUNDS)],
        )
        scores = {"ece": "ECE", "nll": "NLL", "brier": "Brier", "ece_foreground": "Foreground ECE"}
        yield self.row_per_model(
            "table11_calibration",
            ("Temperature", *(f"{title} {when}" for title in scores.values() for when in ("before", "after"))),
            lambda model: _pick(model, "temperature", *(key + end for key in scores for end in ("", "_calibrated"))),
        )
        yield self.rows_per_model(
            "boundary_and_interior",
            ("Zone", "Share of pixels", "Share of errors", "Error rate", "risk AUROC", "Entropy AUROC", "Capture"),
            lambda model: (
                [
                    name,
                    *_pick(zone, "pixel_share", "error_share", "error_rate"),
                    *_pick(zone["auroc"], "risk", model["main_entropy"]),
                    model["policies"][0]["zone_capture_at_20"][name]["expected-error"],
                ]
                for name, zone in model["zones"].items()
            ),
        )
        yield self.row_per_model(
            "timing",
            ("Device", "Precision", "Passes", "Seconds, one pass", "Seconds, all passes"),
            lambda model: [
                *_pick(model, "device", "precision", "passes"),
                *_pick(model["timing"], "one_pass_seconds", "all_passes_seconds"),
            ],
        )

    def reviews(self) -> Iterator[Table]:
        def diagnostic(review: Entry) -> list[Any]:
            return [
                review["measure"],
                review["capture"],
                *(review["curves"][x][AT_BUDGET] for x in ("random", "oracle")),
            ]

        header = ("Measure", "Capture at 20%", "Random", "Oracle")
        yield self.row_per_model(
            "table12_reference_review", header, lambda model: diagnostic(model["reference_review"])
        )
        keys = ("tile_size", "statistic", "capture", "area_for_50", "area_for_80")
        yield self.rows_per_model(
            "table13_reference_review_variants",
            ("Tile size", "Statistic", "Capture at 20%", "Area for 50%", "Area for 80%"),
            lambda model: (_pick(row, *keys) for row in model["reference_review"]["variants"]),
            labels=3,
        )

        def by_class(model: Entry) -> Iterator[list[Any]]:
            review = model["prediction_review"]
            sums = ("Foreground classes", review["foreground"]), ("All classes", review["all"])
            return ([name, *row.values()] for name, row in (*review["classes"].items(), *sums))

        titles = ("Class", "Error pixels", "Captured", "Capture rate", "Random mean", "Random SD", "expected-error")
        yield self.rows_per_model("table17_prediction_review", titles, by_class)
        yield self.rows_per_model(
            "policies",
            ("Tile size", *self.models[0]["policies"][0]["capture_at_20"]),
            lambda model: ([row["tile_size"], *row["capture_at_20"].values()] for row in model["policies"]),
        )
        yield self.rows_per_model(
            "policy_differences",
            ("Policies", *_BOUND_TITLES),
            lambda model: ([f"{x['first']} − {x['second']}", *_pick(x, *_BOUNDS)] for x in model["policy_differences"]),
        )

    def robustness(self) -> Iterator[Table]:
        def changes(model: Entry) -> list[Any]:
            far, entropy = model["far_from_training"] or {"auroc": {}}, model["main_entropy"]
            return [
                _minus(far.get("miou_all"), model["miou_all"]),
                _minus(far["auroc"].get(entropy), model["auroc"][entropy]),
                _minus(far.get("reference_capture"), model["reference_review"]["capture"]),
                _minus(far.get("expected_error_capture"), model["policies"][0]["capture_at_20"]["expected-error"]),
            ]

        header = ("mIoU", "Entropy AUROC", "Reference-conditioned capture", "expected-error capture")
        yield self.row_per_model("table14_far_from_training", [f"Change in {title}" for title in header], changes)
        keys = ("pixels", "miou_present", "overall_accuracy", "kappa", "ece")
        yield self.rows_per_model(
            "table15_regions",
            ("Region", "Pixels", "mIoU", "Overall accuracy", "Kappa", "ECE", "Entropy AUROC"),
            lambda model: (
                [name, *_pick(row, *keys), row["auroc"][model["main_entropy"]]]
                for name, row in model["regions"].items()
            ),
        )

        def intervals(model: Entry) -> Iterator[list[Any]]:
            entropy = model["main_entropy"]
            for key in ("miou_all", f"auroc.{entropy}", f"ause.{entropy}", *_COMPARED[2:]):
                yield [key, *_pick(model["intervals"][key], *_BOUNDS)]

        yield self.rows_per_model("table16_bootstrap", ("Metric", *_BOUND_TITLES), intervals)
        rows = [
            [f"{pair['first']} − {pair['second']}", key, *_pick(pair["metrics"][key], *_BOUNDS)]
            for pair in self.metrics["model_differences"]
            for key in _COMPARED
        ]
        yield Table("model_differences", ("Models", "Metric", *_BOUND_TITLES), rows, labels=2)

    def variants(self) -> Iterator[Table]:
        titles = ("mIoU", "AUROC of risk", "Errors found at 20%")
        header = [f"{title}, {bound}" for title in titles for bound in ("gain", *_BOUND_TITLES[1:])]
        rows = [
            [x["name"], x["baseline"], *(x["gains"][key][bound] for key in GAINS for bound in _BOUNDS), x["time_ratio"]]
            for x in self.metrics["variants"]
        ]
        if rows:
            yield Table("variants", ("Variant", "Against", *header, "Time ratio"), rows, labels=2)


def tables(metrics: Entry) -> dict[str, Table]:
    """Return all the tables, keyed by name."""
    builder = _Tables(metrics)
    parts = (
        builder.classification,
        builder.thresholds,
        builder.uncertainty,
        builder.reviews,
        builder.robustness,
        builder.variants,
    )
    return {table.name: table for part in parts for table in part()}
