"""The simulated reviewer who pays: what each tool costs, and that its curve is what the journal really does."""

import csv
import json

import maps
import numpy as np
import pytest
import roofs
import samples
import third_party
from rasterio.transform import Affine

from maptriage.engine import apply, queue, simulate
from maptriage.engine.export.corrected_map import CorrectedMap
from maptriage.engine.outlining.prompts import Outline, Outlines
from maptriage.engine.progress import Progress
from maptriage.engine.review.decision_rules import PendingInput
from maptriage.engine.simulation import paying_reviewer
from maptriage.engine.simulation.action_curves import RELEASED_TOOLS, PaidTrial
from maptriage.engine.simulation.ground_truth import compare_with_reference
from maptriage.engine.simulation.outline_clicks import OutlineClicks
from maptriage.engine.store.queue_items import read_units

PROGRESS = Progress.of(None)


def trial_of(path, labels):
    corrected, units = CorrectedMap(path, [], PROGRESS), read_units(path)
    return PaidTrial(corrected, labels, (), units, compare_with_reference(corrected, labels, units, [], PROGRESS))


def test_the_costs_of_a_worked_example(tmp_path):
    """Two tiles are right. The next has two false objects, and the last a missed one with four corners."""
    mapped = np.full((256, 2048), 10, np.uint8)
    truth = mapped.copy()
    mapped[50:100, 1100:1160], mapped[150:190, 1100:1150], truth[100:120, 1900:1950] = 20, 20, 70
    risk = np.zeros(mapped.shape) + np.repeat([0.9, 0.8, 0.1, 0.1, 0.7, 0.1, 0.1, 0.6], 256)
    path = maps.build(tmp_path, mapped, risk=risk, tile_size=256, policy="paper", measure="risk", audit=0)
    trial = trial_of(path, [samples.write(tmp_path / "labels.tif", truth)])
    with trial.reviewer(RELEASED_TOOLS, 20, PROGRESS) as reviewer:
        reviewer.review.patience = 100
        reviewer.work([1, 2, 5, 8])
    # Two verdicts and one key for the whole tile, which moves on too. Then D, four corners and the class.
    assert reviewer.review.curve == [(0, 0), (3, 5000), (3 + 2 + 4, 6000)]
    assert trial.shares(reviewer.review, 10) == pytest.approx([0] * 3 + [5 / 6] * 6 + [1] * 2)


def test_a_lasso_costs_its_key_once_and_each_stroke_by_its_length(tmp_path):
    mapped, (rows, cols) = np.full((128, 256), 10, np.uint8), np.ogrid[:128, :256]
    truth = mapped.copy()
    truth[np.hypot(rows - 64, cols - 60) < 28], truth[np.hypot(rows - 64, cols - 190) < 18] = 20, 70
    path = maps.build(tmp_path, mapped, tile_size=256, audit=0)
    trial = trial_of(path, [samples.write(tmp_path / "labels.tif", truth)])
    with trial.reviewer([*RELEASED_TOOLS, "lasso"], 20, PROGRESS) as reviewer:
        reviewer.review.patience = 100
        reviewer.work()
    # The strokes are about 176 and 113 pixels long, and each is followed by its class.
    assert [actions for actions, _ in reviewer.review.curve[:3]] == [0, 1 + 3 + 1, 5 + 2 + 1]
    assert 0.85 < reviewer.review.curve[2][1] / trial.comparison.wrong < 1


def test_the_pace_follows_the_actions_and_the_units_that_are_left(tmp_path):
    mapped = np.full((64, 192), 10, np.uint8)
    truth = mapped.copy()
    truth[:60, :60], truth[:30, 70:110], truth[:20, 130:160] = 20, 20, 20
    path = maps.build(tmp_path, mapped, tile_size=64, audit=0)
    trial = trial_of(path, [samples.write(tmp_path / "labels.tif", truth)])
    with trial.reviewer(RELEASED_TOOLS, 12, PROGRESS) as reviewer:
        review = reviewer.review
        assert trial.pace(review) == 1200 / 6
        review.pay("drawing", 6)
        assert trial.pace(review) == 3600 / 6
        largest = next(key for key, each in trial.comparison.unit_truths.items() if each.wrong == 3600)
        review.session.go_to(largest)
        review.rules.press_verdict("wrong", PendingInput())
        assert trial.pace(review) == 1200 / 6


class ScriptedOutliner:
    def __init__(self, *boxes):
        self.found = [Outline(maps.box(*box).wkb, "sam", (box[2] - box[0]) * (box[3] - box[1])) for box in boxes]

    def outlines(self, prompt, progress):
        return Outlines(self.found, 10, True, False)


