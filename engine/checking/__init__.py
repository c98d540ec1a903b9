"""Checking an existing map against a photo, by learning from the map what each class looks like."""
