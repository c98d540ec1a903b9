"""Messages about ``check``."""

MESSAGES: dict[str, str] = {}
