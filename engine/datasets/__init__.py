"""Labelled tiles: finding them, their sheets and places, screening them and splitting them."""
