"""Handing the layers of a map to the engine as QGIS has them, for the Processing algorithms and the dock."""
