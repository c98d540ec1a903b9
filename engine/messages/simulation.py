"""Messages about suggestions and the simulated reviewer."""

MESSAGES: dict[str, str] = {}
