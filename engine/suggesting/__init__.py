"""Suggested corrections: the part of a unit that is probably wrong, with its class. It needs no QGIS.

- ``suggester``: ``Suggester``, the entry that the engine server and the simulated reviewer call. ``lookup`` has the
  public function.
- ``surroundings``: reads the map, the model's doubts and the decisions around a unit.
- ``photo_scores``: what the photo says about each pixel, from the map around it and from the reviewer's decisions.
- ``signals`` and ``candidates``: estimate the gain of each change of class, and turn the estimates into scored patches.
- ``like_fixes``: the patches that repeat an earlier fix.
- ``disputes``: the patches of a second opinion.
- ``patches``: a patch, and its smooth outline.
- ``rejections``: what rejected suggestions rule out, and what they teach.

The rules of accepting and rejecting are in ``review.suggestions``, which QGIS can load.
"""
