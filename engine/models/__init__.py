"""Architectures as trunk and head, and the folders that models are stored in."""
