"""Widgets that the dock and the set-up dialog share."""
