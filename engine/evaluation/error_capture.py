"""Error capture: the share of a map's errors that a reviewer finds by checking tiles in a given order.

This module has the review analyses of section 3.4.4 of the paper, and a comparison of all policies at equal cost.
"""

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
"""The share of the total review cost at which error capture is reported."""
BUDGETS = np.arange(101) / 100
"""The shares of the total review cost at which a capture curve is sampled."""
AT_BUDGET = round(100 * BUDGET)
RANDOM_ORDERS = 100
POLICIES = ("expected-error", "paper", "boundary")


def queue_order(units: Columns, policy: str, seed: int = 0) -> np.ndarray:
    """Return the indices of the units in the order that the ``queue`` job gives them under ``policy``."""
    return rank(units, QueueOptions(policy=policy, seed=seed))[1]


def _random_orders(units: Columns, seed: int) -> Iterator[np.ndarray]:
    for own in np.random.default_rng(seed).integers(2**31, size=RANDOM_ORDERS):
        yield queue_order(units, "random", own)


def _reference_order(tiles: ReviewTiles, column: str) -> np.ndarray:
    """Return the order of the paper's policy, with the reference's foreground in place of the map's.

    Tiles without reference foreground come last.
    """
    return queue_order({**tiles.units, "foreground_statistic": tiles.truth[column]}, "paper")


def best_order(errors: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Return the oracle's order, which puts the tiles with the most errors per unit of cost first."""
    return np.argsort(-ratio(errors, costs), kind="stable")


def _cumulative_share(values: np.ndarray, order: np.ndarray) -> np.ndarray:
    return np.asarray(ratio(np.append(0, np.cumsum(values[order])), values.sum()))


def capture(errors: np.ndarray, costs: np.ndarray, order: np.ndarray, budgets: Any = BUDGETS) -> Any:
    """Return the share of all errors that is found within each budget, or NaN if there are no errors or no costs.

    Args:
        errors: The wrong pixels in each tile.
        costs: The cost of reviewing each tile.
        order: The indices of the tiles in review order.
        budgets: A share of the total cost, or an array of them. The tile that crosses a budget counts in proportion.
    """
    if not (errors.any() and costs.any()):
        return budgets * np.nan
    return np.interp(budgets, _cumulative_share(costs, order), _cumulative_share(errors, order))


def cost_of(share: float, errors: np.ndarray, costs: np.ndarray, order: np.ndarray) -> float:
    """Return the smallest share of the total cost within which ``share`` of the errors is found."""
    if not (errors.any() and costs.any()):
        return np.nan
    captured, spent = _cumulative_share(errors, order), _cumulative_share(costs, order)
    last = np.searchsorted(captured, share - 1e-12)
    return float(np.interp(share, captured[last - 1 : last + 1], spent[last - 1 : last + 1]))


def _baselines(tiles: ReviewTiles, costs: np.ndarray, seed: int) -> dict[str, np.ndarray]:
    """Return the capture curves of the oracle and of the mean random order."""
    errors = tiles.truth["errors"]
    chance = np.mean([capture(errors, costs, order) for order in _random_orders(tiles.units, seed)], axis=0)
    return {"random": chance, "oracle": capture(errors, costs, best_order(errors, costs))}


def reference_capture(tiles: ReviewTiles, measure: str, statistic: str = "mean", budgets: Any = BUDGET) -> Any:
    """Return the error capture of the reference-conditioned order, with the reference foreground as the cost."""
    order = _reference_order(tiles, f"{statistic} {measure}")
    return capture(tiles.truth["errors"], tiles.truth["foreground"], order, budgets)


def reference_conditioned(
    large: ReviewTiles, small: ReviewTiles, measure: str, measures: Sequence[str], seed: int
) -> dict[str, Any]:
    """Return the reference-conditioned review analysis of Tables 12–13 and Figure 9 of the paper.

    Both the order and the cost need the reference labels, so this policy cannot be used in production. ``large`` and
    ``small`` are the review tiles at the full tile size and at half of it.
    """
    rows = []
    for tiles, name in ((small, "mean"), *((large, name) for name in STATISTICS)):
        ranking = tiles.truth["errors"], tiles.truth["foreground"], _reference_order(tiles, f"{name} {measure}")
        figures = {
            "capture": capture(*ranking, BUDGET),
            "area_for_50": cost_of(0.5, *ranking),
            "area_for_80": cost_of(0.8, *ranking),
        }
        rows.append({"tile_size": tiles.size, "statistic": name, **figures})
    curves = {name: reference_capture(large, name, budgets=BUDGETS) for name in measures}
    curves.update(_baselines(large, large.truth["foreground"], seed))
    return {"deployable": False, "measure": measure, "capture": rows[1]["capture"], "variants": rows, "curves": curves}


def prediction_based(tiles: ReviewTiles, names: Sequence[str], background: int | None, seed: int) -> dict[str, Any]:
    """Return the prediction-based review analysis of Table 17 of the paper: the errors found in each class.

    The budget is a fifth of the tiles, rounded to the nearest whole tile and at least one. ``names`` are the
    classes.
    """
    by_class = tiles.truth["class_errors"]
    foreground = by_class[:, np.arange(len(names)) != background].sum(axis=1)
    errors = np.column_stack([by_class, foreground, tiles.truth["errors"]])
    count, totals = max(1, round(BUDGET * len(errors))), errors.sum(axis=0)

    def captured(order: np.ndarray) -> np.ndarray:
        return np.asarray(errors[order[:count]].sum(axis=0))

    chance = ratio([captured(order) for order in _random_orders(tiles.units, seed)], totals)
    paper, ours = (captured(queue_order(tiles.units, policy)) for policy in ("paper", "expected-error"))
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


def compare_policies(tiles: ReviewTiles, measure: str, seed: int) -> dict[str, Any]:
    """Return the error capture of every order on the same tiles, counting all errors, with scored area as the cost."""
    errors, costs, boundary_errors = tiles.truth["errors"], tiles.truth["scored"], tiles.truth["boundary_errors"]
    orders = {policy: queue_order(tiles.units, policy) for policy in POLICIES}
    orders["reference-conditioned"] = _reference_order(tiles, f"mean {measure}")
    curves = {
        **{name: capture(errors, costs, order) for name, order in orders.items()},
        **_baselines(tiles, costs, seed),
    }
    zones = {"boundary": boundary_errors, "interior": errors - boundary_errors}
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
