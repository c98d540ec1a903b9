"""The parts of QGIS that the dock needs, over the real PyQt6."""
