"""Jinja and SVG helpers for the accuracy report and the evaluation report."""
