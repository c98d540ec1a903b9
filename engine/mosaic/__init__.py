"""Several class rasters as one map, and the regions that it consists of."""
