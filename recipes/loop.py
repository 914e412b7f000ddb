"""The training loop on a processor: seeded by step, so a resumed run repeats exactly."""

import time
from collections.abc import Callable
from pathlib import Path
from random import Random

import cv2
import torch
from torch import Tensor, nn

from headwise.crops import Pixels
from recipes.optimiser import CPU_HAS_BFLOAT16, Optimiser, rate_share

SAVE_EVERY = 500
WARM_UP = 100


def to_tensor(pictures: Pixels | Tensor) -> Tensor:
    """Pictures (n, h, w, 3) as the networks take them."""
    return torch.as_tensor(pictures).permute(0, 3, 1, 2) / 255


def half_precision() -> torch.autocast:
    """bfloat16, on a processor that has it."""
    return torch.autocast("cpu", enabled=CPU_HAS_BFLOAT16)


def load(network: nn.Module, checkpoint: Path) -> None:
    """Take the weights of a run."""
    network.load_state_dict(torch.load(checkpoint, "cpu")["network"])


def save(state: object, checkpoint: Path) -> None:
    """Write whole or not at all."""
    draft = checkpoint.with_suffix(".draft")
    torch.save(state, draft)
    draft.replace(checkpoint)


def train(
    network: nn.Module,
    batch_loss: Callable[[Random], Tensor],
    validate: Callable[[], str],
    checkpoint: Path,
    steps: int,
    seed: int,
    rate: float = 0.004,
    pause_at: int | None = None,
) -> None:
    """Train for `steps`, or as far as `pause_at`, going on from `checkpoint` if it exists.

    A new run takes its first weights from a checkpoint of the same name ending in `.start`, if any.
    """
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    torch.compiler.set_stance("default")
    optimiser = Optimiser(network, rate)
    done = 0
    if checkpoint.exists():
        state = torch.load(checkpoint)
        network.load_state_dict(state["network"])
        for part, saved in zip(optimiser.parts, state["optimisers"], strict=True):
            part.load_state_dict(saved)
        done = state["step"]
    elif (start := checkpoint.with_suffix(".start")).exists():
        load(network, start)
    network.compile(dynamic=False)
    losses, started = [], time.monotonic()
    for step in range(done + 1, (pause_at or steps) + 1):
        network.train().zero_grad()
        torch.manual_seed(seed * 10**7 + step)
        with half_precision():
            loss = batch_loss(Random(f"{seed} {step}"))
        optimiser.step(loss, min(step / min(WARM_UP, steps / 14), rate_share(step / steps)))
        losses.append(loss.item())
        if step % SAVE_EVERY == 0 or step in (steps, pause_at):
            saved = [part.state_dict() for part in optimiser.parts]
            save({"network": network.state_dict(), "optimisers": saved, "step": step}, checkpoint)
            network.eval()
            with torch.no_grad(), torch.compiler.set_stance("force_eager"):
                report = validate()
            mean, seconds = sum(losses) / len(losses), time.monotonic() - started
            print(f"{step}/{steps} {seconds:.0f} s, loss {mean:.3f}, {report}", flush=True)
            losses.clear()
    network.eval()
    torch.compiler.set_stance("force_eager")
