"""The engine server: a child process that stays alive while the dock is open, and answers its interactive tools.

- ``main``: the process's two worker threads. ``request_queue`` orders, cancels and interrupts the requests.
- ``context``: what handlers keep between requests. ``cache`` is its cache of limited size.
- ``handlers``: one module for each tool. Teach's use ``dock_samples``, ``ordered_fit``, ``view_windows`` and
  ``survey``.

The parent's side is ``runtime.server_process``. The server writes no journal, and everything that it holds is a cache:
each request carries all that is needed to answer it, so a new process can take over at any time.
"""
