"""The QGIS Processing provider, with one file for each algorithm."""
