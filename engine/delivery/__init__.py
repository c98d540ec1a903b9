"""Delivering the corrected map as polygons that meet a specification."""
