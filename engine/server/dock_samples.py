"""The dock's samples on the engine server: their pixels and features, and the classifier that follows them."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import shapely
import torch

from ..errors import MapTriageError
from ..legend import Legend
from ..models.taught.classifier import Classifier
from ..progress import Progress
from ..teaching.examples import Examples
from ..teaching.hyperparameters import INTERACTIVE
from ..teaching.labelled_pixels import LabelledPixels, Samples, label_pixels
from ..teaching.sample_document import stored_classes
from ..teaching.task import Task
from .context import Context, OpenPhotos
from .ordered_fit import OrderedFit
from .view_windows import PhotoPlacement

_SAMPLE_PIXELS, _SAMPLE_SQUARES = 500, 16
"""The most pixels of one scribble that are used, and the most squares of 128 pixels that they lie in."""


@dataclass(frozen=True)
class DockFit:
    """The fit to the dock's samples.

    Attributes:
        task: The classes, features and settings.
        examples: The examples of all samples and of a taught base, or None if there are none.
        classifier: The classifier, or None while nothing is taught.
        unused: The positions of the samples that lie on no valid pixel.
        contradictory: The positions of the samples that meet one of another class.
    """

    task: Task
    examples: Examples | None
    classifier: Classifier | None
    unused: list[int]
    contradictory: list[int]

    @property
    def taught(self) -> np.ndarray:
        """The mask of the classes that have examples, or that the base model maps."""
        return (self.task.taught(self.examples) if self.examples else self.task.inherited()).numpy()


@dataclass(frozen=True)
class DockSamples:
    """A request's photos, classes and samples. ``of`` reads them from ``SampleDocument.to_request``.

    Attributes:
        context: The server's memory.
        photos: The open photos.
        placements: Converts between each photo's pixels and the samples' CRS.
        legend: The classes, of which there may be fewer than two.
        samples: The samples.
    """

    context: Context
    photos: OpenPhotos
    placements: list[PhotoPlacement]
    legend: Legend
    samples: Samples

    @classmethod
    def of(cls, context: Context, document: Mapping[str, Any], progress: Progress) -> DockSamples:
        """Open the document's photos, unless they are open."""
        photos = context.photos(document["photos"], document["base"], progress, document["options"])
        items, crs, path = photos.session.photos.items, document["crs"], Path(document["path"])
        if len(items) > 1 and (unplaced := [item.path for item in items if item.grid.transform is None]):
            raise MapTriageError("teach_unplaced_photos", path=unplaced[0])
        placements = photos.state("teach placements", crs, lambda: [PhotoPlacement(x.grid, x.path, crs) for x in items])
        shapes = [shapely.LineString(x) if len(x) > 1 else shapely.Point(x[0]) for _, x in document["samples"]]
        labels = np.array([label for label, _ in document["samples"]], np.int64)
        samples = Samples(np.array(shapes, object), labels, crs or None, source=path)
        return cls(context, photos, placements, Legend(stored_classes(document["classes"], path)), samples)

    def fit(self, progress: Progress) -> DockFit:
        """Refit to the samples. Only new ones cost features, and an unchanged set is not fitted again."""
        session = self.photos.session
        task = session.task(self.legend, INTERACTIVE)
        if not self.legend.classes:
            return DockFit(task, None, None, [], [])
        labelled, contradictory = label_pixels(self.samples, session.photos.items)
        earlier, unused = session.earlier_examples(self.legend), []
        found: dict[Hashable, Examples] = {("base", earlier.labels.numpy().tobytes()): earlier} if earlier else {}
        for position, label in enumerate(progress.part(0, 0.7).over(self.samples.labels.tolist())):
            pixels = labelled[labelled.samples == position]
            key = self.photos.key, "sample", pixels.pixels.tobytes()
            if len(pixels) and (examples := self.context.cache.get(key, partial(self._examples_of, pixels))):
                found[key[-1], label] = replace(examples, labels=torch.full_like(examples.labels, label))
            elif position not in contradictory:
                unused.append(position)
        create = partial(OrderedFit, task, session.features.pool)
        fit = self.photos.state("teach fit", (task.classes, task.kept), create)
        classifier, clashing = fit.update(found, progress.part(0.7, 1)), {*contradictory.tolist(), *self._crossing()}
        return DockFit(task, _joined(list(found.values())), classifier, unused, sorted(clashing))

    def _crossing(self) -> list[int]:
        """Return the positions of the samples that cross one of another class, maybe between the pixels they label."""
        first, second = shapely.STRtree(self.samples.shapes).query(self.samples.shapes, "intersects")
        return list(first[self.samples.labels[first] != self.samples.labels[second]].tolist())

    def _examples_of(self, pixels: LabelledPixels) -> Examples:
        return self.photos.session.features.examples(pixels.at_most(_SAMPLE_PIXELS, _SAMPLE_SQUARES))[0]


def _joined(parts: list[Examples]) -> Examples | None:
    """Join the examples of several samples, and number their groups anew so that no two samples share one."""
    if not parts:
        return None
    starts = np.cumsum([0, *(int(part.groups.max()) + 1 for part in parts)]).tolist()
    return Examples.join([replace(part, groups=part.groups + start) for part, start in zip(parts, starts)])
