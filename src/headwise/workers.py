"""Spreads a run's files over local processes or a Dask cluster, and keeps their order."""

import multiprocessing
import os
import pickle
import signal
import threading
import zlib
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from itertools import batched, islice
from pathlib import Path
from typing import Any

import cv2

from headwise.batch import Step, Task, Work, process
from headwise.errors import InputError, require_extra
from headwise.estimator import Estimator
from headwise.media.photos import allow_large_photos
from headwise.media.sources import is_video

# Photos are handed out several at a time, since one takes about as long as handing it out.
_PHOTOS = 32
_STEPS_A_PACKET = 256
# Shares handed out for each worker, so that one long video does not leave the others idle.
_AHEAD = 8

# Hands out a share of the work, and gives a function that waits for its packets.
type Submit = Callable[[Work, list[Task]], Callable[[], list[bytes]]]
type Workers = tuple[Submit, Callable[[], int]]


def spread(workers: Workers, work: Work, tasks: Iterable[Task]) -> Generator[Step]:
    """The steps that `process` would give, without their frames."""
    (submit, count), shares = workers, _shares(tasks)
    waiting: deque[Callable[[], list[bytes]]] = deque()
    while True:
        room = max(_AHEAD * max(count(), 1) - len(waiting), 0)
        waiting.extend(submit(work, share) for share in islice(shares, room))
        if not waiting:
            return
        for packet in waiting.popleft()():
            yield from pickle.loads(zlib.decompress(packet))


def _shares(tasks: Iterable[Task]) -> Iterator[list[Task]]:
    share: list[Task] = []
    for number, task in enumerate(tasks):
        share.append(task)
        # Small at first, so that a few large photos are spread too.
        if is_video(task.source) or len(share) >= min(number // 4, _PHOTOS):
            yield share
            share = []
    yield from [share] if share else []


def _do(work: Work, tasks: list[Task]) -> list[bytes]:
    """Runs on a worker. Rows are compressed, since a video's are held until it ends."""
    allow_large_photos()
    cv2.setNumThreads(work.threads or 1)
    estimator = _loaded(work, work.model.stat().st_mtime if work.model else 0)
    steps = (step._replace(frame=None) for step in process(work, estimator, tasks))
    packets = batched(steps, _STEPS_A_PACKET, strict=False)
    return [zlib.compress(pickle.dumps(packet), 1) for packet in packets]


@lru_cache(1)
def _loaded(work: Work, _model_changed: float) -> Estimator:
    return work.estimator()


@contextmanager
def local_workers(count: int) -> Iterator[Workers]:
    """Processes on this computer."""
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _stay_with_parent)
    try:
        yield (lambda work, tasks: pool.submit(_do, work, tasks).result), lambda: count
    except BrokenExecutor:
        raise OSError("a worker was killed, perhaps for memory; --resume goes on") from None
    finally:
        # Waiting would mean waiting for whole videos.
        pool.terminate_workers()


def _stay_with_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, however it does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch(parent: Any) -> None:  # noqa: ANN401
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, args=(multiprocessing.parent_process(),), daemon=True).start()


@contextmanager
def cluster_workers(address: str) -> Iterator[Workers]:
    """A Dask cluster, whose workers see the files at the same paths as this computer."""
    require_extra("distributed", "cluster", "--scheduler")
    from distributed import Client, KilledWorker

    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"--scheduler: cannot reach {address} ({error})") from None

    def submit(work: Work, tasks: list[Task]) -> Callable[[], list[bytes]]:
        work = replace(work, model=work.model and work.model.absolute())
        # A partial, so that Dask does not search the arguments for tasks of its own.
        call = partial(_do, work, [_absolute(task) for task in tasks])
        return client.submit(call, pure=False).result

    with client:
        try:
            yield submit, lambda: sum(client.nthreads().values())
        except KilledWorker:
            raise OSError("workers keep dying on one file; see their logs") from None


def _absolute(task: Task) -> Task:
    assert isinstance(task.source, Path)
    return replace(task, source=task.source.absolute(), copy=task.copy and task.copy.absolute())
