"""Third-party maps and probability rasters as the input of a queue.

A queue is built from class, uncertainty and runner-up rasters, as ``segment`` writes them. This package derives those
rasters from other tools' files. A pixel's risk is then the probability that the model gives to classes other than the
mapped one.

- ``ingest`` is the entry point. It checks the inputs and runs the other modules.
- ``queue_inputs`` and ``band_roles`` tell maps, probabilities and confidence apart.
- ``probability_raster`` and ``confidence_raster`` read any model's class probabilities or confidence.
- ``map_codings`` settles how a class raster's palette, fill values and aliases are read.
- ``class_scan`` and ``legend_matching`` infer a legend for a map that has none.
- ``crosswalk`` and ``legend_matching`` pair the map's classes with the model's.
- ``grids`` chooses the sheets and their pixel grids.
- ``disagreement`` computes risk and the runner-up class, and ``derived_rasters`` writes them.
"""
