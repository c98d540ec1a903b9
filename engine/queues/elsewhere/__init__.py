"""Maps and probabilities made elsewhere."""
