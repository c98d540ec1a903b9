"""Messages about the sample and strata of ``estimate``."""

MESSAGES: dict[str, str] = {}
