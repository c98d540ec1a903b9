"""The review dock: its pages and tabs, its keyboard shortcuts (keys) and the controller that acts on them.

The keys are listed and defined in ``shortcuts``. ``controller`` maps each key's command to an action, and
``engine.review.decision_rules`` says what a verdict key or a class key records. ``dock_widget`` is the dock itself.
"""
