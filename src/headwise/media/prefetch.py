"""Decodes the next frames while the current one is worked on."""

from collections import deque
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

AHEAD = 2


def prefetch[T](items: Generator[T]) -> Generator[T]:
    """The same items and errors, in order, made a few ahead on another thread."""
    with closing(items), ThreadPoolExecutor(1, "headwise-decode") as pool:

        def step() -> T | None:
            return next(items, None)

        waiting = deque(pool.submit(step) for _ in range(AHEAD))
        while (item := waiting.popleft().result()) is not None:
            waiting.append(pool.submit(step))
            yield item
