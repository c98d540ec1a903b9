"""Messages about outlines from a click."""

MESSAGES: dict[str, str] = {}
