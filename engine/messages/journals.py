"""Messages about the reviewers' journals."""

MESSAGES: dict[str, str] = {}
