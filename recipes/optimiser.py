"""One step of learning, the same on a processor and on a GPU."""

import torch
from torch import Tensor, nn

# Elsewhere bfloat16 is emulated, many times slower than float32.
CPU_HAS_BFLOAT16 = torch.cpu._is_avx512_bf16_supported()


class Muon(torch.optim.Optimizer):
    """Keller Jordan's Muon. PyTorch's own takes only matrices, and always works in bfloat16."""

    def __init__(self, weights: list[nn.Parameter], rate: float) -> None:
        super().__init__(weights, {"lr": rate})

    @torch.no_grad()
    def step(self) -> None:
        """Move each weight along its momentum, with every singular value made about the same."""
        rate = self.param_groups[0]["lr"]
        for weight in self.param_groups[0]["params"]:
            matrix, slope, state = _flat(weight), _flat(weight.grad), self.state[weight]
            if not state:
                state["momentum_buffer"] = torch.zeros_like(slope)
            ahead = slope.lerp(state["momentum_buffer"].lerp_(slope, 0.05), 0.95)
            # This scale makes a step as long as Adam's at the same rate.
            length = 0.2 * rate * max(matrix.shape) ** 0.5
            matrix.mul_(1 - 0.05 * rate).sub_(_orthogonal(ahead), alpha=length)


class Optimiser:
    """Muon for a network's inner layers, since it needs far fewer steps, and Adam for the rest."""

    def __init__(self, network: nn.Module, rate: float) -> None:
        for weight in network.parameters():
            if weight.dim() == 4:
                weight.data = weight.data.contiguous(memory_format=torch.channels_last)
        learnt = [weight for weight in network.parameters() if weight.requires_grad]
        self._rate, inner = rate, [weight for weight in learnt if weight.dim() > 1][1:-1]
        outer = [weight for weight in learnt if all(weight is not w for w in inner)]
        on_gpu = outer[0].is_cuda
        self.parts = [
            Muon(inner, rate),
            torch.optim.AdamW(
                outer, rate, (0.9, 0.98), weight_decay=0, fused=on_gpu, capturable=on_gpu
            ),
        ]

    def step(self, loss: Tensor, share: float) -> None:
        """Move the weights down the slope of `loss`, at this share of the full rate."""
        torch.autograd.backward(loss)
        for part in self.parts:
            part.param_groups[0]["lr"] = self._rate * share
            part.step()


def rate_share(progress: float) -> float:
    """The full rate for the first part of a run, then a steady fall to almost nothing."""
    return min(1, (1 - progress) / 0.7 + 0.005)


def _orthogonal(matrix: Tensor) -> Tensor:
    """Five rounds of Newton and Schulz's iteration."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    if matrix.is_cuda or CPU_HAS_BFLOAT16:
        matrix = matrix.bfloat16()
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(
            gram.addmm(gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445
        )
    return matrix


def _flat(weight: Tensor) -> Tensor:
    return weight.movedim(1, -1).view(len(weight), -1)
