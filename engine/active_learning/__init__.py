"""Re-ranking of the open units from a reviewer's decisions, with Gaussian processes."""
