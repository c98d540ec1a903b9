"""Choosing the device when no GPU can be used."""

from types import SimpleNamespace

import pytest
import samples
import torch
from samples import Recorder, refused

from maptriage.engine import segment
from maptriage.engine.inference import devices
from maptriage.engine.inference.devices import Device
from maptriage.engine.options import NetworkOptions
from maptriage.engine.progress import Progress


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without CUDA")
def test_without_a_usable_gpu_auto_takes_the_cpu_and_cuda_is_refused(monkeypatch):
    feedback = samples.Recorder()
    assert Device.choose(NetworkOptions(), Progress.of(feedback)).name == "cpu"
    with samples.refused("no_cuda"):
        Device.choose(NetworkOptions(device="cuda"))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert Device.choose(NetworkOptions(), Progress.of(feedback)).name == "cpu"
    assert feedback.warnings == ["cuda_fallback"]
    with samples.refused("cuda_fault"):
        Device.choose(NetworkOptions(device="cuda"))


def test_a_gpu_that_cannot_compute_is_refused_or_falls_back_to_the_cpu(photo, small, tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr("maptriage.engine.inference.devices.cuda_error", lambda: "no kernel image")
    with refused("cuda_fault", "no kernel image"):
        segment(photo, tmp_path, **{**small, "device": "cuda"})
    feedback = Recorder()
    assert segment(photo, tmp_path, feedback=feedback, **{**small, "device": "auto"}).sheets
    assert feedback.warnings == ["cuda_fallback"]


@pytest.mark.parametrize(("stated", "expected"), [("None", False), ("'13.0'", True)])
def test_with_a_driver_only_a_gpu_build_of_torch_is_worth_importing(stated, expected, tmp_path, monkeypatch):
    (tmp_path / "version.py").write_text(f"cuda: Optional[str] = {stated}\nhip: Optional[str] = None\n")
    monkeypatch.setattr(devices, "has_nvidia_driver", lambda: True)
    monkeypatch.setattr(devices, "find_spec", lambda name: SimpleNamespace(origin=tmp_path / "__init__.py"))
    assert devices._may_have_gpu() == expected
