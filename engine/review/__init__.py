"""Reviewing a queue without Qt: the ``Review`` API, the dock's session, its decision rules and the review order.

QGIS loads this package, so it must run on Python 3.9 with numpy alone.
"""
