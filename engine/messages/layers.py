"""Messages about layers in QGIS."""

MESSAGES: dict[str, str] = {}
