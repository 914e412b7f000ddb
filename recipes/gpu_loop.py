"""Training on a GPU, which learns from crops many times faster than the processors can draw them.

So they fill a pool on the GPU, oldest first, and each crop is drawn from it several times.
"""

import gc
import mmap
import multiprocessing
import time
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path
from random import Random

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from recipes.loop import WARM_UP, load, save
from recipes.optimiser import Optimiser, rate_share

DEVICE = "cuda"
CHUNK, TRAYS, FIRST_CHUNKS, POOL_BYTES = 1024, 6, 50, 24 * 2**30
# A recorded step runs with no Python between its kernels, but its rate is fixed. So a run is
# cut into stretches, each recorded anew.
STRETCHES = 40


def _shared(copies: int, like: np.ndarray) -> np.ndarray:
    return np.ndarray((copies, *like.shape), like.dtype, mmap.mmap(-1, copies * like.nbytes))


class Pool:
    """The latest examples from `workers` processes. Make it before anything else uses the GPU."""

    def __init__(
        self, draw: Callable[[Random, int], Sequence[np.ndarray]], workers: int, seed: int
    ) -> None:
        cv2.setNumThreads(1)
        torch.set_num_threads(1)
        forks, trays = multiprocessing.get_context("fork"), TRAYS * workers
        # Only a tray's number goes through a queue: pipes are too slow for the crops themselves.
        self._trays = [_shared(trays, part) for part in draw(Random(seed), CHUNK)]
        self._free, self._ready, self.drawn = forks.Queue(), forks.Queue(), 0

        def supply(worker: int) -> None:
            for number in count():
                parts, tray = draw(Random(f"{seed} {worker} {number}"), CHUNK), self._free.get()
                for store, part in zip(self._trays, parts, strict=True):
                    store[tray] = part
                self._ready.put(tray)

        # Or collecting garbage would copy every label into every worker.
        gc.freeze()
        for worker in range(workers):
            forks.Process(target=supply, args=(worker,), daemon=True).start()
        for tray in range(trays):
            self._free.put(tray)
        parts = [torch.from_numpy(store[0]) for store in self._trays]
        self._room = POOL_BYTES // parts[0].nbytes * CHUNK
        self._parts = [p.new_empty(self._room, *p.shape[1:], device=DEVICE) for p in parts]
        self._filled = torch.zeros((), dtype=torch.long, device=DEVICE)
        self.take(FIRST_CHUNKS)

    def take(self, chunks: int | None = None) -> None:
        """Take in so many chunks, or those that are ready."""
        for _ in range(chunks or self._ready.qsize()):
            start, tray = self.drawn % self._room, self._ready.get()
            for part, store in zip(self._parts, self._trays, strict=True):
                part[start : start + CHUNK].copy_(torch.from_numpy(store[tray]))
            self._free.put(tray)
            self.drawn += CHUNK
        self._filled.fill_(min(self.drawn, self._room))

    def batch(self, size: int) -> list[Tensor]:
        """Examples at random."""
        chosen = torch.randint(2**62, (size,), device=DEVICE) % self._filled
        return [part[chosen] for part in self._parts]


def _recorded(step: Callable[[], None]) -> Callable[[], None]:
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=torch.cuda.current_stream()):
        step()
    return graph.replay


def train_on_gpu(
    network: nn.Module,
    pool: Pool,
    loss: Callable[..., Tensor],
    validate: Callable[[], str],
    checkpoint: Path,
    minutes: float,
    batch: int,
    rate: float,
) -> None:
    """Train for so many minutes. `loss` takes the parts of a batch.

    It starts from a checkpoint of the same name ending in `.start`, if there is one.
    """
    torch.backends.cudnn.benchmark = True
    if (start := checkpoint.with_suffix(".start")).exists():
        load(network, start)
    optimiser, share = Optimiser(network.to(DEVICE), rate), 0.0
    # Steps cannot be recorded on the default stream.
    gpu = torch.get_device_module(DEVICE)
    gpu.synchronize()
    gpu.set_stream(gpu.Stream())

    def step() -> None:
        network.train().zero_grad()
        with torch.autocast(DEVICE, torch.bfloat16, cache_enabled=False):
            value = loss(*pool.batch(batch))
        optimiser.step(value, share)

    for steps in range(1, WARM_UP + 1):
        share = steps / WARM_UP
        step()
        pool.take()
    started = time.monotonic()
    for stretch in range(1, STRETCHES + 1):
        share = rate_share((stretch - 0.5) / STRETCHES)
        replay = _recorded(step)
        while time.monotonic() - started < 60 * minutes * stretch / STRETCHES:
            for _ in range(30):
                replay()
            steps += 30
            pool.take()
            gpu.synchronize()
        if stretch % 5 == 0:
            save({"network": network.state_dict()}, checkpoint)
            network.eval()
            with torch.no_grad():
                print(f"{steps} steps, {pool.drawn} crops drawn, {validate()}", flush=True)
