"""The dock's History tab, which lists a review's decisions, goes to each, and revokes or restores any one.

``controller`` acts on the ``tab``, and ``wording`` describes a row. The list is ``engine.review.history_steps``.
"""
