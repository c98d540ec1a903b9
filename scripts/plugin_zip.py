"""``make plugin``: build the zip that QGIS's plugin manager installs."""

from __future__ import annotations

import sys
import tempfile
import zipfile
from pathlib import Path

from maptriage import __version__

from .translations import CATALOGUES, ROOT, compile_to

CONTENT = (
    *("__init__.py", "plugin.py", "metadata.txt", "LICENSE", "README.md", "docs/**/*"),
    *("engine/**/*.py", "ui/**/*.py", "processing_provider/**/*.py", "resources/**/*", "i18n/*.ts"),
)


def build(folder: Path) -> Path:
    """Write the plugin's zip into ``folder``, and return its path.

    The build is reproducible, because every entry has the same date and permissions.
    """
    target = folder / f"maptriage-{__version__}.zip"
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(target, "w") as archive:
        files = {path.relative_to(ROOT).as_posix(): path for pattern in CONTENT for path in ROOT.glob(pattern)}
        compiled = [compile_to(catalogue, Path(scratch)) for catalogue in CATALOGUES]
        files.update({f"i18n/{path.name}": path for path in compiled})
        for name, path in sorted(files.items()):
            if path.is_file() and not path.name.startswith("."):
                entry = zipfile.ZipInfo(f"maptriage/{name}")
                entry.external_attr = 0o100644 << 16
                archive.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)
    return target


if __name__ == "__main__":
    print(f"Wrote {build(Path(sys.argv[1]))}")
