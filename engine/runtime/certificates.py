"""Making pip, uv and the model hub trust an office's own certificates, which are in the system's store.

OSGeo4W points ``SSL_CERT_FILE`` and its kin at a list of public authorities in QGIS's folder, and the tools prefer
such a variable to the store. A variable that points anywhere else is the user's choice, and stays.
"""

from __future__ import annotations

import os
import ssl
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PureWindowsPath

FILE_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT")
VARIABLES = (*FILE_VARIABLES, "SSL_CERT_DIR")


def without_qgis_certificates(variables: Mapping[str, str]) -> dict[str, str]:
    """Return environment variables without those that name a list of certificates inside QGIS's own folder."""
    applications = [str(folder) for folder in Path(sys.executable).parents if folder.suffix == ".app"]
    roots = [root for root in (variables.get("OSGEO4W_ROOT"), *applications) if root]
    return {
        name: value
        for name, value in variables.items()
        if name.upper() not in VARIABLES or not any(_is_inside(value, root) for root in roots)
    }


def _is_inside(path: str, folder: str) -> bool:
    """Compare the paths as written, and resolved too, since OSGeo4W writes some with short names."""
    spellings = ((path, folder), (os.path.realpath(path), os.path.realpath(folder)))
    return any(PureWindowsPath(inner).is_relative_to(outer) for inner, outer in spellings)


def write_trusted_certificates(target: Path) -> None:
    """Write the certificates that this Python trusts to a PEM file. On Windows they include the system's store."""
    context = ssl.create_default_context()
    # OpenSSL reads a folder of certificates only when it needs one of them.
    folder = ssl.get_default_verify_paths().capath
    for path in Path(folder).glob("*.[0-9]") if folder else ():
        with suppress(OSError):
            context.load_verify_locations(path)
    certificates = context.get_ca_certs(binary_form=True)
    target.write_text("".join(map(ssl.DER_cert_to_PEM_cert, certificates)), encoding="ascii")
