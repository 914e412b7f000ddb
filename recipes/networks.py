"""The shipped networks. Plain convolutions, since those quantise well and run fastest."""

import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize

from headwise.finding.proposer import STRIDE


def _block(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    padding = (kernel - stride + 1) // 2
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Whitening(nn.Module):
    """Lets a first layer learn its filters in whitened space; it folds into them on export.

    Brightness varies so much more than fine detail that plain filters are slow to notice detail.
    """

    matrix: Tensor

    def __init__(self, layer: nn.Conv2d) -> None:
        super().__init__()
        self.kernel = layer.kernel_size
        self.register_buffer("matrix", torch.eye(layer.weight[0].numel()))
        parametrize.register_parametrization(layer, "weight", self)

    def fit(self, pictures: Tensor) -> None:
        """Measure the patches of typical pictures."""
        patches = nn.functional.unfold(pictures, self.kernel, stride=4).mT.flatten(0, 1)
        variances, axes = torch.linalg.eigh(patches.T @ patches / len(patches))
        self.matrix = 0.2 * (axes * (variances + 0.002).rsqrt()) @ axes.T

    def forward(self, weight: Tensor) -> Tensor:
        with torch.autocast(weight.device.type, enabled=False):
            filters = (weight.flatten(1) @ self.matrix).view(weight.shape)
        return filters.contiguous(memory_format=torch.channels_last)


class CropNetwork(nn.Module):
    """Crops (n, 3, side, side) in 0..1 to a few numbers: a pose, or whether it is a head."""

    def __init__(self, side: int, outputs: int) -> None:
        super().__init__()
        self.body = nn.Sequential(
            _block(3, 32, side // 16, kernel=side // 16 + 2),
            _block(32, 32),
            _block(32, 64, 2),
            _block(64, 64),
            _block(64, 64),
            _block(64, 128, 2),
            _block(128, 128),
            _block(128, 128),
            _block(128, 256, 4, kernel=4),
        )
        self.last = nn.Linear(256, outputs)
        self.whitening = Whitening(next(m for m in self.modules() if isinstance(m, nn.Conv2d)))

    def forward(self, crops: Tensor) -> Tensor:
        features = self.body(crops).flatten(1)
        with torch.autocast(crops.device.type, enabled=False):
            return torch.as_tensor(self.last(features.float()))


class FinderNetwork(nn.Module):
    """Pictures (n, 3, h, w) in 0..1 to the map that `headwise.finding.proposer` reads."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(
            _block(3, 32, STRIDE, kernel=6), _block(32, 32), _block(32, 64, 2), _block(64, 64)
        )
        self.wide = nn.Sequential(
            _block(64, 96, 2),
            _block(96, 96),
            _block(96, 96),
            _block(96, 64, kernel=1),
            nn.Upsample(scale_factor=2),
        )
        self.merge = _block(64, 64)
        # Each cell answers for its four quarters: a fine grid at the price of a coarse one.
        self.last = nn.Conv2d(64, 5 * 4, 1)
        assert self.last.bias is not None
        nn.init.constant_(self.last.bias[:4], -5)

    def forward(self, pictures: Tensor) -> Tensor:
        fine = self.fine(pictures)
        features = self.merge(fine + self.wide(fine))
        with torch.autocast("cpu", enabled=False):
            return torch.as_tensor(self.last(features.float()))
