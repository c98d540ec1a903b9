"""Reads what release 0.3.0 added to a review as plain data, through the public API alone."""

from dataclasses import asdict

from maptriage.engine import Review, Team, apply, report
from tests.compatibility import results

QUEUES = ("team", "checked", "banded")
AUDITOR = "cy"
SPECIFICATIONS = {"checked": {"dissolve": True, "id_field": "id", "area_field": "area"}}


def team_state(queue):
    """Give the events in effect, and what a team lead and the auditor see of them."""
    team = Team(queue)
    return {
        "events": [[x.decision_id, x.kind, x.reviewer, x.note, x.data] for x in Review(queue, "lead").events()],
        "changes": [[x.change_id, x.kind, x.reviewer, x.units, x.points, x.taken_back] for x in team.changes()],
        "open_items": [[x.reason, x.unit_id, x.point_id, x.decision_ids] for x in team.open_items()],
        "auditor": [point.point_id for point in Review(queue, AUDITOR).points()],
    }


def delivery(queue, out):
    """Run ``apply``, and give the pixels of its rasters, its features, and what happened to those."""
    result = apply(queue, out, **SPECIFICATIONS.get(queue.parent.name, {}))
    return {
        "rasters": {path.name: results.class_raster(path) for path in result.rasters},
        "features": results.layer(result.polygons),
        "feature_changes": result.feature_changes,
    }


def accuracy(queue, out):
    """Run ``report``, and give the estimates of the whole map and of each sheet, with their verdicts."""
    result = report(queue, out, target=0.5)
    return {
        "before": _estimate(result.before),
        "after": _estimate(result.after),
        "verdict": result.audit.verdict,
        "sheets": [[x.name, x.verdict, x.planned, x.answered, _estimate(x)] for x in result.sheets],
    }


def everything(queue, out):
    """Give all that is compared of a review."""
    return {
        "review": results.review_state(queue),
        "team": team_state(queue),
        "delivery": delivery(queue, out),
        "accuracy": accuracy(queue, out),
    }


def _estimate(figures):
    return figures.overall_accuracy and asdict(figures.overall_accuracy)
