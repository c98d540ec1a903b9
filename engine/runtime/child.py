"""The script that the plugin starts in the engine's Python. It loads the plugin's own folder as ``maptriage``.

The engine and the plugin are then always the same version, whatever that Python has installed.
"""

import importlib
import importlib.util
import json
import sys
from pathlib import Path

OLDEST_PYTHON = (3, 11)


def main() -> int:
    """Load the plugin's folder as ``maptriage``, and return the exit status of serving jobs.

    With ``--server``, it runs the engine server instead.
    """
    if sys.version_info < OLDEST_PYTHON:
        params = {"path": sys.executable, "version": sys.version.split()[0]}
        print(json.dumps({"event": "error", "code": "engine_too_old", "params": params}))
        return 2
    root = Path(__file__).absolute().parents[2]
    spec = importlib.util.spec_from_file_location(
        "maptriage", root / "__init__.py", submodule_search_locations=[str(root)]
    )
    if spec is None or spec.loader is None:
        raise ImportError(f"{root} is not a package")
    sys.modules["maptriage"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["maptriage"])
    module = "server.main" if "--server" in sys.argv else "runtime.job_server"
    return int(importlib.import_module(f"maptriage.engine.{module}").serve())


if __name__ == "__main__":
    sys.exit(main())
