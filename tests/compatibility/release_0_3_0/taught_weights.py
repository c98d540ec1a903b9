"""Keeps the released taught model small: its copy of the starter's weights is left out, and put back for a test.

If the starter is ever trained anew, keep its released weights here.
"""

from safetensors.numpy import load_file, save_file

from tests.compatibility.comparing import RELEASE_0_3

STARTER = RELEASE_0_3.parents[2] / "resources" / "starter" / "model.safetensors"
PREFIX = "features.starter.body."


def leave_out_starter(folder):
    """Remove the starter's tensors from a model, and return their names and types."""
    weights, starter = load_file(folder / "model.safetensors"), load_file(STARTER)
    shared = {name: weights.pop(PREFIX + name).dtype.name for name in starter if PREFIX + name in weights}
    save_file(weights, folder / "model.safetensors")
    return shared


def put_back_starter(folder, shared):
    """Undo ``leave_out_starter``. The model's hash shows that the file is then the released one, byte for byte."""
    weights, starter = load_file(folder / "model.safetensors"), load_file(STARTER)
    weights |= {PREFIX + name: starter[name].astype(kind) for name, kind in shared.items()}
    save_file(weights, folder / "model.safetensors")
    return folder
