"""Third-party maps and probability rasters as the input of a queue."""
