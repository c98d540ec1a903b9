"""The dock's Teach page, where clicks and scribbles on the photo teach a model the user's own legend.

``controller`` joins the parts: the ``page`` with its ``class_list``, the ``canvas`` with its ``sample_tool``, and the
``preview`` from the engine server. The rules are in ``engine.teaching.sample_set``, and the file is in
``engine.teaching.sample_document``.
"""