@pytest.mark.parametrize(
    ("boxes", "actions", "removed"),
    [
        ([(40, 40, 80, 80)], 2, 1600),  # A click and the class.
        ([(55, 55, 65, 65), (40, 40, 80, 80)], 3, 1600),  # One step more.
        ([(0, 0, 128, 128)], 2, 0),  # A click, and a step that finds nothing smaller.
    ],
)
def test_each_click_and_step_is_paid_also_for_a_useless_outline(tmp_path, monkeypatch, boxes, actions, removed):
    monkeypatch.setattr(paying_reviewer, "_UNSURE", 1)  # Or else the reviewer would draw the square at once.
    mapped = np.full((128, 128), 10, np.uint8)
    truth = mapped.copy()
    truth[40:80, 40:80] = 20
    path = maps.build(tmp_path, mapped, tile_size=128, audit=0)
    with trial_of(path, [samples.write(tmp_path / "labels.tif", truth)]).reviewer((), 9, PROGRESS) as reviewer:
        reviewer.review.patience = 100
        reviewer.outlines = OutlineClicks(reviewer.review, ScriptedOutliner(*boxes))
        reviewer.work()
    assert (reviewer.review.spent["outlines"], reviewer.review.removed["outlines"]) == (actions, removed)
    assert reviewer.review.spent["drawing"] == (0 if removed else 1 + 2 + 4)


@pytest.mark.parametrize("seed", range(2))
def test_the_curve_is_what_apply_delivers_on_overlapping_sheets(tmp_path, seed):
    mapped, truth = maps.noisy(70, 150, seed), samples.scene(70, 150, seed + 9)[1]
    (tmp_path / "legend.csv").write_text(samples.LEGEND_CSV, encoding="utf-8")
    rasters, labels = [], []
    for name, left in (("a", 0), ("b", 60)):
        place = {"transform": maps.TRANSFORM * Affine.translation(left, 0), "nodata": 255}
        rasters.append(samples.write(tmp_path / f"{name}.tif", mapped[:, left : left + 90], **place))
        labels.append(samples.write(tmp_path / f"{name}_labels.tif", truth[:, left : left + 90], **place))
    built = queue(
        rasters, tmp_path / "q.gpkg", legend=tmp_path / "legend.csv", policy="random", tile_size=48, seed=seed
    )
    trial = trial_of(built.queue, labels)
    with trial.reviewer(RELEASED_TOOLS, 30, PROGRESS) as reviewer:
        reviewer.work()
        first, second = (
            samples.read(x, 1) for x in apply(reviewer.review.session.review.queue, tmp_path / "x").rasters
        )
    left_over = ((np.hstack([first, second[:, 30:]]) != truth) & (mapped != 255)).sum()
    assert 0 < reviewer.review.removed.total() == trial.comparison.wrong - left_over
    assert reviewer.review.spent.total() <= 30


def test_simulate_plots_the_errors_removed_with_and_without_a_photo(tmp_path):
    photo, codes, is_roof = (values[..., :192, :192] for values in roofs.scene())
    mapped = np.where(is_roof, np.uint8(roofs.LAND), codes)
    labels = samples.write(tmp_path / "labels.tif", np.where(is_roof, np.uint8(roofs.BUILDING), codes))
    image = samples.write(tmp_path / "photo.tif", photo)
    path, out = maps.build(tmp_path / "job", mapped, roofs.LEGEND, tile_size=96, audit=0, image=image), tmp_path / "out"
    result = simulate(path, labels, out, actions=12, sam=False, proposals=True)
    assert result.tools == [*RELEASED_TOOLS, "lasso", "outlines", "fix similar", "suggestions"]
    curves = result.removed_by_actions
    assert curves["current"][6] > 0.2
    assert curves["current"][12] > 0.7 > 0.5 >= curves["released"][12] > 0
    with (out / "actions.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [int(row["actions"]) for row in rows] == list(range(13))
    assert [float(row["removed_random"]) for row in rows] == pytest.approx(curves["random"])
    assert json.loads((out / "simulation.json").read_bytes())["removed_by_actions"] == curves
    assert "without SAM" in (out / "actions.svg").read_text(encoding="utf-8")
    again = simulate(path, labels, out, actions=12, sam=False, proposals=True)
    assert (again.skipped, again.removed_by_actions) == (True, curves)

    assert simulate(path, labels, out, actions=2).tools == [*RELEASED_TOOLS, "lasso", "outlines"]

    image.unlink()
    assert simulate(path, labels, out, actions=2, proposals=True).tools == [*RELEASED_TOOLS, "lasso"]
    assert simulate(path, labels, out, actions=0).removed_by_actions == {}
    assert not (out / "actions.csv").exists()


@pytest.mark.parametrize("place", [{}, {"crs": None, "transform": None}], ids=["georeferenced", "plain"])
@pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
def test_a_second_opinion_fixes_a_missed_object_with_one_key_and_no_photo(tmp_path, place):
    truth = np.zeros((80, 80), np.uint8)
    truth[20:50, 30:60] = 1
    (tmp_path / "legend.csv").write_text(samples.LEGEND_CSV, encoding="utf-8")
    chances = samples.write(tmp_path / "p.tif", third_party.probabilities_for(truth), third_party.NAMES, **place)
    mapped = samples.write(tmp_path / "map.tif", samples.CODES[0 * truth], **place)
    path = queue(
        mapped, tmp_path / "q.gpkg", probability_raster=chances, legend=tmp_path / "legend.csv", unit="polygon"
    )
    trial = trial_of(path.queue, [samples.write(tmp_path / "labels.tif", samples.CODES[truth], **place)])
    tools = trial.available_tools(True, PROGRESS)
    assert tools == [*RELEASED_TOOLS, "lasso", "suggestions"]
    curves = trial.curves(tools, 6, PROGRESS)
    assert curves["current"][1] > 0.95
    assert curves["released"][5:] == [0, 1]
