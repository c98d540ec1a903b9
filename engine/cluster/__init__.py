"""Spreading a job over a Dask cluster."""
