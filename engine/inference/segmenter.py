"""Segmenting one photo into its rasters."""

from __future__ import annotations

import math
import os
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import shapely

from ..errors import MapTriageError
from ..files.atomic import check_targets, require_room, signature, staged, writing
from ..files.paths import relative
from ..options import SegmentOptions
from ..progress import Progress
from ..rasters.bands import choose_bands, guesses
from ..rasters.grid import Grid
from ..rasters.photo import ImageStats, Photo
from ..rasters.reading import open_raster, read_tags
from ..rasters.tags import KINDS, Tags, sibling
from ..rasters.value_range import scale_for
from ..rasters.writing import is_whole
from ..store.overwrite_guard import protect_rasters
from ..vectors.area_of_interest import AreaOfInterest
from .devices import Device, memory_guard
from .ensemble import Ensemble
from .output_grid import OutputGrid, ResampledPhoto
from .sliding_window import stitch
from .write_rasters import OutputRasters

_BYTES_PER_FLOAT = 2
"""About what a pixel of one band takes on disk, with its overviews."""


@dataclass(frozen=True)
class SheetResult:
    """The rasters of one photo. ``skipped`` means that all of them were there already."""

    image: Path
    classes: Path
    runner_up: Path
    uncertainty: Path
    probabilities: Path | None
    run_id: str
    skipped: bool


class Segmenter:
    """A loaded model with its settings, for any number of photos."""

    def __init__(self, options: SegmentOptions, progress: Progress) -> None:
        progress.part(0, 0, "Loading the model").report(0)
        self._area = AreaOfInterest(options.extent, options.mask)
        self.model = Ensemble(options.model, Device.choose(options, progress))
        self._notices = self.model.notices(options.passes)
        uncalibrated = [model.folder for model in self.model.models if not model.card.temperature]
        self._notices += [MapTriageError("uncalibrated", path=path) for path in uncalibrated]
        try:
            self.options = options = self.model.suited(options)
        except MapTriageError:  # A measure was named that needs the passes.
            raise self._notices[0] from None
        self.predictor = self.model.predictor(options.passes, options.flips)
        if options.background_threshold is not None and self.model.legend.background is None:
            raise MapTriageError("no_background", path=self.model.folder)
        self._chosen_bands = options.bands or self.model.card.band_numbers

    def segment(self, image: Path, targets: Mapping[str, Path], progress: Progress) -> SheetResult:
        """Write those of ``targets``, by kind, that do not already hold this photo's result.

        A target of the kind ``photo`` gets a copy of the image, which the others then name as theirs.
        """
        options, card = self.options, self.model.card
        rasters = {kind: path for kind, path in targets.items() if kind in KINDS}
        with open_raster(image) as dataset, memory_guard():
            check_targets(list(targets.values()), map(Path, dataset.files), (".tif", ".tiff"))
            if Tags.decode(dataset.tags(), image):
                raise MapTriageError("result_as_photo", path=image)
            bands = choose_bands(dataset, card.bands, self._chosen_bands)
            frame = OutputGrid.of(Grid.of(dataset), image, self._area, options.resolution, card.resolution)
            self._require_room(frame, {kind: path for kind, path in rasters.items() if not os.path.lexists(path)})
            photo = Photo.of(dataset, bands, options.alpha)
            survey = photo.survey(progress.part(0, 0.02, f"Reading {image.name}"), frame.box)
            if not survey.valid_pixels:
                raise MapTriageError("no_valid_pixels", path=image)
            trained_scale = card.full_scales.get(survey.dtype)
            photo = replace(photo, full_scale=options.max_value or scale_for(survey.full_scale, trained_scale))
            settings = options.without(
                "overwrite", "device", "batch_size", "model", "probabilities", "scheduler", "flips"
            )
            settings.update(bands=bands, max_value=photo.full_scale, measures=options.written_measures)
            settings.update(mask=self._area.digest, **({"flips": True} if options.flips else {}))
            wanted = signature(survey.digest, self.model.hash, settings)
            run_id, needed = _plan(rasters, wanted, options.overwrite)
            if needed:
                self._require_room(frame, {kind: rasters[kind] for kind in needed})
                for notice in self._doubts(image, photo, survey, frame):
                    progress.warn(notice)
                while self._notices:
                    progress.warn(self._notices.pop())
                device = self.predictor.device
                settings.update(device=device.name, precision=device.precision, temperature=self.model.temperature)
                tags, known = {}, {"photo": image, **targets}
                for kind in needed:
                    files = {key: relative(to, targets[kind].parent) for key, to in known.items()}
                    tags[kind] = Tags(
                        kind, run_id, wanted, self.model.legend, str(known["photo"]), self.model.hash, settings, files
                    ).encode()
                stale = _stale_probabilities(targets, run_id)
                part = progress.part(0.02, 0.97, f"Segmenting {image.name}")
                temperature = self.model.temperature or 1.0
                recording = OutputRasters(image, frame.grid, targets, tags, self.model.legend, temperature, options)
                with _copied(image, targets.get("photo")):
                    recording.write(stitch(ResampledPhoto(photo, frame), self.predictor, options, part), part)
                if stale:
                    with writing(stale):
                        stale.unlink()
            elif "photo" in targets and not targets["photo"].exists():
                with _copied(image, targets["photo"]):
                    progress.report(1)
        paths = targets["classes"], targets["runner_up"], targets["uncertainty"], targets.get("probabilities")
        return SheetResult(image, *paths, run_id, skipped=not needed)

    def _doubts(self, image: Path, photo: Photo, survey: ImageStats, frame: OutputGrid) -> Iterator[MapTriageError]:
        """What was guessed or lost in reading this photo."""
        options, card, dataset = self.options, self.model.card, photo.dataset
        yield from guesses(dataset, card.bands, self._chosen_bands, options.alpha, photo.masks)
        if frame.notice:
            yield frame.notice
        if survey.negative_share > 0.05:
            yield MapTriageError("negative_values", path=image, share=f"{survey.negative_share:.0%}")
        if dataset.rpcs and Grid.of(dataset).transform is None:
            yield MapTriageError("not_rectified", path=image)
        if (
            survey.dtype != "uint8"
            and not options.max_value
            and survey.full_scale != card.full_scales.get(survey.dtype)
        ):
            yield MapTriageError("scaled", path=image, dtype=survey.dtype, value=f"{photo.full_scale:g}")

    def _require_room(self, frame: OutputGrid, targets: Mapping[str, Path]) -> None:
        bands = {"uncertainty": len(self.options.written_measures), "probabilities": len(self.model.legend)}
        pixels = float(math.prod(frame.grid.shape))
        if frame.polygons is not None:
            pixels = min(pixels, shapely.area(frame.polygons.geometries).sum() / abs(frame.grid.placement.determinant))
        for kind in bands.keys() & targets.keys():
            require_room(targets[kind], pixels * bands[kind] * _BYTES_PER_FLOAT)


