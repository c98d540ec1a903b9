import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import samples
from platforms import WINDOWS, not_on_windows, read_only
from samples import listing, write

from maptriage.engine.cli import main

COMMAND = Path(sys.executable).with_name("maptriage")
PIXELS = samples.scene(300, 300)[0]


@pytest.fixture
def cli(capfd):
    def call(*words):
        capfd.readouterr()
        return main([str(word) for word in words]), *capfd.readouterr()

    return call


@pytest.fixture
def flags(small):
    return [f"--{name}={value}" for name, value in small.items()]


def cut(path):
    write(path, PIXELS, crs=None, transform=None).write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def test_run_writes_json_lines(cli, photo, flags, tmp_path):
    options = ["--measures", "msp", "--measures", "std", "--policy", "paper", "--tile-size", 50]
    status, out, _ = cli("run", photo, "--out", tmp_path / "out", "--json", *options, *flags)
    *progress, result = map(json.loads, out.splitlines())
    assert (status, {event["event"] for event in progress}, progress[-1]["fraction"]) == (0, {"progress"}, 1)
    assert (result["event"], result["units"], result["queue"]) == ("result", 6, str(tmp_path / "out" / "queue.gpkg"))
    assert len(samples.read(result["sheets"][0]["uncertainty"])) == 4


def test_segment_then_queue_print_what_they_wrote(cli, flags, tmp_path):
    name = "[bold]é" if WINDOWS else "[bold]é :smile:"
    photo, classes = write(tmp_path / f"{name}.tif", PIXELS[:, :70]), tmp_path / f"{name}_classes.tif"
    status, out, err = cli("segment", photo, "--out", tmp_path, *flags)
    assert (status, out.splitlines()[0], err) == (0, f"Wrote {classes}", "")
    assert "Units: 2, covering 21,000 pixels" in cli("queue", classes, "--out", tmp_path / "q.gpkg")[1]
    assert cli("queue", classes, "--out", tmp_path / "q.gpkg")[1].startswith("Kept")


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("missing.tif", lambda path: None, "does not exist"),
        ("cut.tif", cut, "cut short"),
        ("cut.png", cut, "cut short"),
        ("cut.jpg", cut, "cut short"),
        ("empty.tif", Path.touch, "not a raster"),
        ("notes.tif", lambda path: path.write_text("not a picture"), "not a raster"),
        ("folder.tif", Path.mkdir, "not a raster"),
        ("grey.tif", lambda path: write(path, PIXELS[0]), "has 1 band(s)"),
    ],
)
def test_a_bad_photo_gives_one_message_and_no_output(name, make, cause, cli, flags, tmp_path):
    make(tmp_path / name)
    status, out, err = cli("run", tmp_path / name, "--out", tmp_path / "new" / "out", *flags)
    (message,) = err.splitlines()
    assert (status, out) == (2, "")
    assert message.startswith(f"Error: {tmp_path / name}")
    assert cause in message
    assert not (tmp_path / "new").exists()


def test_an_unwritable_folder_gives_one_message(cli, photo, flags, tmp_path):
    (locked := tmp_path / "locked").mkdir()
    for folder in (locked, locked / "out", photo / "out"):
        with read_only(locked):
            status, _, err = cli("run", photo, "--out", folder, *flags)
        (message,) = err.splitlines()
        assert (status, message.startswith(f"Error: {folder} cannot be written")) == (2, True)


@not_on_windows("Windows has no limit on a process's file size, which stands for a full disk here")
def test_a_full_disk_gives_one_message_and_no_output(flags, tmp_path):
    import resource

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    command = [COMMAND, "run", write(tmp_path / "a.tif", PIXELS), "--out", tmp_path / "out", *flags]
    done = subprocess.run(command, preexec_fn=limit_files, capture_output=True, text=True, check=False)
    assert (done.returncode, listing(tmp_path)) == (2, ["a.tif"])
    assert "a_uncertainty.tif cannot be written" in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr


def test_a_partly_failed_batch_has_status_1(cli, photo, flags, tmp_path):
    status, out, err = cli("run", photo, tmp_path / "gone.tif", "--out", tmp_path / "out", *flags)
    assert (status, err.count("\n"), "gone.tif does not exist" in err) == (1, 1, True)
    assert "1 of 2 photos failed: gone.tif" in out


