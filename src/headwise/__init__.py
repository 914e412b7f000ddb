"""Which way heads point, in photos and video.

Angles are degrees: yaw is 0 facing the camera and +90 facing the picture's right, pitch is
positive looking up, and roll is positive clockwise.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"
__all__ = ["Estimator", "Frame", "Heads", "UnreadableError", "estimate", "track"]

if TYPE_CHECKING:
    from headwise.errors import UnreadableError
    from headwise.estimator import Estimator, estimate, track
    from headwise.heads import Frame, Heads
else:

    def __getattr__(name: str) -> object:
        # Loaded on first use, so that `headwise --help` does not wait for NumPy and OpenCV.
        if name not in __all__:
            raise AttributeError(f"module 'headwise' has no attribute {name!r}")
        home = {"Frame": "heads", "Heads": "heads", "UnreadableError": "errors"}
        globals()[name] = getattr(import_module(f"headwise.{home.get(name, 'estimator')}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
