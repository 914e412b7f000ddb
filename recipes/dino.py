"""DINOv2, whose features are much the same for a render and a photo."""

from collections.abc import Callable, Iterator
from itertools import batched
from pathlib import Path
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn

from headwise.angles import Floats
from headwise.crops import Pixels, crop_heads
from recipes.loop import half_precision, save, to_tensor

FEATURES = 384
_MEAN, _DEVIATION = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]


def _pretrained() -> nn.Module:
    from transformers import AutoModel

    return cast(nn.Module, AutoModel.from_pretrained("facebook/dinov2-small", dtype=torch.float32))


class TunedDino(nn.Module):
    """All of DINOv2 with a new last layer: a judge or a tutor, trained as a `CropNetwork` is."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, outputs: int, side: int = 84) -> None:
        super().__init__()
        self.side = side
        self.body, self.last = _pretrained(), nn.Linear(2 * FEATURES, outputs)
        self.body.get_submodule("embeddings").requires_grad_(False)
        self.register_buffer("mean", _MEAN)
        self.register_buffer("deviation", _DEVIATION)

    def forward(self, crops: Tensor) -> Tensor:
        crops = nn.functional.interpolate(crops, self.side, mode="bilinear")
        tokens = self.body((crops - self.mean) / self.deviation).last_hidden_state
        with torch.autocast(crops.device.type, enabled=False):
            return torch.as_tensor(self.last(torch.cat([tokens[:, 0], tokens.mean(1)], 1) / 2))


def describe(
    heads: Iterator[tuple[Pixels, Floats]],
    path: Path,
    patches: int,
    context: float,
    keep: Callable[[Tensor], Tensor],
) -> Tensor:
    """Features of pictures with head boxes, kept at `path`.

    `keep` chooses from a batch (n, 1 + patches squared, features): the whole, then each patch.
    """
    if not path.exists():
        model, features = _pretrained().eval(), []
        for batch in batched(heads, 32, strict=False):
            crops = [crop_heads(p, b[None], side=14 * patches, context=context) for p, b in batch]
            with torch.no_grad(), half_precision():
                pixels = (to_tensor(np.concatenate(crops)) - _MEAN) / _DEVIATION
                features.append(keep(model(pixels).last_hidden_state).bfloat16().clone())
        save(torch.cat(features), path)
    return torch.as_tensor(torch.load(path))
