"""The zip, by the rules and with the scanners of QGIS's plugin repository."""

import ast
import configparser
import json
import re
import subprocess
import sys
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
import tomllib
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from maptriage.engine.messages.progress_steps import STEPS
from scripts import plugin_zip, translations


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return plugin_zip.build(tmp_path_factory.mktemp("dist"))


@pytest.fixture(scope="module")
def unpacked(archive):
    with zipfile.ZipFile(archive) as files:
        files.extractall(archive.parent / "unpacked")
    return archive.parent / "unpacked"


def test_the_zip_meets_the_rules(archive, unpacked):
    assert archive.stat().st_size <= 25_000_000
    with zipfile.ZipFile(archive) as files:
        for entry in files.infolist():
            assert re.fullmatch(r"maptriage(/[\w-][\w.-]*)+", entry.filename)
            assert not re.search(r"__pycache__|\.(pyc|exe|dll|so|dylib|sh|bat|cmd|whl)$", entry.filename)
            assert not entry.external_attr >> 16 & 0o111
    metadata = configparser.ConfigParser()
    metadata.read(unpacked / "maptriage/metadata.txt", encoding="utf-8")
    fields = "name description about version qgisMinimumVersion author email homepage tracker repository"
    assert all(metadata["general"][name] for name in fields.split())
    for name in ("LICENSE", "i18n/maptriage_ko.qm", "resources/starter/model.safetensors", metadata["general"]["icon"]):
        assert (unpacked / "maptriage" / name).stat().st_size


def scan(folder, tool, *arguments):
    command = [Path(sys.executable).with_name(tool), *arguments]
    return json.loads(subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=False).stdout)


def test_bandit_finds_nothing_at_any_severity(unpacked):
    """The site runs it on the whole zip, honours "# nosec", and blocks the upload for any finding."""
    bandit = scan(unpacked, "bandit", "-r", ".", "-f", "json", "--quiet")
    assert [(found["filename"], found["line_number"], found["test_id"]) for found in bandit["results"]] == []
    assert bandit["errors"] == []
    assert bandit["metrics"]["_totals"]["loc"] > 5000


def test_each_waiver_names_a_rule_that_the_site_lets_authors_skip(unpacked):
    assert not list(unpacked.rglob(".bandit"))
    for path in unpacked.rglob("*.py"):
        waived = re.findall(r"#\s*nosec(.*)", path.read_text(encoding="utf-8"))
        assert set(waived) <= {" B404", " B405", " B603", " B608"}, path


def test_no_secret_is_found(unpacked):
    assert scan(unpacked, "detect-secrets", "scan", "--no-verify", "--all-files", ".")["results"] == {}


def test_the_pins_meet_the_packages_own_requirements(root):
    lines = (root / "resources/requirements.txt").read_text().splitlines()
    pins = {item.name: next(iter(item.specifier)).version for item in map(Requirement, lines)}
    for needed in map(Requirement, tomllib.loads((root / "pyproject.toml").read_text())["project"]["dependencies"]):
        assert pins[canonicalize_name(needed.name)] in needed.specifier


def test_the_pins_hold_every_library_that_the_engine_imports(root):
    """Dask is the extra "cluster", which the plugin does not use."""
    imported = set()
    for path in root.glob("engine/**/*.py"):
        imported.update(
            re.findall(r"(?m)^ *(?:import (\w+)[\w. ]*$|from (\w+)[\w.]* import )", path.read_text("utf-8"))
        )
    libraries = {plain or source for plain, source in imported} - {*sys.stdlib_module_names, "dask", "distributed"}
    pins = {Requirement(line).name for line in (root / "resources/requirements.txt").read_text().splitlines()}
    owners = packages_distributions()
    assert len(libraries) > 10
    assert [name for name in libraries if not pins & set(map(canonicalize_name, owners.get(name, ())))] == []


def test_no_string_is_missing_from_a_translation(tmp_path):
    (korean,) = translations.CATALOGUES
    assert list(translations.faults(korean)) == []
    gap = tmp_path / "gap.ts"
    gap.write_text(korean.read_text(encoding="utf-8").replace("<source>Redo<", "<source>Undone<"), encoding="utf-8")
    assert list(translations.faults(gap)) == ["missing: Redo", "no longer used: Undone"]


def test_every_progress_message_is_a_known_step(root):
    messages = set()
    for path in [*root.glob("engine/**/*.py"), *root.glob("ui/**/*.py")]:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "part" and len(node.args) == 3:
                text = node.args[2]
                parts = text.values if isinstance(text, ast.JoinedStr) else [text]
                messages.add(re.sub("_+", "_", "".join(x.value if isinstance(x, ast.Constant) else "_" for x in parts)))
    assert len(messages) > 20
    assert messages - {"_"} <= {re.sub(r"\{\d\}", "_", step) for step in STEPS}
