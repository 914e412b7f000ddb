"""CPU time beside the peers, taking turns in one process on one thread.

The peers' side counts only their networks; headwise's side is the whole public call.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from headwise import Estimator
from headwise.angles import Floats
from headwise.boxes import boxes_around
from headwise.evaluation.tables import Table
from headwise.media.videos import read_video
from recipes.peers import FsaNet, YuNet

TURNS = 15
type Work = Callable[[], object]


def _race(ours: Work, theirs: Work, repeats: int) -> list[float]:
    """Median milliseconds for each side, and their ratio."""

    def milliseconds(work: Work) -> float:
        started = time.process_time()
        for _ in range(repeats):
            work()
        return 1000 * (time.process_time() - started) / repeats

    ours(), theirs()
    a, b = np.median([(milliseconds(ours), milliseconds(theirs)) for _ in range(TURNS)], axis=0)
    return [a, b, b / a]


def beside_peers(estimator: Estimator, data: Path) -> Iterator[Table]:
    """The five races."""
    with closing(read_video(data / "vtest.avi")) as frames:
        image = next(frames).image
    rng, fsanet, yunet = np.random.default_rng(0), FsaNet(data), YuNet(data)
    face, scene = fsanet.feed(image, np.array([100, 100, 164, 164])), yunet.feed(image)

    def boxes(count: int, smallest: int, largest: int) -> Floats:
        middles = rng.uniform((64, 64), (704, 512), (count, 2))
        return boxes_around(middles, rng.uniform(smallest, largest, (count, 1)) * (0.85, 1))

    def poses(count: int) -> object:
        return [network.run(None, face) for _ in range(count) for network in fsanet.networks]

    def pipeline() -> object:
        return yunet.network.run(None, scene), poses(6)

    def given(heads: Floats, repeats: int) -> list[float]:
        return _race(lambda: estimator.estimate(image, heads), lambda: poses(len(heads)), repeats)

    rows = {
        "32 given heads of 8 to 24 pixels": given(boxes(32, 8, 24), 10),
        "one such head": given(boxes(1, 8, 24), 200),
        "32 given heads of 32 to 128 pixels": given(boxes(32, 32, 128), 10),
        "a PETS frame as a still": _race(lambda: estimator.estimate(image), pipeline, 10),
    }
    with closing(estimator.track(data / "vtest.avi")) as video:
        rows["a PETS frame in video"] = _race(lambda: next(video), pipeline, 52)
    yield Table("Speed on one thread", ["headwise, ms", "peers, ms", "ratio"], rows, decimals=2)
