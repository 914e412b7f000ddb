"""Opens ONNX models, with ONNX Runtime's telemetry off."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from headwise.errors import UnreadableError, reading

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

SHIPPED = Path(__file__).parent / "models"


def open_network(path: Path, threads: int) -> "InferenceSession":
    """Load a network to run on `threads` CPU threads."""
    # Read once, as the library loads: its own call to switch telemetry off comes too late.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    # All that can be done if the calling program loaded the library first.
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Spinning threads would take the core that decodes the next frame.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # It would keep a plan for every size of picture it has ever seen.
    options.enable_mem_pattern = False
    with reading(path):
        model = path.read_bytes()
    try:
        return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # its errors share no narrower type
        raise UnreadableError(f"{path}: damaged, or not an ONNX model") from error
