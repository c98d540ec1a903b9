"""Segmenting one photo: checking it, deciding which rasters are out of date, and writing those."""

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
from ..files.atomic import check_targets, require_room, signature, staged, together, writing
from ..files.paths import relative
from ..options import SegmentOptions
from ..progress import Progress
from ..rasters.bands import band_warnings, choose_bands
from ..rasters.fill_values import FillValues
from ..rasters.grid import Grid
from ..rasters.photo import ImageStats, Photo
from ..rasters.reading import by_windows, one_pass, open_raster, read_tags, strips
from ..rasters.tags import KINDS, Tags, sibling
from ..rasters.value_range import MAX_NEGATIVE_SHARE
from ..rasters.writing import is_whole
from ..store.overwrite_guard import protect_rasters
from ..vectors.area_of_interest import AreaOfInterest
from .devices import memory_guard
from .ensemble import Ensemble
from .int8_check import int8_warnings
from .output_grid import OutputGrid, ResampledPhoto
from .sliding_window import stitch
from .taught_input import PlacedPhoto, unfamiliar_photo_warnings
from .write_rasters import OutputRasters

_BYTES_PER_FLOAT = 2
"""The approximate disk space of one pixel of one float band, including its overviews."""


@dataclass(frozen=True)
class SheetResult:
    """The rasters that ``segment`` wrote for one photo, which is also called a sheet.

    Attributes:
        image: The photo.
        classes: The raster of each pixel's class code.
        runner_up: The raster of each pixel's most likely class other than the one in ``classes``.
        uncertainty: The raster with one band for each uncertainty measure.
        probabilities: The raster with one band of probabilities for each class, or None if it was not asked for.
        run_id: The id that these rasters share in their tags.
        skipped: True if all the rasters were already up to date, so that the photo was not segmented again.
    """

    image: Path
    classes: Path
    runner_up: Path
    uncertainty: Path
    probabilities: Path | None
    run_id: str
    skipped: bool


class Segmenter:
    """Loads a job's models once, and then segments any number of photos with the same options."""

    def __init__(self, options: SegmentOptions, progress: Progress) -> None:
        progress.part(0, 0, "Loading the model").report(0)
        self._fill = FillValues.parse(options.nodata)
        self._area = AreaOfInterest(options.extent, options.mask)
        self.model = Ensemble(options.model, options, progress)
        self._notices = self.model.notices(options.passes)
        uncalibrated = [model.folder for model in self.model.models if not model.card.temperature]
        self._notices += [MapTriageError("uncalibrated", path=path) for path in uncalibrated]
        try:
            self.options = options = self.model.supported_options(options)
        except MapTriageError:  # A requested measure needs MC passes, which a network lacks.
            raise self._notices[0] from None
        self.predictor = self.model.predictor(options.passes, options.flips)
        if options.background_threshold is not None and self.model.legend.background is None:
            raise MapTriageError("no_background", path=self.model.folder)
        self._chosen_bands = options.bands or self.model.card.band_numbers
        self._int8_unchecked = self.model.device.precision == "int8"

    def segment(self, image: Path, targets: Mapping[str, Path], progress: Progress) -> SheetResult:
        """Segment ``image``, and write those of ``targets`` that do not already hold its result.

        ``targets`` maps each kind of raster (``rasters.tags.KINDS``) to a path. If it has the key ``photo``, the image
        is copied to that path, and the rasters' tags refer to the copy.
        """
        options, card = self.options, self.model.card
        rasters = {kind: path for kind, path in targets.items() if kind in KINDS}
        with open_raster(image) as dataset, memory_guard():
            check_targets(list(targets.values()), map(Path, dataset.files), (".tif", ".tiff"))
            if Tags.decode(dataset.tags(), image):
                raise MapTriageError("result_as_photo", path=image)
            bands = choose_bands(dataset, card.bands, self._chosen_bands)
            output_grid = OutputGrid.of(Grid.of(dataset), image, self._area, options.resolution, card.resolution)
            self._require_disk_space(
                output_grid, {kind: path for kind, path in rasters.items() if not os.path.lexists(path)}
            )
            reading = progress.part(0, 0.02, f"Reading {image.name}")
            photo = replace(Photo.of(dataset, bands, options.alpha), fill=self._fill)
            with one_pass(dataset, strips(photo.shape)[0].height):
                photo = photo.without_collar(options.collar, reading.part(0, 0.5), output_grid.box)
                stats = photo.compute_stats(reading.part(0.5, 1), output_grid.box)
            if not stats.valid_pixels:
                raise MapTriageError("no_valid_pixels", path=image)
            photo = self.model.scaled(photo, stats.full_scale, options.max_value)
            settings = options.without(
                "overwrite", "device", "batch_size", "model", "probabilities", "scheduler", "flips"
            )
            settings.update(bands=bands, max_value=photo.full_scale, measures=options.written_measures)
            settings.update(mask=self._area.digest, **({"flips": True} if options.flips else {}))
            wanted = signature(stats.digest, self.model.hash, settings)
            run_id, needed = _plan(rasters, wanted, options.overwrite)
            if needed:
                self._require_disk_space(output_grid, {kind: rasters[kind] for kind in needed})
                for notice in self._photo_warnings(image, photo, stats, output_grid):
                    progress.warn(notice)
                while self._notices:
                    progress.warn(self._notices.pop())
                device = self.predictor.device
                settings.update(device=device.name, precision=device.precision, temperature=self.model.temperature)
                settings.update(model_names=[model.folder.name for model in self.model.models])
                tags, paths_by_kind = {}, {"photo": image, **targets}
                for kind in needed:
                    files = {key: relative(to, targets[kind].parent) for key, to in paths_by_kind.items()}
                    tags[kind] = Tags(
                        kind,
                        run_id,
                        wanted,
                        self.model.legend,
                        str(paths_by_kind["photo"]),
                        self.model.hash,
                        settings,
                        files,
                    ).encode()
                stale = _stale_probabilities(targets, run_id)
                part = progress.part(0.02, 0.97, f"Segmenting {image.name}")
                temperature = self.model.temperature or 1.0
                outputs = OutputRasters(image, output_grid.grid, targets, tags, self.model.legend, temperature, options)
                source = PlacedPhoto.of(ResampledPhoto(photo, output_grid), self.model.models)
                replaced = [path for kind, path in targets.items() if kind in (*needed, "photo")]
                rows = math.ceil(options.window * output_grid.box.height / output_grid.grid.shape[0])
                with (
                    together(replaced, [stale] if stale else []),
                    _copied(image, targets.get("photo")),
                    by_windows([dataset], rows),
                ):
                    outputs.write(stitch(source, self.predictor, options, part), part)
            elif "photo" in targets and not targets["photo"].exists():
                with _copied(image, targets["photo"]):
                    progress.report(1)
        paths = targets["classes"], targets["runner_up"], targets["uncertainty"], targets.get("probabilities")
        return SheetResult(image, *paths, run_id, skipped=not needed)

    def _photo_warnings(
        self, image: Path, photo: Photo, stats: ImageStats, output_grid: OutputGrid
    ) -> Iterator[MapTriageError]:
        """Yield warnings about what had to be guessed or was lost in reading this photo."""
        options, card, dataset = self.options, self.model.card, photo.dataset
        yield from band_warnings(dataset, card.bands, self._chosen_bands, options.alpha, photo.masks)
        yield from filter(None, (output_grid.notice, photo.collar_notice()))
        yield from unfamiliar_photo_warnings(ResampledPhoto(photo, output_grid), self.model.models)
        if self._int8_unchecked and self.model.onnx:
            warnings = int8_warnings(ResampledPhoto(photo, output_grid), self.model.onnx, image)
            self._int8_unchecked = warnings is None
            yield from warnings or ()
        if stats.negative_share > MAX_NEGATIVE_SHARE and photo.clipped:
            yield MapTriageError("negative_values", path=image, share=f"{stats.negative_share:.0%}")
        if dataset.rpcs and Grid.of(dataset).transform is None:
            yield MapTriageError("not_rectified", path=image)
        if stats.dtype != "uint8" and not options.max_value and stats.full_scale != card.full_scales.get(stats.dtype):
            yield MapTriageError("scaled", path=image, dtype=stats.dtype, value=f"{photo.full_scale:g}")

    def _require_disk_space(self, output_grid: OutputGrid, targets: Mapping[str, Path]) -> None:
        """Raise an error if the disk has too little free space for the float rasters among ``targets``."""
        bands = {"uncertainty": len(self.options.written_measures), "probabilities": len(self.model.legend)}
        pixels = float(math.prod(output_grid.grid.shape))
        if output_grid.polygons is not None:
            pixels = min(
                pixels,
                shapely.area(output_grid.polygons.geometries).sum() / abs(output_grid.grid.placement.determinant),
            )
        for kind in bands.keys() & targets.keys():
            require_room(targets[kind], pixels * bands[kind] * _BYTES_PER_FLOAT)


