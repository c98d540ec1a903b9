"""An office that signs its HTTPS with its own authority, under the variables that OSGeo4W sets.

No test may change the system's store, so a folder in SSL_CERT_DIR stands for it.
"""

import os
import subprocess
import sys

import pytest
from package_servers import WINDOWS, serving, write_certificates, write_conda_channel
from samples import Recorder, refused

from maptriage.engine.runtime import package_tools
from maptriage.engine.runtime.certificates import without_qgis_certificates
from maptriage.engine.runtime.installer import Installer
from maptriage.engine.runtime.interpreter import child_environment


@pytest.fixture
def office(wheels, tmp_path, monkeypatch):
    """The address of the office's server."""
    authority, context = write_certificates(tmp_path / "office")
    public, _ = write_certificates(tmp_path / "OSGeo4W")
    monkeypatch.setenv("OSGEO4W_ROOT", str(public.parent))
    for name in ("SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"):
        monkeypatch.setenv(name, str(public))
    monkeypatch.setenv("SSL_CERT_DIR", str(authority.with_name("store")))
    monkeypatch.setattr(package_tools, "_PIP_FLAGS", (*package_tools._PIP_FLAGS, "--retries", "0"))
    with serving(wheels, context) as (address, _):
        yield address


def test_pip_uv_and_the_conda_client_trust_the_office(office, directory, wheels, no_self_test, monkeypatch):
    channel = "" if WINDOWS else f"{office}/{write_conda_channel(wheels / 'channel', 'linux-64').name}"
    Installer(directory, Recorder(), print).install("default", mirror=f"{office}/simple", channel=channel)
    assert directory.record()
    monkeypatch.delenv("SSL_CERT_DIR")
    with refused("setup_certificate", "system's store"):
        Installer(directory, Recorder(), print).install("default", mirror=f"{office}/simple")


def test_a_certificate_that_was_added_only_to_qgis_list_is_trusted(
    office, directory, no_self_test, tmp_path, monkeypatch
):
    monkeypatch.delenv("SSL_CERT_DIR")
    with (tmp_path / "OSGeo4W/root.pem").open("a") as public:
        public.write((tmp_path / "office/root.pem").read_text())
    Installer(directory, Recorder(), print).install("default", sys.executable, mirror=f"{office}/simple")
    assert directory.record()


@pytest.mark.parametrize("setting", ["cert", "trusted-host"])
def test_uv_trusts_a_typed_mirror_as_pip_is_configured_to(
    office, directory, no_self_test, tmp_path, monkeypatch, setting
):
    monkeypatch.delenv("SSL_CERT_DIR")
    value = tmp_path / "office/root.pem" if setting == "cert" else office.removeprefix("https://")
    (tmp_path / "pip.ini").write_text(f"[global]\n{setting} = {value}\n", encoding="utf-8")
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.ini"))
    Installer(directory, Recorder(), print).install("default", sys.executable, mirror=f"{office}/simple")
    assert directory.record()


def test_the_hubs_client_trusts_the_office_in_the_engines_environment(office, wheels, monkeypatch):
    (wheels / "config.json").write_text("{}")
    monkeypatch.setenv("HF_ENDPOINT", office)
    script = "import huggingface_hub as hub; print(hub.get_session().get(hub.hf_hub_url('a/b', 'config.json')).text)"
    inherited, cleaned = (
        subprocess.run([sys.executable, "-c", script], env=variables, capture_output=True, check=False)
        for variables in (os.environ, child_environment(os.environ))
    )
    assert b"CERTIFICATE_VERIFY_FAILED" in inherited.stderr
    assert cleaned.stdout.strip() == b"{}", cleaned.stderr


def test_only_the_lists_in_qgis_own_folder_are_dropped(tmp_path, monkeypatch):
    own = {"OSGEO4W_ROOT": r"C:\PROGRA~1\QGIS", "REQUESTS_CA_BUNDLE": r"C:\PROGRA~1\QGIS office\ca.pem"}
    qgis = {"SSL_CERT_FILE": r"c:\progra~1\qgis\bin\curl-ca-bundle.crt", "SSL_CERT_DIR": "C:/PROGRA~1/QGIS/apps/certs"}
    assert without_qgis_certificates({**own, **qgis}) == own
    monkeypatch.setattr(sys, "executable", str(tmp_path / "QGIS.app/Contents/MacOS/QGIS"))
    assert without_qgis_certificates({"SSL_CERT_FILE": str(tmp_path / "QGIS.app/Contents/certs.pem")}) == {}
