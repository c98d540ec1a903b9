"""Active learning for teaching: the places where the next sample would help most."""

from __future__ import annotations

import torch

from ..models.taught.classifier import Classifier
from .examples import Pool

_CANDIDATES = 300
_JITTER = 0.05


def suggest(classifier: Classifier, pool: Pool, count: int = 1) -> list[tuple[int, int, int]]:
    """Return the photo, row and column of up to ``count`` pixels of the pool to label next, the best first.

    A cell's value is its chance of being wrong, times the GP variance that its label would remove from all doubtful
    cells. So the choice is typical of a large doubtful area and unlike the samples so far, rather than an outlier or a
    mixed cell on a border. Each further cell is chosen as if the earlier ones were labelled.
    """
    kernel, everything = classifier.kernel, (pool.features, pool.places)
    centres = classifier.centres, classifier.places
    factor = torch.linalg.cholesky(kernel(*centres, *centres) + _JITTER * torch.eye(len(classifier.centres)))
    explained = torch.linalg.solve_triangular(factor, kernel(*centres, *everything), upper=False)
    variances = (kernel.variance - explained.square().sum(dim=0)).clamp(min=0)
    # The constant keeps exploring while only one class is taught, when no cell is in doubt.
    doubt = 1.02 - classifier.probabilities(*everything).amax(dim=1)
    most_doubtful = (doubt * variances).argsort(descending=True)[: max(_CANDIDATES, len(pool) // 2)]
    candidates = most_doubtful[:: max(1, len(most_doubtful) // _CANDIDATES)]
    covariances = kernel(pool.features[candidates], pool.places[candidates], *everything)
    covariances -= explained[:, candidates].T @ explained
    chosen: list[int] = []
    for _ in range(min(count, len(candidates))):
        own = covariances[torch.arange(len(candidates)), candidates].clamp(min=0) + _JITTER
        gains = doubt[candidates] * (covariances.square() @ doubt) / own
        gains[chosen] = -1
        chosen.append(best := int(gains.argmax()))
        covariances = covariances - covariances[:, candidates[best], None] * covariances[best] / own[best]
    return [(photo, row, col) for photo, row, col in pool.pixels[candidates[chosen]].tolist()]
