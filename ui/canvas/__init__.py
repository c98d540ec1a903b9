"""The review on the map canvas."""
