"""Paths, atomic writes, sets of outputs and CSV tables."""
