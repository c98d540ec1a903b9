"""MC passes, uncertainty measures, stitching and devices."""
