"""The outline tool's requests to a real server process, and SAM's download from a mock of the hub on loopback."""

import hashlib
import itertools
import queue
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import ponds
import pytest
from platforms import python_program

from maptriage.engine import outlines_at
from maptriage.engine.outlining.prompts import Outlines
from maptriage.engine.outlining.sam_files import REPOSITORY, REVISION
from maptriage.engine.runtime.server_process import Priority, ServerProcess

HANDLERS = """
import pathlib, sys, time

def stuck(context, progress, until):
    progress.feedback.warning("started", {}, "")
    while not pathlib.Path(until).exists():
        time.sleep(0.005)
    progress.report(1)
    return {"torch": "torch" in sys.modules}

HANDLERS = {"stuck": stuck}
"""
WRAPPER = """
from maptriage.engine.server import handlers, main
handlers.__path__.append({folder!r})
main._PROGRESS_INTERVAL = 0
main.serve()
"""
FILES = {"config.json": b"{}", "model.safetensors": bytes(25 * 2**20)}


class Hub(BaseHTTPRequestHandler):
    """Serves ``FILES`` at the pinned revision. The weights pause after their first 11 MB until ``resume`` is set."""

    def do_HEAD(self):
        self.server.paths.append(self.path)
        content = FILES.get(self.path.removeprefix(f"/{REPOSITORY}/resolve/{REVISION}/")) if self.server.open else None
        self.send_response(403 if content is None else 200)
        self.send_header("X-Repo-Commit", REVISION)
        self.send_header("ETag", hashlib.sha256(content or b"").hexdigest())
        self.send_header("Content-Length", str(len(content or b"")))
        self.end_headers()
        return content or b""

    def do_GET(self):
        content = self.do_HEAD()
        with suppress(OSError):
            self.wfile.write(content[: 11 * 2**20])
            if content[11 * 2**20 :] and self.server.resume.wait(60):
                self.wfile.write(content[11 * 2**20 :])

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.paths, server.open, server.resume = [], False, threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


class Client:
    def __init__(self, folder, hub):
        self.events, self.cache, self.numbers = queue.Queue(), folder / "hub", itertools.count(10)
        variables = {
            **{"MAPTRIAGE_SAM": "", "HF_HUB_CACHE": str(self.cache), "HF_HOME": str(folder), "HF_HUB_OFFLINE": "0"},
            **{"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "no_proxy": "127.0.0.1"},
        }
        python = python_program(folder, WRAPPER.format(folder=str(folder)))
        self.process = ServerProcess(str(python), self.events.put, self.events.put, variables)

    def next(self, *kinds):
        while (event := self.events.get(timeout=60))["event"] not in kinds:
            pass
        return event

    def ask(self, name, **arguments):
        self.process.request(next(self.numbers), name, arguments)
        event = self.next("result", "error")
        return event.get("result") or event["code"]


@pytest.fixture(scope="module")
def client(tmp_path_factory, hub):
    folder = tmp_path_factory.mktemp("server")
    (folder / "trial.py").write_text(HANDLERS)
    started = Client(folder, hub)
    yield started
    started.process.close()


def test_a_click_is_answered_while_other_work_runs_on_and_needs_neither_torch_nor_the_hub(client, hub, tmp_path):
    path, (x, y), requests = ponds.plain_queue(tmp_path), ponds.TRANSFORM * (95, 84), len(hub.paths)
    click = {"review": {"queue": path, "moved": {}}, "prompt": {"x": x, "y": y}}
    client.process.request(1, "trial.stuck", {"until": tmp_path / "go"}, Priority.PREFETCH)
    client.next("warning")
    answer = Outlines.from_json(client.ask("outlines.at", **click))
    public = outlines_at(path, x, y, sam=False)
    assert [outline.wkb for outline in answer.outlines][: len(public)] == public
    assert len(answer.outlines) > len(public) > 1  # The dock adds the map's object.
    assert client.ask("outlines.at", **{**click, "prompt": {"x": 0, "y": 0}}) == "nothing_there"
    (tmp_path / "go").touch()
    assert client.next("warning", "result")["result"] == {"torch": False}

    assert client.ask("outlines.prepare", review=click["review"], places=[[0, [x, y, x + 9, y + 9]]]) == {"sam": False}
    assert client.ask("outlines.refine", **click) == client.ask("outlines.at", **click)
    assert client.ask("outlines.map_object", **click)["source"] == "map"
    assert len(hub.paths) == requests


def test_the_download_can_fail_or_be_cancelled_and_is_made_once(client, hub):
    assert (client.ask("outlines.status")["sam"], hub.paths) == ("missing", [])
    assert client.ask("outlines.download") == "sam_download"

    hub.open = True
    client.process.request(2, "outlines.download", {})
    while not (event := client.next("progress"))["fraction"]:
        pass
    assert (event["message"], event["fraction"] < 0.5) == ("Downloading SAM", True)
    client.process.cancel(2)
    assert client.ask("outlines.at", review={"queue": "gone.gpkg"}, prompt={}) == "missing_file"
    hub.resume.set()
    assert client.ask("outlines.status")["sam"] == "missing"
    assert not list(client.cache.rglob("*.incomplete"))

    assert client.ask("outlines.download")["sam"] == "installed"
    requests = len(hub.paths)
    assert (client.ask("outlines.download")["sam"], len(hub.paths)) == ("installed", requests)
