"""Dividing a review among people, and following each one's work."""
