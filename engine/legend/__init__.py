"""Legends: the classes of a map, with their codes, names and colours, and the files that state them.

QGIS loads this package, so it uses only the standard library.

- ``classes`` has the ``Legend`` itself, and ``reading`` reads one from a file of any supported format.
- ``qgis_style``, ``color_map``, ``attribute_table`` and ``class_mappings`` read one format each.
- ``entries`` turns what a style or table lists into a legend, and ``sidecars`` finds such files beside a map.
"""

from ..files.json_files import read_json
from .classes import MAX_CLASSES, MAX_CODE, NO_CLASS, LandClass, Legend
from .reading import find_legend, read_legend

__all__ = ["MAX_CLASSES", "MAX_CODE", "NO_CLASS", "LandClass", "Legend", "find_legend", "read_json", "read_legend"]
