"""Which way heads point, in photos and video.

Angles are degrees: yaw is 0 facing the camera and +90 facing the picture's right, pitch is
positive looking up, and roll is positive clockwise.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.3.0"
_HOMES = {
    "Estimator": "estimator",
    "Frame": "heads",
    "Heads": "heads",
    "UnreadableError": "errors",
    "draw_abstractions": "pictures",
    "draw_model": "pictures",
    "estimate": "estimator",
    "find_looks": "answers",
    "load_model": "pose.model_files",
    "save_model": "pose.model_files",
    "track": "estimator",
    "train": "training.trainer",
}

if TYPE_CHECKING:
    from headwise.answers import find_looks as find_looks
    from headwise.errors import UnreadableError as UnreadableError
    from headwise.estimator import Estimator as Estimator
    from headwise.estimator import estimate as estimate
    from headwise.estimator import track as track
    from headwise.heads import Frame as Frame
    from headwise.heads import Heads as Heads
    from headwise.pictures import draw_abstractions as draw_abstractions
    from headwise.pictures import draw_model as draw_model
    from headwise.pose.model_files import load_model as load_model
    from headwise.pose.model_files import save_model as save_model
    from headwise.training.trainer import train as train
else:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        # Loaded on first use, so that `headwise --help` does not wait for NumPy and OpenCV.
        if name not in _HOMES:
            raise AttributeError(f"module 'headwise' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"headwise.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*_HOMES, "__version__"]
