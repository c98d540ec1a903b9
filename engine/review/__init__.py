"""Reading a stored queue. Light: QGIS loads it."""
