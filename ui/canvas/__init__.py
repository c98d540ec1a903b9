"""The review on the QGIS map canvas: the map tool, the overlay, and reading and drawing the corrected map."""
