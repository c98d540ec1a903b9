"""Jobs on a real Dask cluster, which the tests share.

The tests that need torch come before those that kill workers, because a restarted worker must import it again.
"""

import json
import os
import socket
import sqlite3
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

import clusters
import distributed
import numpy as np
import predictions
import pytest
import samples
from rasterio.transform import from_origin
from samples import Recorder, listing, read, refused, write

from maptriage.engine import Cancelled, evaluate, run, segment
from maptriage.engine.cli import main
from maptriage.engine.cluster import connect, worker, worker_pool
from maptriage.engine.cluster.executor import WorkerSetup
from maptriage.engine.cluster.factory import open_executor
from maptriage.engine.evaluation import batches, model_source
from maptriage.engine.inference import segmenter
from maptriage.engine.jobs.segment import resolve_model_path
from maptriage.engine.progress import Progress
from maptriage.engine.rasters.reading import read_tags

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it kills process groups and reads /proc")
NO_MODEL = WorkerSetup(clusters.new_state, str, [])


@pytest.fixture(scope="module")
def cluster_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("cluster")


@pytest.fixture(scope="module")
def client(cluster_folder):
    with (
        clusters.workers(cluster_folder, 2),
        clusters.scheduler(cluster_folder) as (address, _),
        distributed.Client(address, set_as_default=False, timeout=60) as client,
    ):
        yield client


@pytest.fixture
def address(client):
    client.wait_for_workers(2, timeout=120)
    return client.scheduler.address


def photos(folder, *names):
    places = (from_origin(650000 + 100 * index, 6860000, 0.5, 0.5) for index in range(len(names)))
    return [
        write(folder / f"{name}.tif", samples.scene(70, 90, seed)[0], transform=place)
        for seed, (name, place) in enumerate(zip(names, places))
    ]


def rows(queue, layer):
    with closing(sqlite3.connect(queue)) as database:
        return database.execute(f"SELECT * FROM {layer}").fetchall()


def assert_same_results(local, remote):
    assert listing(remote.queue.parent) == listing(local.queue.parent)
    assert [sheet.image for sheet in remote.sheets] == [sheet.image for sheet in local.sheets]
    for ours, theirs in zip(local.sheets, remote.sheets):
        for kind in ("classes", "runner_up", "uncertainty"):
            np.testing.assert_array_equal(read(getattr(ours, kind)), read(getattr(theirs, kind)))
            own, other = read_tags(getattr(ours, kind)), read_tags(getattr(theirs, kind))
            assert (other.signature, other.settings, other.run_id) == (own.signature, own.settings, theirs.run_id)
    for layer in ("queue", "audit"):
        assert rows(remote.queue, layer) == rows(local.queue, layer) != []


