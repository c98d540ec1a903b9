"""Fit the outline tool's networks, and write them to ``resources/outline_weights.json``. It needs SAM."""

from __future__ import annotations

import argparse
import json
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor, nn

from maptriage.engine.outlining.candidates import find_candidates
from maptriage.engine.outlining.click import Click
from maptriage.engine.outlining.frames import SIDE
from maptriage.engine.outlining.perceptron import WEIGHTS, Perceptron
from maptriage.engine.outlining.picture import cells, doubled
from maptriage.engine.outlining.prompts import MAX_OUTLINES
from maptriage.engine.outlining.ranking import Comparison
from maptriage.engine.outlining.sam import SHARED
from maptriage.engine.progress import Progress

from .outlines import gain
from .outlines_examples import SHARP_SOURCES, Example, examples
from .scenes import require_data
from .scoring import UNLABELLED

_CELLS_PER_CLICK = 700
_OBJECT_WORTH = 0.7
"""What a perfect match with the true object is worth, beside 1 for the largest gain among a click's candidates."""
_LARGEST_THING = 15_000
_EXPLORATION = 0.03


@dataclass(frozen=True)
class Scored:
    """A click's candidates. ``gains`` has the pixels that each puts right, whole and in the clicked class alone."""

    source: str
    comparison: Comparison
    gains: np.ndarray
    object_ious: np.ndarray

    @property
    def as_first(self) -> np.ndarray:
        """How much a reviewer wants each candidate as the one that a class key commits as it is."""
        whole, in_class = (self.gains / max(self.gains.max(), 30)).clip(-1.5, 1)
        return np.asarray(0.7 * whole + 0.3 * in_class + self._as_object)

    @property
    def as_alternative(self) -> np.ndarray:
        """How much a reviewer wants each candidate on offer. They can refuse it, or limit it to the clicked class."""
        return np.asarray((self.gains.max(axis=0) / max(self.gains.max(), 30)).clip(0) + self._as_object / 2)

    @property
    def weight(self) -> float:
        """How much the click counts. Large errors count for more."""
        return float(np.clip(self.gains.max(), 300, 10_000) ** 0.5)

    @property
    def _as_object(self) -> np.ndarray:
        """In Dubai's labels, all land and all roads are one object each, so matching so large a mask is no merit."""
        is_thing = (self.source in SHARP_SOURCES) | (self.areas < _LARGEST_THING)
        return np.asarray(_OBJECT_WORTH * self.object_ious * is_thing)

    @property
    def areas(self) -> np.ndarray:
        """The pixels of each candidate."""
        return np.asarray(4 * np.exp(self.comparison.features[0]))


def clicks(work: Path) -> Iterator[tuple[Example, Click]]:
    """Yield each example's click with SAM's masks, which are kept in ``work``."""
    for example in examples(work):
        picture, point = example.picture, np.array([example.point])
        path = work / f"{picture.digest[:16]}_{point[0, 0]}_{point[0, 1]}.npz"
        if not path.exists():
            if not SHARED.load(Progress.of(None)):
                raise SystemExit("SAM is not installed. Set MAPTRIAGE_SAM=facebook/sam2.1-hiera-tiny to download it.")
            SHARED.encode(picture, Progress.of(None))
            masks = SHARED.masks(picture, point[:, ::-1] + 0.5, np.ones(1), None)
            assert masks
            np.savez(path, logits=cells(masks[0]).astype(np.float16), ious=masks[1])
        with np.load(path) as stored:
            sam = np.array([doubled(each) for each in stored["logits"].astype(np.float32)]), stored["ious"]
        clicked = int(picture.mapped[example.point])
        yield example, Click(picture, picture.mapped, clicked, point, point[:0], picture.valid, sam)


def true_object(example: Example) -> np.ndarray:
    """Return the mask of the labelled object at the click."""
    labels = ndimage.label(example.truth == example.truth[example.point])[0]
    return np.asarray(labels == labels[example.point])


