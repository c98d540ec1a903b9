"""The engine server's handlers. The request "teach.preview" runs ``HANDLERS["preview"]`` of the module ``teach``.

A handler is called as ``handler(context, progress, **arguments)``, and returns a dictionary. It can be stopped at any
progress report and called again later, so it must leave the context consistent there.
"""