@pytest.mark.parametrize(
    ("words", "code"),
    [
        ("run a.tif", "usage"),
        ("run a.tif --out o --colour red", "usage"),
        ("run a.tif --out o --passes many", "option_number"),
        ("queue a.tif --out q.gpkg --policy best", "option_choice"),
        ("train data --legend gone.csv --out m", "missing_file"),
        ("calibrate data --model gone --out m", "missing_file"),
    ],
)
def test_errors_come_as_json_too(words, code, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, out, err = cli(*words.split(), "--json")
    event = json.loads(out.splitlines()[-1])
    assert (status, event["event"], event["code"], err, listing(tmp_path)) == (2, "error", code, "", [])


def test_help_loads_no_heavy_library():
    script = "import sys; from maptriage.engine.cli import main; main(['run', '-h']); print(*sys.modules)"
    words = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "--tile-size" in words
    assert not {"torch", "rasterio"} & set(words)


def test_commands_without_a_neural_network_do_not_load_torch(dataset, legend, tmp_path):
    labels = samples.scene()[1]
    write(tmp_path / "map.tif", labels)
    write(tmp_path / "stored" / "2.tif", np.random.default_rng(0).dirichlet([1] * 3, (96, 120)).transpose(2, 0, 1))
    write(tmp_path / "chances.tif", (samples.CODES[:, None, None] == labels) * np.float32(0.7) + 0.1)
    lines = [
        "queue map.tif --legend legend.csv --policy boundary --out alone.gpkg",
        "queue map.tif --probability-raster chances.tif --legend legend.csv --unit polygon --out q.gpkg",
        "simulate q.gpkg --reference map.tif --out sim",
        "apply sim/q.gpkg --out map",
        "report sim/q.gpkg --out map",
        "estimate map/sample.csv --strata map/strata.csv",
        "split data --out manifest.csv",
        "evaluate data --partition val --predictions stored --legend legend.csv --replicates 0 --out scores",
    ]
    script = (
        "import sys; from maptriage.engine.cli import main\n"
        "for line in sys.argv[1:]: assert main(line.split()) == 0 and 'torch' not in sys.modules, line"
    )
    done = subprocess.run([sys.executable, "-c", script, *lines], cwd=tmp_path, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()


@not_on_windows("Windows has no signals, and Ctrl-C needs a console")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_command_leaves_nothing(stop, flags, tmp_path):
    photo = write(tmp_path / "a.tif", PIXELS.repeat(8, 1).repeat(8, 2))
    command = [COMMAND, "run", photo, "--out", tmp_path / "out", "--json", *flags]
    # A shell's background jobs inherit an ignored SIGINT.
    default = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=default) as process:
        next(line for line in process.stdout if b"Segmenting" in line)
        process.send_signal(stop)
        assert b"Traceback" not in process.communicate()[1]
    assert (process.returncode, listing(tmp_path)) == (130, ["a.tif"])


def test_from_photos_to_a_report(cli, flags, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate("ab"):
        for folder, values in zip(("image", "label"), samples.scene(seed=seed)):
            write(tmp_path / folder / f"{name}.png", values, crs=None, transform=None)
    assert cli("run", "image/a.png", "image/b.png", "--out", "job", "--unit", "polygon", *flags)[0] == 0
    status, out, _ = cli(
        "simulate", "job/queue.gpkg", "--reference", "label/b.png", "label/a.png", "--out", "sim", "--json"
    )
    simulated = json.loads(out.splitlines()[-1])
    wrong = sum((samples.read(f"job/{x}_classes.tif") != samples.read(f"label/{x}.png")).sum() for x in "ab")
    assert (status, set(simulated["capture_at_20"])) == (0, {"fixed", "random", "oracle", "learning"})
    assert simulated["wrong_pixels"] == simulated["met_pixels"] == wrong
    assert f"changed {simulated['fixed_pixels']:,} pixels" in cli("apply", "sim/queue.gpkg", "--out", "map")[1]
    assert "Against the target of 10.0%: pass" in cli("report", "sim/queue.gpkg", "--out", "map", "--target", 0.1)[1]
    words = ("estimate", "map/sample.csv", "--strata", "map/strata.csv")
    assert "Producer's accuracy" in cli(*words)[1]
    estimated = json.loads(cli(*words, "--json")[1].splitlines()[-1])
    assert (
        estimated["overall_accuracy"] == json.loads(Path("map/report.json").read_bytes())["after"]["overall_accuracy"]
    )
    assert list(estimated["classes"]["Road"]["area_share"]) == ["estimate", "se", "low", "high"]
