"""Datasets of labelled tiles: listing, locating and screening the tiles, and reading their labels."""