@contextmanager
def _copied(image: Path, target: Path | None) -> Iterator[None]:
    """Copy ``image`` to ``target``, if there is one. The copy appears only if the block ends without an error."""
    with ExitStack() as staging:
        if target:
            with writing(target):
                shutil.copyfile(image, staging.enter_context(staged(target)))
        yield


def _plan(targets: Mapping[str, Path], wanted: str, overwrite: bool) -> tuple[str, list[str]]:
    """Return the run id and the kinds of raster that must be written for the signature ``wanted``.

    If some rasters are up to date, the new ones get their run id. Replacing any other result needs ``overwrite``.
    """
    found = {kind: _run_id(path, kind, wanted) for kind, path in targets.items()}
    run_id = next(filter(None, found.values()), str(uuid.uuid4()))
    needed = [kind for kind in targets if found[kind] != run_id]
    replaced = [targets[kind] for kind in needed if targets[kind].exists()]
    protect_rasters(replaced)
    for kind in [] if overwrite else needed:
        # A truncated raster of this same result is written again without ``overwrite``.
        if targets[kind].exists() and (found[kind] or not _matching_tags(targets[kind], kind, wanted)):
            raise MapTriageError("output_exists", path=targets[kind])
    return run_id, needed


def _stale_probabilities(targets: Mapping[str, Path], run_id: str) -> Path | None:
    """Return the probability raster of the run that is being replaced, if the new run writes none.

    It must be deleted, or it would be mistaken for a result of the new run.
    """
    path = sibling(targets["classes"], "probabilities")
    with suppress(MapTriageError):
        old, found = read_tags(targets["classes"]), read_tags(path)
        if path not in targets.values() and old and found and old.run_id == found.run_id != run_id:
            return path
    return None


def _run_id(path: Path, kind: str, wanted: str) -> str | None:
    """Return the id of the run that wrote ``path``, if the file is complete and has the signature ``wanted``."""
    tags = _matching_tags(path, kind, wanted)
    return tags.run_id if tags and is_whole(path) else None


def _matching_tags(path: Path, kind: str, wanted: str) -> Tags | None:
    """Return the tags of ``path``, if it is a readable raster of this ``kind`` with the signature ``wanted``."""
    try:
        tags = read_tags(path)
    except MapTriageError:
        return None
    return tags if tags and (tags.kind, tags.signature) == (kind, wanted) else None
