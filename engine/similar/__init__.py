"""Fix similar: finding what else in a view has the error that a reviewer has corrected. It needs no QGIS.

- ``finder``: ``SimilarFinder``, the entry that the engine server and the benchmark call.
- ``sheets``: reads a sheet's map, uncertainty and decisions. ``sheet_photos`` gives its photo's features on its grid.
- ``evidence``: turns the reviewer's decisions and dropped proposals into examples.
- ``scoring``: estimates for each cell how likely a change of class is to be right.
- ``patches``: turns those estimates into outlines.

The rules of asking, accepting and dropping are in ``review.fix_similar``, which QGIS can load.
"""
