import os
import platform
import sys

import pytest
import torch
from samples import refused

from maptriage.engine.runtime import gpus, platforms, torch_builds
from maptriage.engine.runtime.gpus import Gpu
from maptriage.engine.runtime.torch_builds import Build, builds_to_try

CPU, CUDA, CU126 = Build("cpu", False), Build("auto", True), Build("cu126", True)
WITH, WITHOUT = Build(None, True), Build(None, False)
KEPLER, PASCAL, TURING, BLACKWELL = (3, 5), (6, 1), (7, 5), (12, 0)


@pytest.fixture
def computer(monkeypatch):
    def pretend(system, machine, cards=None, macos="15.1", kernel="24.1.0", glibc="2.36"):
        """``cards`` has each card's capability and driver. It is None where there is no driver."""
        values = {"system": system, "machine": machine, "mac_ver": (macos,), "release": kernel}
        for name, value in {**values, "libc_ver": ("glibc", glibc)}.items():
            monkeypatch.setattr(platform, name, lambda value=value: value)
        monkeypatch.setattr(platforms, "output_of", lambda _: "")
        monkeypatch.setattr(torch_builds, "has_nvidia_driver", lambda: cards is not None)
        monkeypatch.setattr(torch_builds, "nvidia_gpus", lambda: [Gpu("card", *card) for card in cards or ()])

    return pretend


@pytest.mark.parametrize(
    ("system", "machine", "cards", "expected"),
    [
        ("Linux", "x86_64", None, [[CPU, WITH], [CPU], [CUDA, WITH], [WITH]]),
        ("Linux", "aarch64", [], [[CUDA, WITH], [CPU], [CUDA, WITH], [WITH]]),
        ("Linux", "x86_64", [(PASCAL, 580)], [[CU126, WITH], [CPU], [CU126], [WITH]]),
        ("Windows", "AMD64", None, [[WITHOUT], [WITHOUT], [CUDA], [WITHOUT]]),
        ("Windows", "AMD64", [(TURING, 580)], [[CUDA, WITHOUT], [WITHOUT], [CUDA], [WITHOUT]]),
        ("Windows", "AMD64", [((7, 0), 580)], [[CU126, WITHOUT], [WITHOUT], [CU126], [WITHOUT]]),
        ("Windows", "AMD64", [(TURING, 572)], [[CU126, WITHOUT], [WITHOUT], [CU126], [WITHOUT]]),
        ("Windows", "AMD64", [(TURING, 580), (PASCAL, 580)], [[CU126, WITHOUT], [WITHOUT], [CU126], [WITHOUT]]),
        ("Windows", "AMD64", [(PASCAL, 580), (BLACKWELL, 580)], [[CUDA, WITHOUT], [WITHOUT], [CUDA], [WITHOUT]]),
        ("Windows", "AMD64", [(KEPLER, 470)], [[WITHOUT], [WITHOUT], "gpu_too_old", [WITHOUT]]),
        ("Windows", "AMD64", [(BLACKWELL, 572)], [[WITHOUT], [WITHOUT], "gpu_driver_too_old", [WITHOUT]]),
        ("Darwin", "arm64", None, [[WITHOUT], [WITHOUT], "setup_no_cuda", [WITHOUT]]),
        ("Darwin", "x86_64", None, ["setup_platform"] * 4),
    ],
)
def test_each_computer_gets_its_build(system, machine, cards, expected, computer):
    computer(system, machine, cards)
    for wanted, outcome in zip(torch_builds.BUILDS, expected, strict=True):
        if isinstance(outcome, str):
            with refused(outcome):
                builds_to_try(wanted)
        else:
            assert builds_to_try(wanted) == outcome


def test_an_old_system_is_named_even_if_it_hides_its_version(computer):
    for versions in ({"macos": "13.6"}, {"macos": "10.16", "kernel": "22.6.0"}):
        computer("Darwin", "arm64", **versions)
        with refused("setup_old_system", "macOS 14 or newer, and this computer has macOS 13."):
            builds_to_try("auto")
    computer("Darwin", "arm64", macos="10.16", kernel="23.0.0")
    assert builds_to_try("auto") == [WITHOUT]
    computer("Linux", "x86_64", glibc="2.17")
    with refused("setup_old_system", "glibc 2.17"):
        builds_to_try("auto")


def test_the_limits_are_those_of_torchs_own_table():
    table = {version: machines["x86_64"] for version, machines in torch.cuda.PYTORCH_RELEASES_CODE_CC.items()}
    assert divmod(min(table["12.6"]), 10) == gpus.OLDEST_CARD
    assert divmod(min(table["13.0"]), 10) == gpus.CUDA_13_CARD
    assert divmod(min(table["13.0"] - table["12.6"]), 10) == gpus.FIRST_CARD_WITHOUT_CU126


@pytest.mark.skipif(sys.platform == "win32", reason="a shell script stands in for nvidia-smi")
@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (
            "echo 'Quadro P2000, rev. 2, 6.1, 580.65.06'; echo 'NVIDIA H100, 9.0, 580.65'",
            (Gpu("Quadro P2000, rev. 2", PASCAL, 580), Gpu("NVIDIA H100", (9, 0), 580)),
        ),
        ("echo 'Field \"compute_cap\" is not a valid field to query.'; exit 2", ()),
        ("echo 'GRID card, [N/A], 535.1'", ()),
    ],
)
def test_the_drivers_answer_is_read(script, expected, tmp_path, monkeypatch):
    (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{script}\n")
    (tmp_path / "nvidia-smi").chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    assert gpus.nvidia_gpus.__wrapped__() == expected
