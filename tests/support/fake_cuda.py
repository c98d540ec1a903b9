"""A GPU that only checks devices, shapes and types: every tensor that goes to CUDA becomes one of ``FakeTensorMode``.

Tensors on the CPU stay real, so that whole jobs can run. What is copied back from the GPU is made up.
"""

from contextlib import ExitStack, contextmanager, nullcontext
from unittest import mock

import torch
from torch._subclasses.fake_tensor import DynamicOutputShapeException, FakeTensor, FakeTensorMode
from torch.nn import functional
from torch.overrides import TorchFunctionMode

_LAYERS = (functional.conv2d, functional.conv_transpose2d, functional.linear)
_HOST_READS = {"item": 1.0, "__bool__": True, "__float__": 1.0, "__int__": 1}


def _on_cuda(values):
    """Return whether a call's arguments hold a tensor on the GPU, or name that device."""
    return any(
        _on_cuda(value)
        if isinstance(value, (list, tuple))
        else isinstance(value, FakeTensor) or (isinstance(value, (str, torch.device)) and str(value).startswith("cuda"))
        for value in values
    )


def _made_up(like):
    noise = torch.rand(like.shape, generator=torch.Generator().manual_seed(0))
    return noise.to(like.dtype)


class _ModeWithoutDriver(FakeTensorMode):
    avoid_device_init = True

    def __deepcopy__(self, memo):
        return self


def _replace_tensors(network, change, recurse=True):
    """Do what ``Module._apply`` does, which cannot turn a real parameter into a fake one in place."""
    for layer in network.modules():
        with torch.no_grad():
            for name, old in list(layer.named_parameters(recurse=False)):
                setattr(layer, name, torch.nn.Parameter(change(old).detach(), old.requires_grad))
        for name, old in list(layer.named_buffers(recurse=False)):
            setattr(layer, name, change(old))
    return network


class FakeGpu(TorchFunctionMode):
    """Sends each call that involves CUDA through ``FakeTensorMode``.

    Attributes:
        layers: For each convolution or linear layer that ran on the GPU, its output's type and whether it took a bias.
    """

    def __init__(self):
        super().__init__()
        self.mode, self.layers = _ModeWithoutDriver(allow_non_fake_inputs=True), []

    def __torch_function__(self, function, types, arguments=(), keywords=None):
        keywords, name = dict(keywords or {}), getattr(function, "__name__", "")
        first = arguments[0] if arguments else None
        keywords.pop("pin_memory", None)
        if name == "pin_memory":
            return first
        if name in ("tensor", "as_tensor") and not isinstance(first, FakeTensor) and _on_cuda(keywords.values()):
            real = function(*arguments, **{**keywords, "device": "cpu"})
            function, arguments, keywords = torch.Tensor.to, (self.mode.from_tensor(real), "cuda"), {}
        if name == "to" and not isinstance(first, FakeTensor) and _on_cuda([*arguments, *keywords.values()]):
            arguments = self.mode.from_tensor(first), *arguments[1:]
        if name == "copy_" and isinstance(arguments[1], FakeTensor) and not isinstance(first, FakeTensor):
            return first.copy_(_made_up(arguments[1]))
        if isinstance(first, FakeTensor):
            if name in _HOST_READS:
                return _HOST_READS[name]
            if name == "tolist":
                return _made_up(first).tolist()
            if name == "numpy":
                raise TypeError("A tensor on the GPU cannot become a numpy array.")
            if name == "unique":
                return first.flatten()[:2]
            if name == "backward":  # Autograd asks the driver for a context.
                return None
        with self.mode if name != "_parse_to" and _on_cuda([*arguments, *keywords.values()]) else nullcontext():
            try:
                result = function(*arguments, **keywords)
            except DynamicOutputShapeException:
                if name != "__getitem__" or arguments[1].device != first.device:
                    raise
                return first[arguments[1].nonzero_static(size=arguments[1].numel()).unbind(dim=1)]
        if function in _LAYERS and result.is_cuda:
            self.layers.append((result.dtype, keywords.get("bias", (*arguments, None)[2]) is not None))
        return _made_up(result) if isinstance(result, FakeTensor) and result.is_cpu else result


@contextmanager
def fake_gpu():
    """Let torch find a GPU with bf16 inside the block, and yield the ``FakeGpu``."""
    answers = {
        **dict.fromkeys(("is_available", "is_bf16_supported"), True),
        **dict.fromkeys(("memory_allocated", "memory_reserved", "current_device"), 0),
        **dict.fromkeys(("_lazy_init", "reset_peak_memory_stats", "set_rng_state", "manual_seed_all"), None),
        **{"max_memory_allocated": 2**20, "mem_get_info": (2**22, 2**22), "get_rng_state": torch.zeros(1)},
        **{name: mock.MagicMock() for name in ("Stream", "current_stream", "stream")},
    }
    with ExitStack() as patches:
        gpu = FakeGpu()
        for name, answer in answers.items():
            patches.enter_context(mock.patch.object(torch.cuda, name, mock.Mock(return_value=answer)))
        patches.enter_context(mock.patch("torch._subclasses.fake_tensor.init_gpu_context"))
        patches.enter_context(mock.patch.object(torch.Tensor, "record_stream"))
        patches.enter_context(mock.patch.object(torch.nn.Module, "_apply", _replace_tensors))
        yield patches.enter_context(gpu)
