"""The taught model: a kernel classifier on the features of a frozen network. ``engine.teaching`` fits it.

The model works on *cells* of 8 × 8 pixels. From a window of a photo to its logits, the modules are:

- ``features``: describes each cell by its colour, texture and context, and by the frozen network's layers.
- ``classifier``: scores each cell's classes by its likeness to the samples.
- ``edge_aware``: smooths the scores and upsamples them to pixels, so that borders follow the photo.
- ``network``: joins these into a trunk and a head.
- ``config``: the part of the model card that describes all this.
"""
