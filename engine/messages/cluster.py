"""Messages about clusters."""

MESSAGES: dict[str, str] = {}
