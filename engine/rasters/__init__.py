"""Raster input and output by windows: grids, bands, validity masks, class codes, resampling and GeoTIFF tags."""
