"""Several class rasters as one map, and the connected regions of that map.

- ``sheets`` finds the files that go with each class raster. A class raster with those files is called a sheet.
- ``mosaic`` puts the sheets in one CRS and decides which sheet a pixel belongs to where they overlap.
- ``reader`` reads a sheet without the pixels that belong to other sheets.
- ``region_graph`` and ``region_merging`` find a sheet's connected objects and sieve out the small ones.
- ``map_features`` turns the features of a polygon map into review units.
"""
