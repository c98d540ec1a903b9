"""Remap with my corrections: teaching a model from a review, and mapping again without touching what people decided.

- ``remap``: the whole step, up to a new map that the reviewer has not accepted yet.
- ``base_model``: finds the model that made the map.
- ``new_map``: writes the new rasters. ``change_samples`` draws the places to compare before and after.

On acceptance, the dock builds the new queue with the ``queue`` job, which carries the decisions over.
"""
