"""Datasets, losses, the training loop and calibration."""
