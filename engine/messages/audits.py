"""Messages about the audit and its verdicts."""

MESSAGES: dict[str, str] = {}
