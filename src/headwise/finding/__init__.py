"""Where the heads are."""

from typing import Protocol

from headwise.angles import Floats
from headwise.crops import Pixels


class Finder(Protocol):
    """What every finder offers."""

    def find(self, image: Pixels, least_score: float) -> tuple[Floats, Floats]:
        """Head boxes (n, 4), and a score from `least_score` to 1 for each."""
        ...
