"""Messages about dividing a review among people."""

MESSAGES: dict[str, str] = {}
