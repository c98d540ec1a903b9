"""The queue file and the reviewers' journals, which are read and written with sqlite3 alone."""
