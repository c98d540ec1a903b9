import json

import pytest
import torch

from maptriage.engine.cli import main
from maptriage.engine.jobs import doctor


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
    monkeypatch.setattr(torch.version, "cuda", built_for)
    monkeypatch.setattr(torch, "ones", fail)
    assert reason in doctor._why_no_cuda()
