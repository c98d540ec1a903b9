"""The pieces into which corrections cut the features of a polygon map, and dissolving them into their neighbours."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import shapely

from ..mosaic.region_merging import component_labels
from .coverage import Coverage
from .topology import Edges

STRIP, CUT_OFF, RELABELLED, KEPT = range(4)
"""The kinds of piece, from the weakest claim on a feature's id to the strongest: a strip without a pixel's centre, a
part that has a new class, a whole feature that has one, and what has kept its class."""


@dataclass(frozen=True)
class Pieces:
    """What each label of a polygon map's coverage stands for.

    Attributes:
        features: The position of the old feature that the piece was part of.
        classes: The piece's class index.
        kinds: ``STRIP``, ``CUT_OFF``, ``RELABELLED`` or ``KEPT``.
        sizes: The area of the old feature for what has kept its class, and otherwise the piece's own area.
    """

    features: np.ndarray
    classes: np.ndarray
    kinds: np.ndarray
    sizes: np.ndarray

    @classmethod
    def of(cls, rows: list[tuple[int, int, int, shapely.Geometry]], areas: np.ndarray) -> tuple[Pieces, Coverage]:
        """Return the table and the polygons of ``rows``, each of which is a feature, a class, a kind and a shape.

        ``areas`` are those of the old features.
        """
        features, classes, kinds = np.array([row[:3] for row in rows], np.int64).reshape(-1, 3).T
        shapes = np.array([row[3] for row in rows], object)
        sizes = np.where(kinds == KEPT, areas[features], shapely.area(shapes))
        return cls(features, classes, kinds, sizes), Coverage(*shapely.get_parts(shapes, return_index=True))

    def preference(self, speck: np.ndarray, host: np.ndarray) -> np.ndarray:
        """Rate hosts for small pieces: first the rest of the same correction, and then the rest of the same feature."""
        continues = (
            (self.classes[speck] == self.classes[host]) & (self.kinds[speck] != KEPT) & (self.kinds[host] != KEPT)
        )
        return np.asarray(
            continues * (2 + (self.kinds[host] != STRIP)) * 2 + (self.features[speck] == self.features[host])
        )

    def dissolved(self, coverage: Coverage) -> tuple[Coverage, np.ndarray]:
        """Merge each corrected piece with its neighbours of the same class.

        Old features that already shared a border stay apart, since the map tells them apart on purpose. The piece then
        joins the one with which it shares the longest border. The largest old feature gives the result its label.

        Returns:
            The coverage, and the labels that took part in a merge.
        """
        edges, labels = Edges(coverage.shapes), coverage.labels
        one, other, length = edges.borders()
        same, is_old = self.classes[labels[one]] == self.classes[labels[other]], self.kinds[labels] == KEPT
        one, other, length = one[same], other[same], length[same]
        corrected = ~is_old[one] & ~is_old[other]
        groups = component_labels(len(coverage), one[corrected], other[corrected])
        apart: dict[int, set[int]] = {}
        for first, second in zip(*(groups[each[is_old[one] & is_old[other]]].tolist() for each in (one, other))):
            apart.setdefault(first, set()).add(second)
        offers = ~is_old[one] & is_old[other]
        pairs, pair = np.unique(np.stack([groups[one[offers]], groups[other[offers]]]), axis=1, return_inverse=True)
        members = {group: {group} for group in pairs.ravel().tolist()}
        joins = []
        for piece, old in pairs.T[np.argsort(-np.bincount(pair.ravel(), length[offers]), kind="stable")].tolist():
            few, many = sorted((members[piece], members[old]), key=len)
            if few is not many and all(many.isdisjoint(apart.get(member, ())) for member in few):
                many |= few
                members.update(dict.fromkeys(few, many))
                joins.append((piece, old))
        groups = component_labels(len(coverage), *np.array(joins, np.int64).reshape(-1, 2).T)[groups]
        order = np.lexsort((-self.sizes[labels], -self.kinds[labels], groups))
        keepers = labels[order[np.unique(groups[order], return_index=True)[1]]]
        merged = np.unique(labels[np.bincount(groups)[groups] > 1])
        return Coverage(coverage.shapes, keepers[groups]).dissolved(edges), merged
