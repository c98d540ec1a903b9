"""Importing models that other libraries saved.

``converting`` picks an importer (``huggingface``, ``smp``, ``state_dict`` or ``deepness``), and turns the
``ImportedModel`` that it returns into a model card and a network.
"""
