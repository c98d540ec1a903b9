"""Outlines of the thing under a click on the photo, from SAM 2 or from growing a region over similar pixels.

- ``prompts``: the question and the answer, which QGIS loads too. ``outliner`` answers, and ``lookup`` is
  the public call.
- ``frames``, ``map_reader``, ``rgb_photo`` and ``picture``: the window around a click, and reading it.
- ``click``, ``candidates``, ``ranking`` and ``perceptron``: the masks that a click may mean, and their order.
- ``continuation`` and ``tracing``: following a mask beyond its window, and making it a polygon.
- ``sam_files``, ``sam`` and ``sam_network``: finding, keeping and running SAM. Only the last imports torch.
"""
