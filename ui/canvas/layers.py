"""Management of the QGIS project's layers during a review."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from qgis.core import QgsLayerTree, QgsProject, QgsProviderRegistry, QgsRasterLayer, QgsVectorLayer
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ...engine.errors import MapTriageError
from ...engine.store.queue_info import read_legend_of
from ..result_layers import SHOWS_MAP
from ..source_map import source_map
from ..styles import file_of, raster_tags
from .sheet_reader import MissingRasterError, SheetReaders

MAX_PHOTOS = 8
# These are layer properties, so that they persist in a project that is saved during a review.
_LOADED_ON_DEMAND, _HIDDEN = "maptriage/on_demand", "maptriage/hidden"


class Layers(QObject):
    """Loads photo layers on demand, and hides the layers that show the map until the review is closed.

    The signal ``removed`` gives the name of a photo in use that the user has removed from the project.
    """

    removed = pyqtSignal(str)

    def __init__(self, sheets: SheetReaders) -> None:
        super().__init__()
        self._sheets, self._info, self._project = sheets, sheets.review.info, QgsProject.instance()
        self._photos: dict[Path, str] = {}
        self._in_use: list[str] = []
        self._shows_map: dict[str, bool] = {}
        self._project.layersWillBeRemoved.connect(self._removing)

    def close(self) -> None:
        """Remove the photos that were loaded on demand, and show the hidden layers again."""
        self._project.layersWillBeRemoved.disconnect(self._removing)
        self._project.removeMapLayers(self._loaded_here())
        for layer_id, layer in self._project.mapLayers().items():
            if layer.customProperty(_HIDDEN):
                layer.removeCustomProperty(_HIDDEN)
                self._check(layer_id, True)

    def show_photos(self, indices: Sequence[int]) -> list[Any]:
        """Return the photo layers of these sheets, loading them if necessary and unloading the least recently used.

        Raises:
            MissingRasterError: The first sheet's photo cannot be loaded. Other missing photos are skipped.
        """
        layers = []
        for index in indices:
            try:
                if stored := self._info.sources[index].photo:
                    layers.append(self._photo(stored))
            except MissingRasterError:
                if index == indices[0]:
                    raise
        self._in_use = [layer.id() for layer in layers]
        newest = list(self._photos.values())[-MAX_PHOTOS:]
        self._project.removeMapLayers([key for key in self._loaded_here() if key not in newest])
        if not self._info.georeferenced:
            # Without georeferencing, all photos cover each other.
            for layer_id in self._photos.values():
                self._check(layer_id, layer_id in self._in_use)
        return layers

    def hide_maps(self) -> None:
        """Hide the layers that show the map. They lack the corrections, and would reveal an audit point's class."""
        for node in self._project.layerTreeRoot().findLayers():
            if node.isVisible() and (layer := node.layer()) is not None:
                if layer.id() not in self._shows_map:
                    self._shows_map[layer.id()] = self._is_map(layer)
                if self._shows_map[layer.id()]:
                    hide_for_review(node)

    def _is_map(self, layer: Any) -> bool:
        """Return whether a layer shows this queue's map or its uncertainty, or is any result of MapTriage."""
        if layer.customProperty(SHOWS_MAP):
            return True
        if (path := file_of(layer)) is None:
            return False
        if isinstance(layer, QgsVectorLayer) and (names := self._source_layers.get(path.resolve())):
            return (QgsProviderRegistry.instance().decodeUri("ogr", layer.source()).get("layerName") or "") in names
        files = [name for x in self._info.sources for name in (x.classes, x.uncertainty) if name]
        if any(self._sheets.locate(name).resolve() == path.resolve() for name in files if Path(name).name == path.name):
            return True
        with suppress(MapTriageError):
            return bool(raster_tags(path) or (path.suffix == ".gpkg" and read_legend_of(path)))
        return False

    @cached_property
    def _source_layers(self) -> dict[Path, set[str]]:
        """The names of the polygon layers that the queue was built on, by file. A file's only layer may be unnamed."""
        found: dict[Path, set[str]] = {}
        for path, name in filter(None, (source_map(self._sheets.locate(x.classes)) for x in self._info.sources)):
            found.setdefault(path.resolve(), {""}).add(name)
        return found

    def _photo(self, stored: str) -> Any:
        """Return the layer of a photo, using one from the project if it has one."""
        path = self._sheets.locate(stored)
        layer = self._project.mapLayer(self._photos.pop(path, ""))
        if layer is None:
            rasters = [x for x in self._project.mapLayers().values() if isinstance(x, QgsRasterLayer)]
            layer = next((x for x in rasters if (file := file_of(x)) and file.resolve() == path.resolve()), None)
            if layer is None:
                layer = self._load(stored, path)
            elif node := self._project.layerTreeRoot().findLayer(layer.id()):
                node.setItemVisibilityCheckedParentRecursive(True)
        self._photos[path] = layer.id()
        return layer

    def _load(self, stored: str, path: Path) -> QgsRasterLayer:
        """Add a photo above the project's other rasters, which may be a base map, and below the vectors over them."""
        options = QgsRasterLayer.LayerOptions()
        options.skipCrsValidation = True
        layer = QgsRasterLayer(str(path), path.stem, "gdal", options) if path.exists() else None
        if layer is None or not layer.isValid():
            raise MissingRasterError(stored, path)
        layer.setCustomProperty(_LOADED_ON_DEMAND, True)
        self._project.addMapLayer(layer, False)
        root = self._project.layerTreeRoot()
        nodes = root.children()
        place = next((place for place, node in enumerate(nodes) if _has_raster(node)), len(nodes))
        root.insertLayer(place, layer).setExpanded(False)
        return layer

    def _loaded_here(self) -> list[str]:
        return [key for key, layer in self._project.mapLayers().items() if layer.customProperty(_LOADED_ON_DEMAND)]

    def _check(self, layer_id: str, checked: bool) -> None:
        if node := self._project.layerTreeRoot().findLayer(layer_id):
            node.setItemVisibilityChecked(checked)

    def _removing(self, layers: list[Any]) -> None:
        for layer_id in {x if isinstance(x, str) else x.id() for x in layers} & set(self._in_use):
            self.removed.emit(self._project.mapLayer(layer_id).name())


def hide_for_review(node: Any) -> None:
    """Hide a layer tree node, and mark its layer to be shown again when the review is closed."""
    node.layer().setCustomProperty(_HIDDEN, True)
    node.setItemVisibilityChecked(False)


def _has_raster(node: Any) -> bool:
    leaves = [node] if QgsLayerTree.isLayer(node) else node.findLayers()
    return any(isinstance(leaf.layer(), QgsRasterLayer) for leaf in leaves)
