"""Suggested corrections: the part of an item that is probably wrong, with its class."""
