"""One step of learning, the same on a processor and on a GPU."""

import torch
from torch import Tensor, nn


class Optimiser:
    """Muon for a network's inner layers, since it needs far fewer steps, and Adam for the rest."""

    def __init__(self, network: nn.Module, rate: float) -> None:
        for weight in network.parameters():
            if weight.dim() == 4:
                weight.data = weight.data.contiguous(memory_format=torch.channels_last)
        learnt = [weight for weight in network.parameters() if weight.requires_grad]
        self._rate, self._inner = rate, [weight for weight in learnt if weight.dim() > 1][1:-1]
        outer = [weight for weight in learnt if all(weight is not w for w in self._inner)]
        # Muon takes only matrices.
        self._views = [_flat(weight.data) for weight in self._inner]
        on_gpu = outer[0].is_cuda
        self.parts = [
            torch.optim.Muon(self._views, rate, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(
                outer, rate, (0.9, 0.98), weight_decay=0, fused=on_gpu, capturable=on_gpu
            ),
        ]

    def step(self, loss: Tensor, share: float) -> None:
        """Move the weights down the slope of `loss`, at this share of the full rate."""
        torch.autograd.backward(loss)
        for view, weight in zip(self._views, self._inner, strict=True):
            assert weight.grad is not None
            view.grad = _flat(weight.grad)
        for part in self.parts:
            part.param_groups[0]["lr"] = self._rate * share
            part.step()


def rate_share(progress: float) -> float:
    """The full rate for the first part of a run, then a steady fall to almost nothing."""
    return min(1, (1 - progress) / 0.7 + 0.005)


def _flat(weight: Tensor) -> Tensor:
    return weight.movedim(1, -1).view(len(weight), -1)
