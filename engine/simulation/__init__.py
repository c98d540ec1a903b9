"""A simulated reviewer, which answers a queue from reference labels."""
