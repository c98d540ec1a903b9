"""Inference: running a segmentation network over a photo, with Monte Carlo (MC) dropout for per-pixel uncertainty.

The MC-dropout passes repeat only the network's last layer. From a photo to its rasters, the modules are:

- ``segmenter``: segments one photo, and skips the rasters that are up to date.
- ``ensemble``: loads the job's models.
- ``output_grid``: crops and resamples the photo to the grid of the outputs.
- ``taught_input``: adds the pixels' places for a taught model, and warns of a photo that is unlike its samples.
- ``sliding_window``: cuts the photo into overlapping windows and blends their results.
- ``window_predictor``: the interface that runs each trunk once per window and flip, and pools the passes.
- ``uncertainty``: turns probabilities into classes, risk, MSP, entropy, BALD and standard deviation.
- ``write_rasters``: writes the output GeoTIFFs.

There are two predictors, and ``devices`` chooses where they run:

- ``predictor`` runs any network in torch, on a CPU or a GPU. ``mc_dropout`` makes its passes and ``moments`` reduces
  them. ``batching``, ``bf16``, ``layer_fusion`` and ``taught_int8`` make it fast.
- ``onnx_predictor`` runs U-Net and DeepLabV3+ on a ResNet on a CPU, without torch. ``fp32_graph`` with ``winograd``, or
  ``int8``, writes the graph for ``onnx_trunk``. ``cpu_passes`` makes and reduces the passes, and ``int8_check`` warns
  where int8 does not suit.
"""
