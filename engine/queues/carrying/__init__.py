"""Carrying the decisions of an earlier review over to a new queue, and giving a rebuilt queue its journals back."""
