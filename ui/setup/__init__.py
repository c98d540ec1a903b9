"""Finding the engine from QGIS, and setting it up."""
