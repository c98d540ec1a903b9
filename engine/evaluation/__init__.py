"""Scoring models against reference labels, by the protocol of section 3.4 of the paper."""
