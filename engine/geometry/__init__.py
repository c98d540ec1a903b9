"""Pixel boxes and polygons in plain numpy, shared by QGIS and the engine."""