def test_a_batch_equals_a_local_one_and_a_rerun_does_what_is_missing(
    address, cluster_folder, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    samples.model(tmp_path / "my/model", temperature=None)
    ring = [[650005, 6859970], [650340, 6859970], [650340, 6859995], [650005, 6859995], [650005, 6859970]]
    crs = {"type": "name", "properties": {"name": "EPSG:2154"}}
    Path("mask.geojson").write_text(json.dumps({"type": "Polygon", "coordinates": [ring], "crs": crs}))
    images = photos(tmp_path / "in", "d", "bad", "c", "a")
    whole = images[1].read_bytes()
    images[1].write_text("no photo")
    options = {**samples.SMALL, "model": "my/model", "mask": "mask.geojson", "tile_size": 32}
    local, feedback = run(images, "local", **options), Recorder()
    with monkeypatch.context() as client:
        client.delattr(segmenter, "Segmenter")
        remote = run(images, "remote", scheduler=address, feedback=feedback, **options)
    assert_same_results(local, remote)
    assert remote.failed == local.failed != []
    assert sorted(feedback.warnings) == ["not_a_raster", "uncalibrated"]
    assert feedback.fractions == sorted(feedback.fractions)
    loads = (cluster_folder / "loads.txt").read_text().split()
    assert len(loads) == len(set(loads))

    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    assert main(["run", *map(str, images), "--out", "remote", "--scheduler", address, *flags]) == 1
    assert "1 of 4 photos failed: bad.tif" in capsys.readouterr().out
    images[1].write_bytes(whole)
    again = run(images, "remote", scheduler=address, **options)
    assert [sheet.skipped for sheet in again.sheets] == [True, False, True, True]
    assert_same_results(run(images, "local", **options), again)

    samples.model(tmp_path / "my/model", temperature=2.0)
    with refused("output_exists"):
        segment(images[0], "remote", scheduler=address, model="my/model", mask="mask.geojson", **samples.SMALL)


def test_an_evaluation_equals_a_local_one(address, small, tmp_path, monkeypatch):
    predictions.make(tmp_path, 6)
    monkeypatch.setattr(batches, "BATCH_PIXELS", 2 * np.prod(predictions.SHAPE))
    monkeypatch.setattr("maptriage.engine.jobs.evaluate.write_report", lambda *arguments: None)
    options = {**small, "replicates": 5, "refit_temperature": True, "distance": 2}
    local = predictions.metrics(tmp_path, **options)
    monkeypatch.delattr(model_source, "ModelPredictions")
    remote = predictions.metrics(tmp_path, out="remote", scheduler=address, **options)
    assert [bool(metrics["models"][0].pop("timing")) for metrics in (local, remote)] == [True, True]
    assert remote == local
    assert "scheduler" not in remote["settings"]


def test_a_folder_that_is_no_model_is_refused_with_the_usual_error(address, photo, small, dataset, tmp_path):
    (tmp_path / "empty").mkdir()
    with refused("not_a_model", "empty"):
        segment(photo, tmp_path / "out", scheduler=address, **{**small, "model": tmp_path / "empty"})
    with refused("not_a_model", "empty"):
        evaluate(dataset, tmp_path / "out", partition="val", scheduler=address, model=tmp_path / "empty")
    assert not (tmp_path / "out").exists()


def test_workers_must_see_the_inputs_and_the_results(address, photo, small, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    own = Path("/proc/self/cwd")
    with refused("not_shared", photo.name):
        segment(own / "in" / photo.name, tmp_path / "out", scheduler=address, **small)
    with refused("not_shared", own / "out"):
        segment(photo, own / "out", scheduler=address, **small)


def test_a_worker_that_is_killed_between_two_rasters_changes_nothing(address, cluster_folder, small, tmp_path):
    images = photos(tmp_path / "in", "b", "fatal", "a")
    feedback = Recorder()
    remote = run(images, tmp_path / "remote", scheduler=address, feedback=feedback, tile_size=32, **small)
    assert (cluster_folder / "killed.txt").exists()
    assert (remote.failed, feedback.warnings) == ([], [])
    assert_same_results(run(images, tmp_path / "local", tile_size=32, **small), remote)


def test_each_worker_does_one_item_at_a_time_and_a_deadly_one_fails_alone(address, tmp_path):
    progress, words = Progress.of(None), ["meet 1", "meet 2", "die", "fail", "last"]
    with open_executor(address, NO_MODEL, progress) as executor:
        first, second, deadly, failed, last = executor.map(partial(clusters.act, tmp_path), words, progress)
    assert [(word, at_once) for word, _, at_once in (first, second, last)] == [(words[i], 1) for i in (0, 1, 4)]
    assert len({first[1], second[1], os.getpid()}) == 3
    assert (deadly.code, failed.code, failed.params["cause"]) == ("worker_killed", "unexpected", "KeyError: 'fail'")


def live_states(client):
    """How many results of ``clusters.new_state`` are in the memory of all workers."""
    return sum(client.run(clusters.count_states).values())


class Interrupted(Recorder):
    def cancelled(self):
        if super().cancelled():
            raise KeyboardInterrupt


@pytest.mark.parametrize(("kind", "stop"), [(Recorder, Cancelled), (Interrupted, KeyboardInterrupt)])
def test_stopping_a_job_stops_its_tasks_and_frees_its_worker_state(address, client, tmp_path, kind, stop):
    progress = Progress.of(kind(cancel_at=0.5))
    with open_executor(address, NO_MODEL, progress) as executor:
        with pytest.raises(stop):
            list(executor.map(partial(clusters.act, tmp_path), ["endless"], progress))
        assert live_states(client) > 0
    assert listing(tmp_path) == ["stopped"]
    # A worker that was still setting up is not waited for, so it may free its state a moment later.
    clusters.until(lambda: live_states(client) == 0, seconds=20)


def test_a_client_that_just_disconnects_has_its_tasks_stopped_and_its_state_freed(
    address, client, tmp_path, monkeypatch
):
    monkeypatch.setattr(worker_pool.WorkerPool, "shutdown", lambda self: None)
    progress = Progress.of(Recorder(cancel_at=0.5))
    with open_executor(address, NO_MODEL, progress) as executor:
        with pytest.raises(Cancelled):
            list(executor.map(partial(clusters.act, tmp_path), ["endless"], progress))
        assert (listing(tmp_path), live_states(client) > 0) == ([], True)
    clusters.until(lambda: listing(tmp_path) == ["stopped"] and live_states(client) == 0, seconds=20)


def test_a_worker_with_another_model_is_left_out(address):
    feedback = Recorder()
    with open_executor(
        address, WorkerSetup(clusters.new_state, clusters.own_process, []), Progress.of(feedback)
    ) as executor:
        task = partial(clusters.act, None)
        clusters.until(lambda: list(executor.map(task, ["a"], Progress.of(None))) and feedback.warnings)
    assert feedback.warnings == ["worker_left_out"]


def test_every_process_must_have_this_version(address, client, monkeypatch):
    for code, change in (
        ("node_version", f"sys.modules['{worker.__name__}'].VERSION = '0.0.9'"),
        ("node_incomplete", f"sys.modules['{worker.__name__}'] = None"),
    ):
        client.run(exec, f"import sys, {worker.__name__} as w; sys.kept = w, w.VERSION; {change}", {})
        try:
            with refused(code, "127.0.0.1"), open_executor(address, NO_MODEL, Progress.of(None)):
                pass
        finally:
            client.run(exec, f"import sys; w, w.VERSION = sys.kept; sys.modules['{worker.__name__}'] = w", {})
    monkeypatch.setattr(worker, "VERSION", "9.0")
    with refused("node_version", address), open_executor(address, NO_MODEL, Progress.of(None)):
        pass


def test_a_scheduler_without_workers_and_one_that_dies(tmp_path, monkeypatch):
    with clusters.scheduler(tmp_path) as (address, process):
        with monkeypatch.context() as hurried:
            hurried.setattr(worker_pool, "EMPTY_SECONDS", 0)
            with refused("no_workers", address), open_executor(address, NO_MODEL, Progress.of(None)):
                pass

        class Killer(Recorder):
            def cancelled(self):
                return len(self.fractions) > 1 and process.kill()

        with refused("scheduler_lost", address), open_executor(address, NO_MODEL, Progress.of(Killer())):
            pass


def test_bad_addresses_and_a_lacking_dask(photo, tmp_path, monkeypatch):
    for text in ("127.0.0.1", "http://127.0.0.1:8787/status", "tcp://127.0.0.1:99999", "a b:1"):
        with refused("bad_scheduler", text):
            segment(photo, tmp_path / "out", scheduler=text)
    monkeypatch.setattr(connect, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for _ in ("refusing", "silent"):
            with refused("scheduler_unreachable"):
                segment(photo, tmp_path / "out", scheduler=f"127.0.0.1:{deaf.getsockname()[1]}")
            deaf.listen()
        monkeypatch.setitem(sys.modules, "distributed", None)
        monkeypatch.delitem(sys.modules, connect.__name__)
        with refused("no_dask", ".[cluster]"):
            segment(photo, tmp_path / "out", scheduler=f"127.0.0.1:{deaf.getsockname()[1]}")
    assert not (tmp_path / "out").exists()


def test_a_model_path_is_made_absolute_and_a_hub_id_is_kept(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my/model").mkdir(parents=True)
    assert resolve_model_path("my/model") == str(tmp_path / "my/model")
    assert resolve_model_path("org/name@refs/pr/1") == "org/name@refs/pr/1"
    with refused("missing_file", tmp_path / "my/lacking"):
        resolve_model_path("my/lacking")
