"""Messages about batches and clusters."""

MESSAGES = {
    "unexpected": "The work on {path} failed unexpectedly ({cause}). Check the file, and report this if it is sound.",
    "no_dask": "--scheduler needs Dask, which the Python {path} cannot load ({cause}). In MapTriage's folder, run: "
    'pip install ".[cluster]"',
    "bad_scheduler": "--scheduler cannot be '{value}'. Give the address that dask scheduler prints, as "
    "tcp://host:8786.",
    "scheduler_unreachable": "No Dask scheduler answers at {address} ({cause}). Start one with dask scheduler, or "
    "check the firewall and the address. Its usual port is 8786.",
    "scheduler_lost": "The scheduler at {address} stopped answering. Start it again and repeat the command. Finished "
    "rasters are kept.",
    "no_workers": "The scheduler at {address} has had no worker for {seconds} seconds, or only ones that are paused "
    "for lack of memory. Start some with dask worker, and repeat the command.",
    "node_incomplete": "The Dask process at {address} cannot load MapTriage {version} ({cause}). Install it on the "
    "scheduler and on every worker, and start them again.",
    "node_version": "The Dask process at {address} has MapTriage {found}, and this is {version}. Install the same "
    "version everywhere, and start the cluster again.",
    "not_shared": "The worker at {address} cannot see {path}. Keep the inputs, the model and the results on storage "
    "that every machine has under the same path.",
    "other_model": "The worker at {address} finds another model under the same name than the first worker did. Leave "
    "the model unchanged while a job runs, and keep it on shared storage.",
    "worker_left_out": "The worker at {address} is left out. {cause}",
    "workers_die": "The workers at {address} die while they load the model. See their logs, and give them more memory.",
    "worker_killed": "{count} workers in turn died while they worked on {path}. See their logs. If memory ran out, "
    "give them more, or lower --batch-size or --window.",
}
