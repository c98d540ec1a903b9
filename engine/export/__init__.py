"""Exporting the corrected map as rasters, polygons, a layer of changes and training chips."""
