"""Opening an ONNX Runtime session on the CPU, with the library's telemetry turned off."""

from __future__ import annotations

import os
from typing import Any


def cpu_session(content: bytes, threads: int, spinning: bool = False) -> Any:
    """Return a session for the ONNX model in ``content``, in which a run uses ``threads`` threads.

    With ``spinning``, they stay busy after a run, which slows down any other work.
    """
    # By default the library reports to Microsoft. It reads the variable as it loads, and Windows' own tracing needs the
    # call as well.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.load_model_format", "ONNX")
    options.add_session_config_entry("session.intra_op.allow_spinning", str(int(spinning)))
    return onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"], enable_fallback=False)
