"""QGIS's Processing plugin."""
