"""A queue under review: its file, journals, corrections and estimators. Light: QGIS loads it."""
