"""Reading and writing polygon layers, and converting between polygons and pixels."""
