"""Running a job's tasks in this process or on the workers of a Dask cluster.

Jobs call ``factory.open_executor``. On the client, ``connect`` and ``connection`` talk to the scheduler,
``worker_pool`` prepares the workers and ``dask_executor`` assigns the items. ``worker`` runs on each worker.
"""