@contextmanager
def _copied(image: Path, target: Path | None) -> Iterator[None]:
    """The copy appears if the block ends well."""
    with ExitStack() as staging:
        if target:
            with writing(target):
                shutil.copyfile(image, staging.enter_context(staged(target)))
        yield


def _plan(targets: Mapping[str, Path], wanted: str, overwrite: bool) -> tuple[str, list[str]]:
    """The run's id, and the kinds still to write. Rasters that are kept hand their id on to the others."""
    found = {kind: _run_id(path, kind, wanted) for kind, path in targets.items()}
    run_id = next(filter(None, found.values()), str(uuid.uuid4()))
    needed = [kind for kind in targets if found[kind] != run_id]
    replaced = [targets[kind] for kind in needed if targets[kind].exists()]
    protect_rasters(replaced)
    for kind in [] if overwrite else needed:
        # One of this very result that is cut short is simply written again.
        if targets[kind].exists() and (found[kind] or not _tags(targets[kind], kind, wanted)):
            raise MapTriageError("output_exists", path=targets[kind])
    return run_id, needed


def _stale_probabilities(targets: Mapping[str, Path], run_id: str) -> Path | None:
    """The probabilities of the run that is being replaced, if this one writes none. They would pass for its own."""
    path = sibling(targets["classes"], "probabilities")
    with suppress(MapTriageError):
        old, found = read_tags(targets["classes"]), read_tags(path)
        if path not in targets.values() and old and found and old.run_id == found.run_id != run_id:
            return path
    return None


def _run_id(path: Path, kind: str, wanted: str) -> str | None:
    """The id of the run that wrote ``path``, if that is whole and has the ``wanted`` signature."""
    tags = _tags(path, kind, wanted)
    return tags.run_id if tags and is_whole(path) else None


def _tags(path: Path, kind: str, wanted: str) -> Tags | None:
    try:
        tags = read_tags(path)
    except MapTriageError:
        return None
    return tags if tags and (tags.kind, tags.signature) == (kind, wanted) else None
