"""Building the review queue: cutting a map into units, scoring each unit, and ranking the units by score.

A unit is the piece of the map that a reviewer decides on in one step, such as a tile or a polygon. The ranking policies
and their score formulas are in ``policies.py``. The modules, in the order in which data passes through them:

- ``units`` cuts a sheet (one class raster) into tiles, connected objects or the polygons of a ``unit_layer``.
- ``pixel_blocks`` reads each pixel's class, uncertainty, runner-up class and colour.
- ``zonal_stats`` and ``colour_stats`` sum those values over each unit.
- ``policies`` turns the sums into scores and ranks the units.
- ``columns`` runs the steps above for every sheet and builds the attribute tables.
- ``writing`` saves the tables as a GeoPackage.

The entry point is ``jobs/queue.py``. This package gives the fixed order that the queue file stores. The
``active_learning`` package re-ranks the units during a review.
"""
