"""The Team tab, where a lead follows the reviewers' work, and reassigns, reopens and settles it."""
