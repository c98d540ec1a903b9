import json

import pytest
import torch

from maptriage.engine.cli import main
from maptriage.engine.jobs import doctor
from maptriage.engine.runtime import torch_builds
from maptriage.engine.runtime.gpus import Gpu


def test_doctor_reports_after_a_real_inference(capsys):
    assert main(["doctor", "--json"]) == 0
    result = json.loads(capsys.readouterr().out.splitlines()[-1])
    assert torch.__version__.startswith(result["versions"]["torch"].partition("+")[0])
    assert result["device"] == ("cuda" if torch.cuda.is_available() else "cpu")
    assert f"CUDA: {result['cuda']}" in result["report"]


@pytest.mark.parametrize(
    ("visible", "driver", "built_for", "reason"),
    [
        ("", True, "13.0", "CUDA_VISIBLE_DEVICES"),
        ("0", False, "13.0", "no NVIDIA driver"),
        ("0", True, None, "CPU build"),
        ("0", True, "13.0", "driver is too old"),
    ],
)
def test_it_says_why_cuda_is_not_in_use(visible, driver, built_for, reason, monkeypatch):
    def fail(*_, **__):
        raise RuntimeError("the driver is too old")

    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    monkeypatch.setattr(doctor, "has_nvidia_driver", lambda: driver)
    monkeypatch.setattr(doctor, "nvidia_gpus", tuple)
    monkeypatch.setattr(torch.version, "cuda", built_for)
    monkeypatch.setattr(torch, "ones", fail)
    assert reason in doctor._why_no_cuda()


@pytest.mark.parametrize(
    ("capability", "driver", "built_for", "advice"),
    [
        (
            (6, 1),
            580,
            "13.0",
            "compute capability 6.1, driver 580). Set the engine up again with the CUDA build, which",
        ),
        ((6, 1), 580, None, "takes cu126"),
        ((8, 6), 560, "13.0", "takes cu126"),
        ((12, 0), 580, "12.6", "Set the engine up again with the CUDA build."),
        ((3, 5), 470, "12.6", "A newer driver does not change that"),
        ((6, 1), 516, "12.6", "driver 525 or newer"),
        ((8, 6), 580, "13.0", "(out of memory)."),
    ],
)
def test_the_advice_suits_the_card(capability, driver, built_for, advice, monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(doctor, "has_nvidia_driver", lambda: True)
    for module in (doctor, torch_builds):
        monkeypatch.setattr(module, "nvidia_gpus", lambda: [Gpu("card", capability, driver)])
    monkeypatch.setattr(torch.version, "cuda", built_for)
    monkeypatch.setattr("maptriage.engine.inference.devices.cuda_error", lambda: "out of memory")
    assert advice in doctor._why_no_cuda()
    assert "may help" not in doctor._why_no_cuda()
