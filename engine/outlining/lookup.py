"""The public ``outlines_at``, which outlines what the photo shows at a point so that the map can be corrected."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from ..errors import MapTriageError
from ..files.file_stamps import file_stamp
from ..files.paths import AnyPath, AnyPaths, absolute, path_list
from ..progress import Feedback, Progress
from ..store.queue_items import read_unit
from .outliner import Outliner
from .prompts import MAP, MAX_OUTLINES, Prompt


def outlines_at(
    queue: AnyPath,
    x: float,
    y: float,
    *,
    unit_id: int | None = None,
    include: Sequence[Sequence[float]] = (),
    exclude: Sequence[Sequence[float]] = (),
    box: Sequence[float] | None = None,
    photos: AnyPaths | None = None,
    sam: bool = True,
    feedback: Feedback | None = None,
) -> list[bytes]:
    """Return up to four outlines of what the photo shows at a point, the likeliest first.

    These are the first outlines that a click gives in the dock. They come from SAM 2 if ``MAPTRIAGE_SAM`` names a
    folder or a hub id, or if it has been downloaded before. Otherwise they are grown over similar pixels, and nothing
    is downloaded. Where there is no photo, the only outline is that of the map's own object.

    The first call near a place takes a few seconds with SAM. Further calls there take about a tenth of a second.

    Args:
        queue: The queue file.
        x: The point's x coordinate, in the queue's CRS.
        y: The point's y coordinate, in the queue's CRS.
        unit_id: Any unit on the intended sheet. It is needed only if the queue has several sheets without
            georeferencing.
        include: More points on the same thing, as pairs of x and y.
        exclude: Points that are not on the thing.
        box: The left, bottom, right and top of a box around the thing and the point. The outlines lie inside it.
        photos: The photos, one for each sheet in the queue's order, if they have moved or the queue names none.
        sam: False grows the outlines over similar pixels even if SAM is installed.
        feedback: Receives the progress of SAM, and a warning if SAM or the photo cannot be used.

    Returns:
        At least one polygon or multipolygon in the queue's CRS, as WKB that ``Review.draw`` accepts.

    Raises:
        MapTriageError: The map has no class at the point, ``unit_id`` is needed but missing, the points or the box are
            invalid or too far apart, or the queue or its class rasters cannot be read.
    """
    path = absolute(queue)
    try:
        prompt = Prompt(float(x), float(y), None, list(include), list(exclude), box)
    except (TypeError, ValueError) as error:
        raise MapTriageError("bad_points") from error
    outliner = _outliner(path, file_stamp(path), tuple(path_list(photos)), sam)
    if unit_id is not None:
        prompt = replace(prompt, sheet=read_unit(path, unit_id).sheet)
    outlines = outliner.outlines(prompt, Progress.of(feedback)).outlines
    return [outline.wkb for outline in outlines if outline.source != MAP or len(outlines) == 1][:MAX_OUTLINES]


@lru_cache(maxsize=2)
def _outliner(queue: Path, stamp: Hashable, photos: tuple[Path, ...], sam: bool) -> Outliner:
    return Outliner(queue, sam=sam, photos=photos)
