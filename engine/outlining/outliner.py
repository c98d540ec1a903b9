"""``Outliner``, which answers a click on the photo with outlines of the thing there."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path

import numpy as np
import shapely
from scipy import ndimage

from ..errors import MapTriageError
from ..export.object_lookup import MAX_RADIUS, trace_object
from ..geometry.boxes import overlap
from ..progress import Progress
from ..rasters.reading import gdal_settings
from .candidates import Candidate, find_candidates, uncut
from .click import Click
from .continuation import continued, reaches_edge
from .frames import CORE, MAX_STEP, SIDE, Frame
from .map_reader import MapReader
from .perceptron import fitted
from .picture import Picture
from .prompts import MAP, MAX_OUTLINES, SAM, SIMILAR, Outline, Outlines, Prompt
from .ranking import ranked
from .sam import SHARED
from .tracing import repaired, trace

MAX_POINTS = 64
"""The most points that a prompt may include and exclude together."""
_PICTURES = 24
"""How many pictures are kept, at up to 12 MB each."""
_FRAMES_PER_PLACE = 4
_QUICK_PIXELS = 2048**2
"""The most pixels of a sheet that a click reads if it must not wait."""


class Outliner:
    """Outlines the things in a queue's photos. It reads the journals at each call, and writes nothing.

    It keeps the pictures of recent clicks, and no file stays open. One thread may call ``outlines`` without waiting
    while another prepares or waits. A call that is cancelled through its ``progress`` keeps the work that it has done.

    Args:
        queue: The queue file.
        moved: The current path of each file that has moved, by the path that the queue stores for it.
        sam: Whether to use SAM if it is installed or named. Otherwise regions are only grown over similar pixels.
        photos: One photo for each sheet to use in place of those that the queue names.

    Raises:
        MapTriageError: The queue or one of its journals cannot be read.
    """

    def __init__(
        self, queue: Path, moved: Mapping[str, str] | None = None, sam: bool = True, photos: Sequence[Path] = ()
    ) -> None:
        with gdal_settings():
            self._reader = MapReader(queue, moved or {}, photos)
        self._sam = SHARED if sam else None
        self._pictures = lru_cache(_PICTURES)(partial(_read_picture, self._reader))

    @property
    def uses_sam(self) -> bool:
        """Whether SAM takes part in the outlines. Asking loads it."""
        return bool(self._sam and self._sam.load(Progress.of(None)))

    def close(self) -> None:
        """Forget the pictures."""
        self._pictures.cache_clear()

    def outlines(
        self, prompt: Prompt, progress: Progress | None = None, wait: bool = True, download: bool = True
    ) -> Outlines:
        """Return the outlines for a click.

        Args:
            prompt: The click.
            progress: Receives the progress of SAM, and a warning if SAM or the photo cannot be used.
            wait: Whether to wait for SAM and for large reads. Otherwise the answer says if it is ``final``.
            download: Whether to download a SAM that ``MAPTRIAGE_SAM`` names.

        Raises:
            MapTriageError: The map has no class at the click, the prompt is invalid, or the map cannot be read.
        """
        progress = progress or Progress.of(None)
        with gdal_settings():
            self._reader.refresh()
            sheet, clicked = self._reader.locate(prompt.x, prompt.y, prompt.sheet)
            frame, points, box = self._placed(prompt, sheet)
            found: list[Outline] = []
            final, own = True, None
            if click := self._click(frame, clicked, points, len(prompt.include) + 1, box, progress):
                if self._sam and wait and self._sam.load(progress, download):
                    self._sam.encode(click.picture, progress.part(0, 1, "Outlining"))
                click = self._with_sam(click, points, box)
                found, final = self._of_photo(click, box, wait)
                final &= wait or click.sam is not None or not (self._sam and self._sam.may_help)
            if not found or (click and frame.step == 1 and not reaches_edge(click.map_object & click.allowed)):
                own = self._map_object(sheet, points[0], box)
        code = self._reader.info.legend.codes[click.clicked if click else clicked]
        return Outlines([*found, own] if own else found, code, final, large_object=own is None)

    def map_object(self, prompt: Prompt) -> Outline:
        """Return the map's own object at a click, pixel for pixel, for up to ``MAX_RADIUS`` pixels each way.

        Raises:
            MapTriageError: As for ``outlines``.
        """
        with gdal_settings():
            self._reader.refresh()
            sheet = self._reader.locate(prompt.x, prompt.y, prompt.sheet)[0]
            _, points, box = self._placed(prompt, sheet)
            return self._map_object(sheet, points[0], box)

    def prepare(self, places: Sequence[tuple[int, Sequence[float]]], progress: Progress) -> bool:
        """Read and encode ahead of the clicks in ``places``, and return whether SAM is in use.

        Each place is a sheet's index and bounds in the queue's CRS, the most urgent first. Nothing is downloaded.
        """
        with gdal_settings():
            # The main frames of the next places come before the lesser frames of this one.
            wanted = [
                (turn + 2 * rank, x)
                for turn, place in enumerate(places)
                for rank, x in enumerate(self._frames_in(*place))
            ]
            frames = dict.fromkeys(frame for _, frame in sorted(wanted, key=lambda item: item[0]))
            for frame, part in progress.shares(list(frames)[: _PICTURES // 2 - 1]):
                part.report(0)
                try:
                    picture, wider = self._picture(frame), frame.widened()
                    if not picture.valid.any():
                        continue
                    picture.prepare()
                    part.report(0)
                    if wider:
                        self._picture(wider)
                except MapTriageError:  # A click there reports it.
                    continue
                if self._sam and self._sam.load(part, download=False):
                    self._sam.encode(picture, part)
        return bool(self._sam and self._sam.load(progress, download=False))

    def _frames_in(self, sheet: int, bounds: Sequence[float]) -> list[Frame]:
        """Return the frames that answer the most clicks within ``bounds``, the most useful first."""
        shares = np.linspace(0.02, 0.98, 9)
        xs, ys = np.meshgrid(*(bounds[axis] + shares * (bounds[axis + 2] - bounds[axis]) for axis in (0, 1)))
        cols, rows = (values.ravel() for values in self._reader.to_pixels(sheet)(xs, ys))
        step, (height, width) = self._reader.first_step(sheet), self._reader.sheet_box(sheet)[2:]
        on_sheet = (cols >= 0) & (cols < width) & (rows >= 0) & (rows < height)
        frames = [Frame.at(sheet, col, row, step) for col, row in zip(cols[on_sheet], rows[on_sheet])]
        return sorted(dict.fromkeys(frames), key=frames.count, reverse=True)[:_FRAMES_PER_PLACE]

    def _picture(self, frame: Frame) -> Picture:
        return self._pictures(frame, self._reader.stamps(frame))

    def _placed(self, prompt: Prompt, sheet: int) -> tuple[Frame, np.ndarray, shapely.Polygon | None]:
        """Return the finest frame that holds a prompt, and its points and its box in the sheet's pixel coordinates."""
        if len(prompt.include) + len(prompt.exclude) > MAX_POINTS:
            raise MapTriageError("too_many_points", limit=MAX_POINTS)
        to_pixels, box = self._reader.to_pixels(sheet), None
        places = _numbers([(prompt.x, prompt.y), *prompt.include, *prompt.exclude], 2, "bad_points")
        points = np.transpose(to_pixels(*places.T))
        points[0] = points[0].clip(max=np.subtract(self._reader.sheet_box(sheet)[:1:-1], 1e-6))
        extent = shapely.MultiPoint(points)
        if prompt.box is not None:
            corners = shapely.box(*_numbers([prompt.box], 4, "bad_box")[0])
            if not (corners.area and corners.intersects(shapely.Point(places[0]))):
                raise MapTriageError("bad_box")
            box = shapely.transform(corners, to_pixels, interleaved=False)
            extent = shapely.GeometryCollection([extent, box])
        step = self._reader.first_step(sheet)
        col, row = points[0].tolist()
        while not (frame := Frame.at(sheet, col, row, step)).outline().contains_properly(extent):
            if (step := 2 * step) > MAX_STEP:
                raise MapTriageError("prompt_too_large", limit=(SIDE - CORE) // 2 * MAX_STEP)
        return frame, points, box

    def _click(
        self,
        frame: Frame,
        clicked: int,
        points: np.ndarray,
        count: int,
        box: shapely.Polygon | None,
        progress: Progress,
    ) -> Click | None:
        """Return a click whose first ``count`` points are on the thing, or None if there is no photo at it."""
        try:
            picture = self._picture(frame)
        except MapTriageError as error:
            progress.warn(error)
            return None
        pixels = np.transpose(frame.from_sheet(*points.T))[:, ::-1].astype(int)
        allowed = picture.valid
        if box:
            centres = frame.to_sheet(*np.meshgrid(*[np.arange(frame.side) + 0.5] * 2))
            allowed = allowed & shapely.intersects_xy(box, *centres)
        if not allowed[tuple(pixels[0])]:
            return None
        classes = self._reader.corrected(frame, picture.mapped)
        return Click(picture, classes, clicked, pixels[:count], pixels[count:], allowed)

    def _with_sam(self, click: Click, points: np.ndarray, box: shapely.Polygon | None) -> Click:
        """Return the click with SAM's masks, if its picture is encoded."""
        frame, corners = click.picture.frame, None
        labels = (np.arange(len(points)) < len(click.points)).astype(int)
        only_box = box is not None and len(points) == 1 and box.centroid.distance(shapely.Point(points[0])) < 0.01
        if box:
            corners = np.transpose(frame.from_sheet(*np.reshape(box.bounds, (2, 2)).T)).ravel()
        given = np.s_[:0] if only_box else np.s_[:]
        places = np.transpose(frame.from_sheet(*points.T))
        masks = self._sam.masks(click.picture, places[given], labels[given], corners) if self._sam else None
        if masks and only_box:
            # The middle of a box need not be on the thing, as with a house around a yard.
            mask = (masks[0][masks[1].argmax()] > 0) & click.allowed
            if mask.any() and not mask[tuple(click.points[0])]:
                deepest = np.unravel_index(ndimage.distance_transform_cdt(mask).argmax(), mask.shape)
                click = replace(click, points=np.array([deepest]), clicked=int(click.classes[deepest]))
        return replace(click, sam=masks)

    def _of_photo(self, click: Click, box: shapely.Polygon | None, wait: bool) -> tuple[list[Outline], bool]:
        """Return the outlines that the photo suggests, and whether each was followed as far as it can be."""
        logits = fitted("cells")(click.features())
        candidates = find_candidates(click, logits)
        found, offered, final, sheet = [], list[Candidate](), True, click.picture.frame.sheet

        def in_turn() -> Iterator[Candidate]:
            for candidate in islice(ranked(click, candidates, logits, boxed=box is not None), 2 * MAX_OUTLINES):
                yield candidate
                if len(offered) == MAX_OUTLINES:
                    break
            yield from filter(None, [uncut(click, candidates, offered)])

        for candidate in in_turn():
            shape, is_whole = self._followed(click, candidate, wait)
            shape, final = repaired(shape & box) if box else shape, final and is_whole
            if shape.area >= 1:
                found.append(self._outline(sheet, shape, SIMILAR if click.sam is None else SAM))
                offered.append(candidate)
        return found, final

    def _followed(self, click: Click, candidate: Candidate, wait: bool) -> tuple[shapely.Geometry, bool]:
        """Return a candidate's outline, which is followed beyond its frame, and whether that was done to the end."""
        frame, mask = click.picture.frame, candidate.mask
        shape, final = trace(frame, mask, click.picture.valid), True
        goes_on = reaches_edge(mask)
        while goes_on and (wider := frame.widened()):
            picture, after = self._picture(wider), wider.widened()
            allowed = picture.valid
            if candidate.in_class:
                allowed = allowed & (self._reader.corrected(wider, picture.mapped) == click.clicked)
            result = continued(mask, wider.step // frame.step, picture, allowed)
            mask, goes_on = result.mask, result.goes_on
            if goes_on and after and not wait and self._pixels_under(after) > _QUICK_PIXELS:
                goes_on = final = False
            beyond = trace(wider, mask, picture.valid) - frame.outline().buffer(-2 * frame.step, join_style="mitre")
            shape, frame = _without_specks(repaired((shape | beyond).simplify(frame.step / 2)), wider.step), wider
        return shape, final

    def _pixels_under(self, frame: Frame) -> int:
        reach = frame.side * frame.step
        if len(self._reader.info.sources) > 1:
            return reach**2
        box = frame.top, frame.left, frame.top + reach, frame.left + reach
        top, left, bottom, right = overlap(box, self._reader.sheet_box(frame.sheet)) or box
        return (bottom - top) * (right - left)

    def _map_object(self, sheet: int, point: np.ndarray, box: shapely.Polygon | None) -> Outline:
        col, row = point.astype(int).tolist()
        for radius in (SIDE // 2, SIDE * 2, MAX_RADIUS):
            frame = Frame(sheet, row - radius, col - radius, side=2 * radius)
            classes = self._reader.corrected(frame, self._reader.mapped(frame))
            labels = ndimage.label(classes == classes[radius, radius])[0]
            mask = labels == labels[radius, radius]
            if not reaches_edge(mask) or (box and frame.outline().contains(box)):
                break
        shape = trace_object(mask, (frame.top, frame.left, row + radius, col + radius), (row, col))
        return self._outline(sheet, repaired(shape & box) if box else shape, MAP)

    def _outline(self, sheet: int, shape: shapely.Geometry, source: str) -> Outline:
        return Outline(bytes(repaired(self._reader.to_map(sheet, shape)).wkb), source, round(shape.area))


def _read_picture(reader: MapReader, frame: Frame, stamps: Hashable) -> Picture:
    return Picture(frame, reader.photo(frame), reader.mapped(frame), partial(reader.doubts, frame))


def _without_specks(shape: shapely.Geometry, step: int) -> shapely.Geometry:
    """Drop the tiny parts and holes that joining two outlines leaves along their seam."""
    least = min(4.0 * step**2, shape.area / 2)
    parts = [
        shapely.Polygon(part.exterior, [ring for ring in part.interiors if shapely.Polygon(ring).area >= least])
        for part in shapely.get_parts(shape)
        if part.area >= least
    ]
    return repaired(shapely.MultiPolygon(parts)) if len(parts) > 1 else next(iter(parts), shape)


def _numbers(rows: Sequence[Sequence[float]], width: int, problem: str) -> np.ndarray:
    """Return rows of ``width`` finite numbers as an array, or raise the error ``problem``."""
    try:
        values = np.array(rows, float)
    except (TypeError, ValueError) as error:
        raise MapTriageError(problem) from error
    if values.shape != (len(rows), width) or not np.isfinite(values).all():
        raise MapTriageError(problem)
    return values
