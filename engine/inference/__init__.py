"""Inference: running a segmentation network over a photo, with Monte Carlo (MC) dropout for per-pixel uncertainty.

The MC-dropout passes are computed in ``mc_dropout``. From a photo to its rasters, the modules are:

- ``segmenter``: segments one photo, and skips the rasters that are up to date.
- ``ensemble``: loads the job's models.
- ``output_grid``: crops and resamples the photo to the grid of the outputs.
- ``taught_input``: adds the pixels' places for a taught model, and warns of a photo that is unlike its samples.
- ``sliding_window``: cuts the photo into overlapping windows and blends their results.
- ``predictor``: runs each network's trunk once per window and flip, and pools the passes.
- ``mc_dropout``: the MC-dropout passes, which repeat only the network's last layer.
- ``uncertainty``: turns probabilities into classes, risk, MSP, entropy, BALD and standard deviation.
- ``write_rasters``: writes the output GeoTIFFs.

``devices``, ``batching``, ``bf16`` and ``layer_fusion`` make this fast on a CPU or a GPU.
"""
