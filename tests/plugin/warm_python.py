"""A stand-in for the engine's Python that has imported torch and the other large libraries already.

``serve SOCKET`` imports them once. ``run SOCKET ARGUMENTS...`` hands its standard streams to a fork of that server,
which runs the script among the arguments with those after it. So the plugin still talks to a process of its own
for each job.
"""

import os
import socket
import sys

LIBRARIES = (
    *("torch", "safetensors.torch", "segmentation_models_pytorch", "pydantic", "matplotlib.figure", "jinja2"),
    *("rasterio.features", "rasterio.warp", "pyogrio", "pyproj", "shapely"),
    *("scipy.ndimage", "scipy.optimize", "scipy.sparse.csgraph", "scipy.spatial", "scipy.stats"),
)


def run(address, arguments):
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(address)
        socket.send_fds(server, [os.fsencode("\0".join(arguments))], [0, 1, 2])
        server.recv(1)


def serve(address):
    import gc
    import importlib
    import runpy
    import select
    import signal

    listener = socket.socket(socket.AF_UNIX)
    listener.bind(address)
    listener.listen()
    print("listening", flush=True)
    for name in LIBRARIES:
        importlib.import_module(name)
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    # The standard input closes when the tests end, even if they are killed.
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as client:
            arguments, streams, _, _ = socket.recv_fds(client, 4096, 3)
            if os.fork() == 0:
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                for number, stream in enumerate(streams):
                    os.dup2(stream, number)
                sys.argv = os.fsdecode(arguments).split("\0")
                runpy.run_path(sys.argv[0], run_name="__main__")
                os._exit(0)
            for stream in streams:
                os.close(stream)


if __name__ == "__main__":
    if sys.argv[1] == "serve":
        serve(sys.argv[2])
    else:
        run(sys.argv[2], sys.argv[[name.endswith(".py") for name in sys.argv].index(True, 1) :])
