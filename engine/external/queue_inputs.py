"""The input files of the ``queue`` job, sorted by what they contain."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path

from rasterio.enums import ColorInterp

from ..errors import MapTriageError
from ..files.paths import AnyPaths, absolute
from ..legend import Legend
from ..options import MapQueueOptions
from ..progress import Progress
from ..rasters.class_codes import ClassCoding
from ..rasters.classes import class_bands
from ..rasters.fill_values import FillValues
from ..rasters.reading import open_raster
from ..rasters.tags import Tags
from ..vectors.reading import is_vector, split_source
from .band_roles import BandRoles
from .confidence_raster import confidence_source
from .stated_classes import metadata_classes

_VECTOR_SUFFIXES = (".gpkg", ".shp", ".geojson", ".json", ".fgb")


def source_texts(given: AnyPaths | None) -> list[str]:
    """Return one source or several as texts, which may name a layer or a band after the path."""
    return [os.fspath(item) for item in ([given] if isinstance(given, (str, os.PathLike)) else given or ())]


@dataclass
class QueueInputs:
    """The input files of the ``queue`` job, grouped by what they contain.

    Attributes:
        probabilities: Probability rasters.
        photos: The photos under the maps.
        legend: The map's legend, if one was given.
        legend_map: The crosswalk table, if one was given.
        model: The folder and the legend of a model that will be run on the photos, if there is one.
        maps: Either class rasters, as paths, or polygon layers, as strings that may end in ``|layername=name``.
        codings: The band and the fill values of each class raster.
        confidences: Each confidence raster with the number of its band.
    """

    probabilities: list[Path]
    photos: list[Path]
    legend: Legend | None
    legend_map: Path | None
    model: tuple[Path, Legend] | None = None
    maps: list[Path | str] = field(default_factory=list)
    codings: dict[Path, ClassCoding] = field(default_factory=dict)
    confidences: list[tuple[Path, int]] = field(default_factory=list)
    _confidence_bands: list[tuple[Path, int]] = field(default_factory=list)

    @property
    def need_deriving(self) -> bool:
        """Whether rasters must be derived. This is false for class rasters alone, which a queue reads as they are."""
        return bool(self.probabilities or self.confidences) or any(isinstance(source, str) for source in self.maps)

    def add_maps(self, sources: list[str], options: MapQueueOptions, progress: Progress) -> None:
        """Add the files that were given as maps. Each is identified by its content, and may hold probabilities.

        Raises:
            MapTriageError: A file is neither a raster nor a layer, its class band is unclear, class rasters and polygon
                layers are mixed, or there is a ``legend_map`` without probabilities.
        """
        detected, layers = list[Path](), list[str]()
        for source in sources:
            path = absolute(source)
            try:
                detected += [path] if self._add_raster(path, options, progress) else []
            except MapTriageError as error:
                damaged = error.code == "not_a_raster" and path.suffix.lower() in _VECTOR_SUFFIXES
                if not (damaged or is_vector(source)):
                    raise
                layers.append(source)
        if self.maps and layers:
            raise MapTriageError("mixed_maps", path=self.maps[0], other=layers[0])
        if layers and options.class_band:
            raise MapTriageError("class_band_unused", path=split_source(layers[0])[0])
        self.maps += layers
        self.probabilities = list(dict.fromkeys([*detected, *self.probabilities]))
        if self.legend_map and not (self.probabilities or self.model):
            raise MapTriageError("legend_map_unused", path=self.legend_map)

    def _add_raster(self, path: Path, options: MapQueueOptions, progress: Progress) -> bool:
        """Add a raster as a map if it has classes to read as they are, and return whether it holds probabilities."""
        band = options.class_band
        with open_raster(path) as raster:
            if tags := Tags.decode(raster.tags(), path):
                if tags.kind == "probabilities":
                    return True
                self.maps.append(path)
                self.codings[path] = ClassCoding(band, options.nodata)
                return False
            roles = BandRoles(raster, FillValues.parse(options.nodata))
            label = roles.label_band
            # Probabilities whose labels count their bands are one product, unless they are to judge another map.
            if label and label.first is not None and band in (None, label.band) and not self.probabilities:
                return True
            if band is None and label is None and roles.holds_probabilities(self.legend):
                graded = len(roles.bands) == 1 and roles.distinct[-1] > 2
                if not (graded and any(x.name for x in metadata_classes(raster, path, options.encoding))):
                    if graded:
                        progress.warn(MapTriageError("taken_for_probabilities", path=path))
                    return True
            if band is None and (band := label.band if label else roles.class_band(self.legend)):
                progress.warn(MapTriageError("class_band_assumed", path=path, band=band))
            if len(class_bands(raster, band)) == 3 and not (self.legend or roles.is_grey):
                progress.warn(MapTriageError("picture_assumed", path=path))
            false_alpha = raster.colorinterp[-1] == ColorInterp.alpha and raster.count in roles.bands
            self.maps.append(path)
            self.codings[path] = ClassCoding(band, options.nodata, alpha_masks=not (band and false_alpha))
        if band and roles.confidence_band not in (None, band):
            self._confidence_bands.append((path, roles.confidence_band or 0))
        return bool(label and label.band == band and not self.probabilities)

    def add_confidences(self, sources: list[str], use_own_bands: bool, progress: Progress) -> None:
        """Add the confidence rasters. Without any, the maps' own confidence bands are used if ``use_own_bands``."""
        if sources and (self.probabilities or not self.maps):
            raise MapTriageError("confidence_unused", path=os.fspath(sources[0]))
        bands = {path: coding.band for path, coding in self.codings.items()}
        self.confidences = [confidence_source(source, bands) for source in sources]
        if use_own_bands and not (sources or self.probabilities) and len(self._confidence_bands) == len(self.maps):
            self.confidences = self._confidence_bands
            for path, band in self.confidences:
                progress.warn(MapTriageError("confidence_assumed", path=path, band=band))
