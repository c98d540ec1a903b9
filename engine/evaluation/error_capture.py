"""The review analyses of section 3.4.4 of the paper, and all policies on equal terms."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..metrics.classification import ratio
from ..options import STATISTICS, QueueOptions
from ..queues.policies import rank
from ..vectors.writing import Columns
from .review_tiles import ReviewTiles

BUDGET = 0.2
BUDGETS = np.arange(101) / 100
"""Where capture curves are taken."""
AT_BUDGET = round(100 * BUDGET)
RANDOM_ORDERS = 100
POLICIES = ("expected-error", "paper", "boundary")


def queue_order(units: Columns, policy: str, seed: int = 0) -> np.ndarray:
    """The order that ``queue`` gives these units."""
    return rank(units, QueueOptions(policy=policy, seed=seed))[1]


def _random_orders(units: Columns, seed: int) -> Iterator[np.ndarray]:
    for own in np.random.default_rng(seed).integers(2**31, size=RANDOM_ORDERS):
        yield queue_order(units, "random", own)


def _reference_order(tiles: ReviewTiles, column: str) -> np.ndarray:
    """The paper's policy, with the reference's foreground in place of the map's. Tiles that have none come last."""
    return queue_order({**tiles.units, "foreground_statistic": tiles.truth[column]}, "paper")


def best_order(errors: np.ndarray, costs: np.ndarray) -> np.ndarray:
    return np.argsort(-ratio(errors, costs), kind="stable")


def _running(values: np.ndarray, order: np.ndarray) -> np.ndarray:
    return np.asarray(ratio(np.append(0, np.cumsum(values[order])), values.sum()))


def capture(errors: np.ndarray, costs: np.ndarray, order: np.ndarray, budgets: Any = BUDGETS) -> Any:
    """The share of the errors met within each share of the cost. The tile that crosses it counts in proportion."""
    if not (errors.any() and costs.any()):
        return budgets * np.nan
    return np.interp(budgets, _running(costs, order), _running(errors, order))


def cost_of(share: float, errors: np.ndarray, costs: np.ndarray, order: np.ndarray) -> float:
    """The least share of the cost that meets ``share`` of the errors."""
    if not (errors.any() and costs.any()):
        return np.nan
    met, spent = _running(errors, order), _running(costs, order)
    last = np.searchsorted(met, share - 1e-12)
    return float(np.interp(share, met[last - 1 : last + 1], spent[last - 1 : last + 1]))


def _baselines(tiles: ReviewTiles, costs: np.ndarray, seed: int) -> dict[str, np.ndarray]:
    errors = tiles.truth["errors"]
    chance = np.mean([capture(errors, costs, order) for order in _random_orders(tiles.units, seed)], axis=0)
    return {"random": chance, "oracle": capture(errors, costs, best_order(errors, costs))}


def reference_capture(tiles: ReviewTiles, measure: str, statistic: str = "mean", budgets: Any = BUDGET) -> Any:
    order = _reference_order(tiles, f"{statistic} {measure}")
    return capture(tiles.truth["errors"], tiles.truth["foreground"], order, budgets)


def reference_conditioned(
    large: ReviewTiles, small: ReviewTiles, measure: str, measures: Sequence[str], seed: int
) -> dict[str, Any]:
    """Tables 12–13 and Figure 9. Both the order and the cost need the reference, so nobody can deploy this."""
    rows = []
    for tiles, name in ((small, "mean"), *((large, name) for name in STATISTICS)):
        walk = tiles.truth["errors"], tiles.truth["foreground"], _reference_order(tiles, f"{name} {measure}")
        figures = {
            "capture": capture(*walk, BUDGET),
            "area_for_50": cost_of(0.5, *walk),
            "area_for_80": cost_of(0.8, *walk),
        }
        rows.append({"tile_size": tiles.size, "statistic": name, **figures})
    curves = {name: reference_capture(large, name, budgets=BUDGETS) for name in measures}
    curves.update(_baselines(large, large.truth["foreground"], seed))
    return {"deployable": False, "measure": measure, "capture": rows[1]["capture"], "variants": rows, "curves": curves}


def prediction_based(tiles: ReviewTiles, names: Sequence[str], background: int | None, seed: int) -> dict[str, Any]:
    """Table 17. The budget is a fifth of the tiles, to the nearest whole tile and at least one."""
    by_class = tiles.truth["class_errors"]
    foreground = by_class[:, np.arange(len(names)) != background].sum(axis=1)
    errors = np.column_stack([by_class, foreground, tiles.truth["errors"]])
    count, totals = max(1, round(BUDGET * len(errors))), errors.sum(axis=0)

    def met(order: np.ndarray) -> np.ndarray:
        return np.asarray(errors[order[:count]].sum(axis=0))

    chance = ratio([met(order) for order in _random_orders(tiles.units, seed)], totals)
    paper, ours = (met(queue_order(tiles.units, policy)) for policy in ("paper", "expected-error"))
    columns = {
        "errors": totals,
        "captured": paper,
        "capture": ratio(paper, totals),
        "random_mean": chance.mean(axis=0),
        "random_sd": chance.std(axis=0, ddof=1),
        "expected_error_capture": ratio(ours, totals),
    }
    rows = [dict(zip(columns, values)) for values in zip(*columns.values())]
    sums = {"classes": dict(zip(names, rows)), "foreground": rows[-2], "all": rows[-1]}
    return {"tile_size": tiles.size, "tiles": len(errors), "reviewed": count, **sums}


def matched(tiles: ReviewTiles, measure: str, seed: int) -> dict[str, Any]:
    """Every order on the same tiles, with all errors counted and the scored area as the cost."""
    errors, costs, rim = tiles.truth["errors"], tiles.truth["scored"], tiles.truth["boundary_errors"]
    orders = {policy: queue_order(tiles.units, policy) for policy in POLICIES}
    orders["reference-conditioned"] = _reference_order(tiles, f"mean {measure}")
    curves = {
        **{name: capture(errors, costs, order) for name, order in orders.items()},
        **_baselines(tiles, costs, seed),
    }
    zones = {"boundary": rim, "interior": errors - rim}
    return {
        "tile_size": tiles.size,
        "tiles": len(errors),
        "capture_at_20": {name: curve[AT_BUDGET] for name, curve in curves.items()},
        "zone_capture_at_20": {
            zone: {policy: capture(own, costs, orders[policy], BUDGET) for policy in POLICIES}
            for zone, own in zones.items()
        },
        "curves": curves,
    }
