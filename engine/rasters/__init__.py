"""Windowed reading, validity masks and writing of rasters."""
