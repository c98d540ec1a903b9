"""Outlines of what the photo shows at a click, from SAM 2 or by growing a region over similar features."""
