"""Installing, finding and launching the engine's Python. QGIS loads this package, so it imports no heavy library."""
