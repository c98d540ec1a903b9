"""Messages about delivering polygons to a specification."""

MESSAGES: dict[str, str] = {}
