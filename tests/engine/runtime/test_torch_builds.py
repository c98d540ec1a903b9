import platform

import pytest
from samples import refused

from maptriage.engine.runtime import torch_builds
from maptriage.engine.runtime.torch_builds import Build, builds_to_try

CPU, CUDA = Build("cpu", False), Build("auto", True)
WITH, WITHOUT = Build(None, True), Build(None, False)


@pytest.mark.parametrize(
    ("system", "machine", "driver", "expected"),
    [
        ("Linux", "x86_64", False, [[CPU, WITH], [CPU], [CUDA, WITH], [WITH]]),
        ("Linux", "aarch64", True, [[CUDA, WITH], [CPU], [CUDA, WITH], [WITH]]),
        ("Windows", "AMD64", False, [[WITHOUT], [WITHOUT], [CUDA], [WITHOUT]]),
        ("Windows", "AMD64", True, [[CUDA, WITHOUT], [WITHOUT], [CUDA], [WITHOUT]]),
        ("Darwin", "arm64", False, [[WITHOUT], [WITHOUT], "setup_no_cuda", [WITHOUT]]),
        ("Darwin", "x86_64", False, ["setup_platform"] * 4),
    ],
)
def test_each_system_gets_its_build(system, machine, driver, expected, monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: system)
    monkeypatch.setattr(platform, "machine", lambda: machine)
    monkeypatch.setattr(torch_builds, "has_nvidia_driver", lambda: driver)
    for wanted, outcome in zip(torch_builds.BUILDS, expected, strict=True):
        if isinstance(outcome, str):
            with refused(outcome):
                builds_to_try(wanted)
        else:
            assert builds_to_try(wanted) == outcome
