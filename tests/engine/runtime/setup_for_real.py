"""``make test-install-windows``: the real set-up in a Windows Python, from the real index and from a real bundle.

There is no QGIS for Wine, so this Python is rearranged as OSGeo4W arranges QGIS's. MAPTRIAGE_BUNDLE may name a bundle,
and otherwise one is made.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import certifi
import pytest

from maptriage import engine
from maptriage.engine.outlining.sam_files import REPOSITORY, REVISION
from maptriage.engine.runtime import certificates, vc_runtime
from maptriage.engine.runtime.interpreter import child_environment

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="tests/plugin/install_for_real.py covers Linux")

SET_UP = """
import json, sys
from pathlib import Path
from maptriage.engine import Feedback
from maptriage.engine.runtime.engine_dir import EngineDir
from maptriage.engine.runtime.installer import Installer

installer = Installer(EngineDir.of_profile(Path(sys.argv[1])), Feedback(), print)
print(json.dumps(getattr(installer, sys.argv[2])(sys.argv[3])))
"""
LOADED_RUNTIME = """
import ctypes, onnxruntime, torch
path = ctypes.create_unicode_buffer(1000)
ctypes.windll.kernel32.GetModuleFileNameW(ctypes.c_void_p(ctypes.CDLL("vcruntime140_threads")._handle), path, 1000)
print(path.value)
"""


@pytest.fixture
def qgis(tmp_path, monkeypatch):
    """QGIS's folder, with its DLLs in ``bin`` and a list of public authorities, and the variables that it sets."""
    root, source = tmp_path / "QGIS 3.44", Path(sys.base_prefix)
    python, unused = root / "apps/Python312", shutil.ignore_patterns("site-packages", "test")
    for name in ("Lib", "DLLs"):
        shutil.copytree(source / name, python / name, ignore=unused, copy_function=shutil.copyfile)
    (root / "bin").mkdir()
    for path in [source / "python.exe", *source.glob("*.dll"), *source.glob("Library/bin/*.dll")]:
        # Under Wine, the C runtime that belongs to Windows must lie beside Python.
        shutil.copyfile(path, (python if path.name.startswith(("python", "ucrtbase")) else root / "bin") / path.name)
    (python / "Lib/site-packages").mkdir()
    (python / "Lib/site-packages/sitecustomize.py").write_text(
        f"import os; os.add_dll_directory({str(root / 'bin')!a})"
    )
    public = shutil.copyfile(certifi.where(), root / "bin/curl-ca-bundle.crt")
    for name in (*certificates.VARIABLES, "PIP_FIND_LINKS"):
        monkeypatch.delenv(name, raising=False)
    variables = {
        **dict.fromkeys(("SSL_CERT_FILE", "CURL_CA_BUNDLE"), public),
        "SSL_CERT_DIR": root / "apps/openssl/certs",
        "OSGEO4W_ROOT": root,
        "PATH": f"{root / 'bin'};{os.environ['SYSTEMROOT']}\\System32",
        "LOCALAPPDATA": tmp_path / "홍길동/Local",
        "HF_HOME": tmp_path / "홍길동/hub",
        "UV_PYTHON_DOWNLOADS": "never",
        "PYTHONUTF8": "1",
        "HF_HUB_ETAG_TIMEOUT": "300",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))
    if "WINEPREFIX" in os.environ:
        # Wine 8 cannot answer the queries of this module in the bundle's Python, which does without it.
        key = r"HKCU\Software\Wine\DllOverrides"
        subprocess.run(["reg", "add", key, "/v", "*_wmi.pyd", "/d", "", "/f"], check=True, capture_output=True)
    return root


def run(command, variables):
    done = subprocess.run(command, env=variables, capture_output=True, encoding="utf-8", errors="replace", check=False)
    print(done.stdout, done.stderr)
    assert done.returncode == 0
    return done.stdout.splitlines()[-1]


def set_up(qgis, method, argument):
    """Set the engine up from QGIS's Python, delete QGIS, and return a function that runs code in the engine's."""
    python = qgis / "apps/Python312/python.exe"
    command = [python, "-c", SET_UP, qgis.with_name("Roaming"), method, argument]
    result = json.loads(run(command, {**os.environ, "PYTHONHOME": str(python.parent)}))
    assert Path(result["python"]).is_relative_to(os.environ["LOCALAPPDATA"])
    assert not qgis.with_name("Roaming").exists()
    shutil.rmtree(qgis)

    def in_engine(code):
        return run([result["python"], "-I", "-X", "utf8", "-c", code], child_environment(os.environ))

    if vc_runtime.unfit_dlls(Path(os.environ["SYSTEMROOT"], "System32")):
        assert Path(in_engine(LOADED_RUNTIME)).parent == Path(result["python"]).parent
    return in_engine


def test_qgis_and_a_package_index_are_enough(qgis):
    in_engine = set_up(qgis, "install", "cpu")
    download = "import huggingface_hub as hub; print(hub.hf_hub_download('timm/resnet18.a1_in1k', 'config.json'))"
    assert in_engine(download).endswith("config.json")


def test_a_bundle_needs_no_runtime_and_no_index(qgis, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        for name in certificates.VARIABLES:
            patch.delenv(name, raising=False)
        patch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "maker"))
        bundle = os.environ.get("MAPTRIAGE_BUNDLE") or engine.bundle(tmp_path / "engine.zip").bundle
    (qgis / "bin/vcruntime140_threads.dll").unlink()
    for name in ("UV_OFFLINE", "PIP_NO_INDEX", "HF_HUB_OFFLINE"):
        monkeypatch.setenv(name, "1")
    in_engine = set_up(qgis, "install_bundle", str(bundle))
    arguments = f"{REPOSITORY!r}, 'model.safetensors', revision={REVISION!r}"
    weights = in_engine(f"import huggingface_hub as hub; print(hub.hf_hub_download({arguments}))")
    assert Path(weights).stat().st_size > 10**8
