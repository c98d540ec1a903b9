"""The QGIS user interface: the review dock, its canvas tools, the engine's set-up dialog, the menu and styles."""
