"""Finding and launching the engine's Python. Light: QGIS loads it."""
