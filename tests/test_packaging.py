"""MapTriage as pip installs it, run away from the checkout."""

import configparser
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile

import pytest
import samples

import maptriage


def call(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture(scope="module")
def repository(root, tmp_path_factory):
    """The working tree as a repository of its own, under a name that is not the package's."""
    folder = tmp_path_factory.mktemp("source") / "map-triage"
    shutil.copytree(root, folder, ignore=shutil.ignore_patterns(".*", "build", "dist", "demo", "*.egg-info", "*.pyc"))
    call("git", "init", "--quiet", cwd=folder)
    call("git", "add", ".", cwd=folder)
    call("git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "commit", "-qm", "Test", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    """Built by way of a source distribution, which must therefore be complete too."""
    folder = tmp_path_factory.mktemp("dist")
    call(sys.executable, "-m", "build", "--outdir", folder, repository)
    return next(folder.glob("*.whl"))


def test_the_wheel_has_every_module_and_no_test(wheel, repository):
    with zipfile.ZipFile(wheel) as archive:
        packed = {name.removeprefix("maptriage/") for name in archive.namelist() if name.endswith(".py")}
    modules = {path.relative_to(repository).as_posix() for path in repository.rglob("*.py")}
    assert packed == {name for name in modules if not name.startswith(("tests/", "scripts/", "benchmarks/"))}


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_the_main_job(source, wheel, repository, tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    python = tmp_path / "env/bin/python"
    target = wheel if source == "wheel" else f"git+{repository.as_uri()}"
    call(sys.executable, "-m", "pip", "--python", python, "install", "--quiet", "--no-deps", target)
    # The dependencies are borrowed. A folder named this way does not bring its editable installs along.
    (packages,) = (tmp_path / "env/lib").glob("python*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert call(python, "-c", "import maptriage; print(maptriage.__file__)", cwd=tmp_path).startswith(str(packages))

    samples.write(tmp_path / "a.tif", samples.scene()[0])
    assert "Units: 1" in call(tmp_path / "env/bin/maptriage", "run", "a.tif", "--out", "out", cwd=tmp_path)
    assert samples.listing(tmp_path / "out") == ["a_classes.tif", "a_runner_up.tif", "a_uncertainty.tif", "queue.gpkg"]


def test_the_plugin_and_the_package_have_one_version(root):
    metadata = configparser.ConfigParser()
    metadata.read(root / "metadata.txt", encoding="utf-8")
    assert metadata["general"]["version"] == maptriage.__version__
    assert (root / metadata["general"]["icon"]).is_file()
