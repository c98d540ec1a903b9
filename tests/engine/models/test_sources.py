"""Hub ids, through the hub's own client and a loopback server that answers as the hub does."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import foreign
import pytest
from huggingface_hub import constants
from samples import refused

from maptriage.engine import import_model
from maptriage.engine.models.save_load import load_model

COMMIT = "c0" * 20


@pytest.fixture
def hub(model, tmp_path, monkeypatch):
    """The paths that were asked for."""
    foreign.segformer().save_pretrained(tmp_path / "saved")
    repositories, asked = {"org/theirs": tmp_path / "saved", "org/ours": model}, []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            repository, _, rest = self.path[1:].partition("/resolve/")
            revision, _, name = rest.partition("/")
            found = {"RepoNotFound": repository in repositories, "RevisionNotFound": revision in ("v1", COMMIT)}
            path = repositories.get(repository, tmp_path) / name
            error = next((code for code, ok in {**found, "EntryNotFound": path.is_file()}.items() if not ok), None)
            content = b"" if error else path.read_bytes()
            self.send_response(404 if error else 200)
            headers = {"X-Error-Code": error} if error else {"ETag": f'"{hashlib.sha256(content).hexdigest()}"'}
            for key, value in {**headers, "X-Repo-Commit": COMMIT, "Content-Length": len(content)}.items():
                self.send_header(key, str(value))
            self.end_headers()
            self.wfile.write(content if self.command == "GET" else b"")

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.chdir(tmp_path)
        yield asked
        server.shutdown()


def test_a_hub_id_gives_the_model_of_its_folder(hub, model, tmp_path):
    (tmp_path / "saved" / "modeling_custom.py").write_text("raise SystemExit")
    imported = load_model(import_model("org/theirs", tmp_path / "model", revision="v1").model)
    assert imported.hash == load_model(tmp_path / "saved").hash == load_model("org/theirs@v1").hash
    assert (imported.card.importing["source"], imported.card.importing["commit"]) == ("org/theirs", COMMIT)
    assert {path.rpartition("/")[2] for path in hub if "/v1/" in path} == {"config.json"}
    assert not any(path.endswith(".py") for path in hub)
    hub.clear()
    assert load_model(f"org/theirs@{COMMIT}").hash == imported.hash
    assert hub == []
    assert load_model("org/ours@v1").hash == load_model(model).hash


def test_a_fetched_model_loads_offline(hub, model, monkeypatch):
    hashes = [load_model(source).hash for source in ("org/theirs@v1", "org/ours@v1")]
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert [load_model(source).hash for source in ("org/theirs@v1", "org/ours@v1")] == hashes
    with refused("hub_download"):
        load_model("org/other@v1")


def test_the_hub_is_asked_only_for_an_id_with_a_revision(hub, tmp_path):
    with refused("hub_revision", "org/theirs@main"):
        load_model("org/theirs")
    with refused("hub_revision"):
        import_model("org/theirs@v1", tmp_path / "model", revision="v2")
    with refused("missing_file"):
        load_model("saved/typo")
    assert hub == []
    for source in ("org/other@v1", "org/theirs@v2"):
        with refused("hub_download", source):
            load_model(source)
