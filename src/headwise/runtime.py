"""Opens ONNX models, with ONNX Runtime's telemetry off."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from headwise.errors import InputError, UnreadableError, check_size, reading
from headwise.methods import Device

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

SHIPPED = Path(__file__).parent / "models"
MOST_MODEL_BYTES = 2**30
_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}


@dataclass(frozen=True)
class Runtime:
    """Where networks run."""

    threads: int = 1
    device: Device = "cpu"

    def __post_init__(self) -> None:
        if not isinstance(self.threads, int) or self.threads < 1:
            raise InputError(f"threads is {self.threads!r}; expected a whole number from 1")
        if self.device not in _PROVIDERS:
            raise InputError(f"device is {self.device!r}; expected cpu or cuda")

    def open(self, path: Path, content: bytes | None = None) -> InferenceSession:
        """Load the network at `path`, or the one with this `content` that came from there."""
        # Read once, as the library loads: its own call to switch telemetry off comes too late.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        # All that can be done if the calling program loaded the library first.
        onnxruntime.disable_telemetry_events()
        provider = _PROVIDERS[self.device]
        if provider not in onnxruntime.get_available_providers():
            raise InputError(
                "device is cuda, but ONNX Runtime has no CUDA provider; "
                "install onnxruntime-gpu in place of onnxruntime"
            )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self.threads
        # Spinning threads would take the core that decodes the next frame.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        # It would keep a plan for every size of picture it has ever seen.
        options.enable_mem_pattern = False
        if content is None:
            with reading(path):
                check_size(path, MOST_MODEL_BYTES)
                content = path.read_bytes()
        try:
            session = onnxruntime.InferenceSession(content, options, providers=[provider])
        except Exception as error:  # its errors share no narrower type
            raise UnreadableError(f"{path}: damaged, or not an ONNX model") from error
        # It would otherwise go on with the CPU, and only warn.
        if provider not in session.get_providers():
            raise InputError("device is cuda, but ONNX Runtime could not start CUDA")
        return session


ONE_THREAD = Runtime()
