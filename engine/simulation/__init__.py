"""Simulated reviewers, which answer a queue from reference labels.

- ``ground_truth``: compares the units and the audit points with the labels.
- ``reviewer``: the reviewer who fixes every error for free, which measures the queue's order.
- ``paying_reviewer``: the reviewer who pays for each key and click, which measures the tools. Its tools are in
  ``hand_fixes``, ``outline_clicks`` and ``previews``. They share a ``paid_review``, and see a ``compared_map``.
- ``action_curves``: runs that reviewer on copies of a queue, and writes the curves.
"""