def fit_cells(work: Path) -> Perceptron:
    """Fit the log-odds that a cell is on the true object at the click, from cells that are mostly near it."""
    random, inputs, targets = np.random.default_rng(0), [], []
    for example, click in clicks(work):
        angles, radii = random.uniform(0, 2 * np.pi, _CELLS_PER_CLICK), 110 * random.random(_CELLS_PER_CLICK) ** 2
        places = (click.points[0] / 2 + np.transpose([np.sin(angles), np.cos(angles)]) * radii[:, None]).astype(int)
        rows, cols = places[((places >= 0) & (places < SIDE // 2)).all(axis=1)].T
        known, target = example.truth[2 * rows, 2 * cols] != UNLABELLED, cells(true_object(example))[rows, cols]
        features = click.features()[:, rows, cols].T[known]
        without_sam = features.copy()
        without_sam[:, Click.SAM_FEATURES] = 0
        inputs += [features, without_sam]
        targets += [target[known]] * 2
    wanted = torch.from_numpy(np.concatenate(targets))

    def loss(logits: Tensor, batch: Tensor) -> Tensor:
        return nn.functional.binary_cross_entropy_with_logits(logits, wanted[batch])

    return _fit(np.concatenate(inputs), (24, 12), loss, batch=2048, steps=3500, decay=0.05)


def scored_clicks(work: Path, of_cells: Perceptron) -> Iterator[Scored]:
    """Yield the candidates of each click, with and without SAM, and how good they are."""
    for example, with_sam in clicks(work):
        new, wanted, mapped = int(example.truth[example.point]), true_object(example), example.picture.mapped
        for click in (with_sam, replace(with_sam, sam=None)):
            logits = of_cells(click.features())
            if candidates := find_candidates(click, logits):
                masks = np.array([each.mask[::2, ::2] for each in candidates])
                classes, truth, target = mapped[::2, ::2], example.truth[::2, ::2], wanted[::2, ::2]
                parts = masks, masks & (classes == click.clicked)
                gains = 4 * np.array([[gain(classes, truth, mask, new) for mask in part] for part in parts])
                ious = (masks & target).sum(axis=(1, 2)) / np.maximum((masks | target).sum(axis=(1, 2)), 1)
                yield Scored(example.source, Comparison(click, candidates, logits), gains, ious)


def fit_first(scored: list[Scored]) -> Perceptron:
    """Fit the score that chooses the first outline."""
    return _fit_choices([(each.comparison.features, each.as_first, each.weight) for each in scored])


def fit_next(scored: list[Scored], first: Perceptron) -> Perceptron:
    """Fit the score of what a further outline adds. The first round learns the second outline, and the next all."""
    then = first
    for count in (1, MAX_OUTLINES - 1):
        choices = []
        for each in scored:
            order, worth = list(islice(each.comparison.in_order(first, then), count)), each.as_alternative
            for chosen in (order[:end] for end in range(1, len(order) + 1)):
                choices.append((each.comparison.beside(chosen), (worth - worth[chosen].max()).clip(0), each.weight))
        then = _fit_choices(choices)
    return then


def _fit_choices(choices: list[tuple[np.ndarray, np.ndarray, float]]) -> Perceptron:
    """Fit a score whose softmax picks worthy candidates. A choice has their features, their worth and its weight."""
    most = max(len(worth) for _, worth, _ in choices)
    inputs = np.array([np.pad(features.T, ((0, most - len(worth)), (0, 0)), "edge") for features, worth, _ in choices])
    worths = torch.tensor(np.array([np.pad(x, (0, most - len(x)), constant_values=-99) for _, x, _ in choices])).float()
    weights = torch.tensor([weight for _, _, weight in choices])

    def loss(scores: Tensor, batch: Tensor) -> Tensor:
        chances = scores.masked_fill(worths[batch] < -9, -99).softmax(dim=1)
        entropy = -(chances * (chances + 1e-9).log()).sum(dim=1)
        return -(((chances * worths[batch]).sum(dim=1) + _EXPLORATION * entropy) * weights[batch]).mean()

    return _fit(inputs, (16,), loss, batch=128, steps=700, decay=0.5)


def _fit(
    inputs: np.ndarray,
    hidden: tuple[int, ...],
    loss: Callable[[Tensor, Tensor], Tensor],
    batch: int,
    steps: int,
    decay: float,
) -> Perceptron:
    """Fit a perceptron to standardised inputs, and fold the standardisation into its first layer."""
    torch.manual_seed(0)
    values = torch.from_numpy(inputs)
    mean, deviation = values.flatten(0, -2).mean(dim=0), values.flatten(0, -2).std(dim=0) + 1e-3
    sizes = [inputs.shape[-1], *hidden, 1]
    layers = [nn.Linear(before, after) for before, after in zip(sizes, sizes[1:])]
    network = nn.Sequential(*(part for layer in layers for part in (nn.ReLU(), layer)))[1:]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=decay)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=steps)
    for _ in range(steps):
        chosen = torch.randint(len(values), (batch,))
        optimiser.zero_grad()
        loss(network((values[chosen] - mean) / deviation)[..., 0], chosen).backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()
    with torch.no_grad():
        layers[0].weight /= deviation
        layers[0].bias.sub_(layers[0].weight @ mean)
    return Perceptron([(layer.weight.detach().numpy(), layer.bias.detach().numpy()) for layer in layers])


def save(**perceptrons: Perceptron) -> None:
    """Write the perceptrons, with four decimals."""
    stored = {
        name: [[part.astype(float).round(4).tolist() for part in layer] for layer in each.layers]
        for name, each in perceptrons.items()
    }
    WEIGHTS.write_text(json.dumps(stored, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, help="a folder that keeps the maps and SAM's masks between runs")
    arguments = parser.parse_args()
    require_data(parser)
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.work or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        cell_scores = fit_cells(folder)
        found = list(scored_clicks(folder, cell_scores))
        first_scores = fit_first(found)
        save(cells=cell_scores, first=first_scores, next=fit_next(found, first_scores))
