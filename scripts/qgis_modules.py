"""List the source files that QGIS can load into its own Python, so that ``make lint`` checks them for Python 3.9."""

from __future__ import annotations

from pathlib import Path

import grimp

ROOT = Path(__file__).parents[1]
_ENTRY_POINTS = ("maptriage.plugin", "maptriage.ui", "maptriage.processing_provider", "maptriage.engine.runtime")
"""The plugin's own code, and the code that starts the engine from it."""


def qgis_modules() -> set[str]:
    """Return the entry points, all that they import directly or indirectly, and the packages of those modules."""
    graph = grimp.build_graph("maptriage", exclude_type_checking_imports=True, cache_dir=None)
    found: set[str] = set()
    pending = {name for name in graph.modules if name.startswith(_ENTRY_POINTS)}
    while pending:
        name = pending.pop()
        found.add(name)
        pending |= ({name.rpartition(".")[0]} | graph.find_modules_directly_imported_by(name)) - found - {""}
    return found


def source_file(module: str) -> Path:
    """Return the file of a module, relative to the repository's root."""
    path = Path(*module.split(".")[1:])
    return path / "__init__.py" if (ROOT / path).is_dir() else path.with_suffix(".py")


if __name__ == "__main__":
    print("\n".join(sorted(str(source_file(module)) for module in qgis_modules())))
