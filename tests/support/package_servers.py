"""Wheels, a conda channel and loopback servers for them, to run the real pip, uv and py-rattler on.

One wheel lends the packages of this environment, in place of torch and the rest.
"""

import functools
import hashlib
import http.server
import io
import json
import os
import shutil
import ssl
import subprocess
import sys
import sysconfig
import tarfile
import threading
import zipfile
from contextlib import contextmanager
from importlib import util
from pathlib import Path

import uv

from maptriage.engine.runtime import certificates, engine_dir, environments, installer, package_tools, vc_runtime
from maptriage.engine.runtime.torch_builds import Build

VERSION = "{}.{}".format(*sys.version_info)
WINDOWS = sys.platform == "win32"
UV = Path(uv.find_uv_bin())


def write_wheel(folder, name, files, version="1.0"):
    folder.mkdir(exist_ok=True)
    info = f"{name}-{version}.dist-info"
    files = {
        **files,
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as archive:
        for path, content in files.items():
            archive.writestr(path, content)


def write_uv_wheel(folder, first=""):
    """Write a wheel of this environment's uv. Except on Windows it is a shell script, which runs ``first`` first."""
    program = UV.read_bytes() if WINDOWS else f'#!/bin/sh\n{first}\nexec "{UV}" "$@"\n'
    write_wheel(folder, "uv", {f"uv-1.0.data/scripts/{UV.name}": program})


def office_wheels(tmp_path, monkeypatch):
    """Return a folder with the pinned wheels, and cut the tools off from every index, channel and Python download."""
    folder, requirements = tmp_path / "바퀴 #1", tmp_path / "my pins.txt"
    write_uv_wheel(folder)
    write_wheel(folder, "lent", {"lent.pth": sysconfig.get_path("purelib")})
    write_wheel(folder, "py_rattler", {}, package_tools.RATTLER.partition("==")[2])
    requirements.write_text("lent==1.0\nuv==1.0\n")
    for module in (engine_dir, installer):
        monkeypatch.setattr(module, "REQUIREMENTS", requirements)
    for name in list(os.environ):
        if name.upper().startswith(("PIP_", "UV_", "NO_PROXY", "HF_", *certificates.VARIABLES)):
            monkeypatch.delenv(name)
    settings = {"PIP_CONFIG_FILE": os.devnull, "UV_NO_CONFIG": "1", "UV_PYTHON_DOWNLOADS": "never"}
    for name, value in {**settings, "UV_HTTP_RETRIES": "0", "HF_HOME": str(tmp_path / "hub")}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(package_tools, "CONDA_CHANNEL", (tmp_path / "no channel").as_uri())
    monkeypatch.setattr(package_tools, "CONDA_PYTHON", VERSION)
    monkeypatch.setattr(Build, "on_disk", 0)
    # On Windows this Python would count as QGIS's and be copied, which is slow. setup_for_real.py covers that.
    for module in (environments, installer):
        monkeypatch.setattr(module, "is_qgis_on_windows", lambda _: False)
    return folder


def write_conda_channel(folder, subdir):
    """Write a channel whose package "python" is a virtual environment of this Python, with a link and unused files."""
    assert util.find_spec("rattler"), "the empty wheel of py-rattler relies on this environment's"
    name = f"python-{VERSION}.0-0_cpython.tar.bz2"
    index = {"name": "python", "version": f"{VERSION}.0", "build": "0_cpython", "build_number": 0, "subdir": subdir}
    base = Path(sys.executable).resolve()
    files = {
        "info/index.json": json.dumps(index).encode(),
        f"bin/python{VERSION}": base.read_bytes(),
        "pyvenv.cfg": f"home = {base.parent}\n".encode(),
        "lib/libz.so.1.3": b"zlib",
        "include/Python.h": b"",
    }
    for part in (subdir, "noarch"):
        (folder / part).mkdir(parents=True)
    with tarfile.open(folder / subdir / name, "w:bz2", compresslevel=1) as archive:
        for path, content in files.items():
            entry = tarfile.TarInfo(path)
            entry.size, entry.mode = len(content), 0o755
            archive.addfile(entry, io.BytesIO(content))
        link = tarfile.TarInfo("lib/libz.so.1")
        link.type, link.linkname = tarfile.SYMTYPE, "libz.so.1.3"
        archive.addfile(link)
    digest = hashlib.sha256((folder / subdir / name).read_bytes()).hexdigest()
    for part, packages in ((subdir, {name: {**index, "depends": [], "sha256": digest}}), ("noarch", {})):
        (folder / part / "repodata.json").write_text(json.dumps({"info": {"subdir": part}, "packages": packages}))
    return folder


def write_runtime(folder, version, names=vc_runtime.DLLS):
    """Write files that hold only the version resource of the Visual C++ runtime's DLLs."""
    folder.mkdir(parents=True, exist_ok=True)
    numbers = version[1].to_bytes(2, "little") + version[0].to_bytes(2, "little")
    for name in names:
        (folder / name).write_bytes(b"MZ" + bytes.fromhex("bd04effe00000100") + numbers + bytes(4))
    return folder


def write_certificates(folder):
    """Write an office's own authority and its certificate for 127.0.0.1. Return the former, and a server's context."""
    folder.mkdir()
    (folder / "empty.cnf").write_text("[req]\ndistinguished_name=none\n[none]\n")
    openssl = Path(sys.prefix, "Library/bin/openssl.exe") if WINDOWS else shutil.which("openssl")

    def issue(name, *more):
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", f"{name}.key"]
        command = [openssl, "req", "-x509", "-config", "empty.cnf", *key, "-subj", f"/CN={folder.name} {name}", *more]
        subprocess.run([*command, "-days", "2", "-out", f"{name}.pem"], cwd=folder, check=True, capture_output=True)

    issue("root", "-addext", "basicConstraints=critical,CA:TRUE", "-addext", "keyUsage=keyCertSign")
    usage = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "extendedKeyUsage=serverAuth"]
    issue("server", "-CA", "root.pem", "-CAkey", "root.key", *usage)
    # OpenSSL finds a certificate in a folder by the hash of its subject.
    named = subprocess.run([openssl, "x509", "-hash", "-noout", "-in", "root.pem"], cwd=folder, capture_output=True)
    (folder / "store").mkdir()
    shutil.copyfile(folder / "root.pem", folder / "store" / f"{named.stdout.decode().strip()}.0")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "server.pem", folder / "server.key")
    return folder / "root.pem", context


class _Files(http.server.SimpleHTTPRequestHandler):
    """Serves a folder as a package index under /simple, as a model of the hub, and otherwise as it is."""

    def translate_path(self, path):
        self.server.asked.append(path)
        return super().translate_path(
            "/" + path.rpartition("/")[2] if "/simple/" in path or "/resolve/" in path else path
        )

    def end_headers(self):
        self.send_header("X-Repo-Commit", "c" * 40)
        self.send_header("ETag", hashlib.sha256(self.path.rpartition("/")[2].encode()).hexdigest()[:40])
        super().end_headers()

    def send_error(self, code, message=None, explain=None):
        self.send_response(code)
        self.send_header("X-Error-Code", "EntryNotFound")
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder, context=None):
    """Yield the address of a loopback server for a folder, and the list of the paths that it is asked for."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(_Files, directory=folder)) as server:
        server.asked = []
        if context:
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http{'s' if context else ''}://127.0.0.1:{server.server_port}", server.asked
        finally:
            server.shutdown()
