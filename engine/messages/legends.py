"""Messages about legends, text encodings and polygon maps."""

MESSAGES: dict[str, str] = {}
