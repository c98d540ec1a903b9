"""Messages about carrying decisions over to a new queue."""

MESSAGES: dict[str, str] = {}
